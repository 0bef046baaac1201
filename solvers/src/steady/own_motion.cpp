#include "solvers/src/steady/own_motion.hpp"

#include <algorithm>
#include <numeric>

#include "solvers/src/steady/held_system.hpp"
#include "solvers/src/steady/pseudo_transient.hpp"

namespace bondsim::solvers {
namespace {

/// As shares of the range of a value's whole motion: what it may move in a quiet window, what may then be left to go,
/// how far from its start it counts as given, and how far past that range it has spread.
constexpr double quiet_share = 1e-6;
constexpr double near_share = 1e-4;
constexpr double given_share = 0.05;
constexpr double spread_share = 0.05;
/// Below this share of a value, or of the level of its island, a change may be the solver's error.
constexpr double unresolved_share = 1e-9;
/// Below this share of the level of all, it may be rounding. A signal has no island to compare it with.
constexpr double foreign_share = 1e-12;
/// The extremes of this many values are kept. A swing shows in a position and a momentum.
constexpr std::size_t most_watched = 3;

double width(core::Interval range) { return range.high - range.low; }

core::Interval between(double a, double b) { return {std::min(a, b), std::max(a, b)}; }

/// What each value of memory_of() is divided by to give the root of an energy.
std::vector<double> memory_scales(const core::SystemData& system) {
  std::vector<double> scales;
  for (const core::StateId id : system.description().states.ids()) scales.push_back(system.root_capacity(id));
  scales.resize(scales.size() + system.description().discrete.size(), 1);
  return scales;
}

/// A sliding motion comes to rest where neither side's rates are 0, which is no steady state of a mode.
RunSettings settings_without_sliding(const System& system, double rtol) {
  RunSettings settings = settings_for(*system.data(), {.rtol = rtol});
  settings.may_slide = false;
  settings.needs_short_steps = true;
  return settings;
}

}  // namespace

std::vector<double> memory_of(core::Context& context) {
  const std::span<const double> states = context.evaluate(core::Purpose::states);
  std::vector<double> values(states.begin(), states.end());
  std::copy_n(context.state().discrete.begin(), context.description().discrete.size(), std::back_inserter(values));
  return values;
}

std::vector<double> lost_changes(const core::SystemData& system, std::span<const double> sizes) {
  const core::ModelDescription& description = system.description();
  core::IndexedVector<core::IslandId, double> levels(description.island_count, 0.0);
  double highest = 0;
  const std::vector<double> scales = memory_scales(system);
  for (std::size_t i = 0; i < sizes.size(); ++i) highest = std::max(highest, std::abs(sizes[i]) / scales[i]);
  for (const core::StateId id : description.states.ids()) {
    double& level = levels[description.states[id].island];
    level = std::max(level, std::abs(sizes[position(id)]) / scales[position(id)]);
  }
  std::vector<double> lost;
  for (const double scale : scales) lost.push_back(foreign_share * highest * scale);
  for (const core::StateId id : description.states.ids())
    lost[position(id)] += unresolved_share * levels[description.states[id].island] * scales[position(id)];
  return lost;
}

OwnMotion::OwnMotion(core::Context& from, std::span<const core::Owner> held, double rtol)
    : original_(from.system()),
      frame_(from.state()),
      system_(held_system(from, held)),
      simulator_(system_, settings_without_sliding(system_, rtol)),
      scales_(memory_scales(original_)),
      start_(memory_of(from)),
      values_(start_),
      whole_(present()),
      window_(whole_),
      window_end_(simulator_.settings().stop) {
  simulator_.open({.on_settled = [this](bool is_scheduled) { has_jumped_ = has_jumped_ || !is_scheduled; }});
}

OwnMotion::Stop OwnMotion::advance(std::size_t steps) {
  while (steps_ < steps) {
    try {
      simulator_.step(window_end_);
    } catch (const Error&) {
      return Stop::failed;
    }
    ++steps_;
    take_note();
    if (simulator_.time() < window_end_) continue;
    window_end_ *= 2;
    const bool is_quiet = is_within(window_, quiet_share);
    if (simulator_.time() > PseudoTransient::longest) return is_quiet ? Stop::at_rest : Stop::out_of_time;
    window_ = present();
    if (is_quiet) return Stop::quiet;
  }
  return Stop::out_of_steps;
}

void OwnMotion::take_note() {
  values_ = memory_of(simulator_.context());
  const std::size_t first_relation = original_.description().discrete.size();
  has_compared_ =
      has_compared_ || !std::ranges::equal(std::span(frame_.discrete).subspan(first_relation),
                                           std::span(simulator_.context().state().discrete).subspan(first_relation));
  for (Ranges* ranges : {&whole_, &window_}) {
    for (std::size_t i = 0; i < values_.size(); ++i)
      (*ranges)[i] = {std::min((*ranges)[i].low, values_[i]), std::max((*ranges)[i].high, values_[i])};
  }
  for (Extreme& extreme : extremes_) {
    if (extreme.sign * (values_[extreme.index] - extreme.value) <= 0) continue;
    extreme.value = values_[extreme.index];
    extreme.state = simulator_.context().state();
  }
}

OwnMotion::Ranges OwnMotion::present() const {
  Ranges ranges;
  for (const double value : values_) ranges.push_back({value, value});
  return ranges;
}

std::vector<double> OwnMotion::reach() const {
  std::vector<double> widths(whole_.size());
  std::ranges::transform(whole_, widths.begin(), width);
  return widths;
}

bool OwnMotion::is_within(const Ranges& ranges, double share) const {
  const std::vector<double> widths = reach();
  const std::vector<double> lost = lost_changes(original_, widths);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const double unresolved = unresolved_share * std::abs(values_[i]) + lost[i];
    if (!(width(ranges[i]) <= share * widths[i] + unresolved)) return false;
  }
  return true;
}

bool OwnMotion::is_near(std::span<const double> values) const {
  Ranges gaps(values.size());
  std::ranges::transform(values, values_, gaps.begin(), between);
  return is_within(gaps, near_share);
}

bool OwnMotion::starts_near(std::span<const double> values) const {
  Ranges gaps(values.size());
  std::ranges::transform(values, start_, gaps.begin(), between);
  return is_within(gaps, given_share);
}

core::ModelState OwnMotion::state() { return carried_over(simulator_.context(), original_, frame_); }

std::vector<std::size_t> OwnMotion::widest(const Ranges& ranges, std::size_t count) const {
  std::vector<std::size_t> order(ranges.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return width(ranges[i]) / scales_[i]; });
  order.resize(std::min(count, order.size()));
  return order;
}

void OwnMotion::watch() {
  has_jumped_ = false;
  before_watch_ = whole_;
  extremes_.clear();
  for (const std::size_t index : widest(whole_, most_watched)) {
    for (const double sign : {-1.0, 1.0})
      extremes_.push_back({index, sign, values_[index], simulator_.context().state()});
  }
}

std::vector<core::ModelState> OwnMotion::extremes() const {
  std::vector<core::ModelState> states;
  std::vector<double> times;
  for (const Extreme& extreme : extremes_) {
    if (std::ranges::find(times, extreme.state.time) != times.end()) continue;
    times.push_back(extreme.state.time);
    states.push_back(carried_over(core::Context(*system_.data(), extreme.state), original_, frame_));
  }
  return states;
}

bool OwnMotion::has_spread() const {
  for (std::size_t i = 0; i < before_watch_.size(); ++i) {
    if (width(whole_[i]) > (1 + spread_share) * width(before_watch_[i])) return true;
  }
  return false;
}

core::Owner OwnMotion::restless() const {
  const core::ModelDescription& description = original_.description();
  for (const std::size_t index : widest(window_, window_.size())) {
    if (index < description.states.size()) return description.states[core::id_at<core::StateId>(index)].owner;
    for (const core::Sampler& sampler : description.samplers) {
      if (description.states.size() + sampler.discrete == index) return sampler.owner;
    }
  }
  return core::none<core::Owner>;
}

}  // namespace bondsim::solvers

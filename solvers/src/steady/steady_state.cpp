// The search's long steps find a steady state, but not always the one that the model would reach: they go past a
// cut-off, and know nothing of a swing that friction or a diode ends. So unless there can be only one, the model's own
// motion is simulated too, and the search only finishes that.
#include "solvers/src/steady/steady_state.hpp"

#include <algorithm>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/traversal.hpp"
#include "solvers/src/steady/accumulators.hpp"
#include "solvers/src/steady/held_system.hpp"
#include "solvers/src/steady/monotone_network.hpp"
#include "solvers/src/steady/no_load.hpp"
#include "solvers/src/steady/own_motion.hpp"
#include "solvers/src/steady/search.hpp"

namespace bondsim::solvers {
namespace {

/// Two steady states agree on a value to within this share of it, or of its way there.
constexpr double own_agreement = 1e-6;
/// Those that differ by more than this share are different answers.
constexpr double material_share = 1e-3;
/// A body that is warming when the motion is given up may yet cool, but not below this share of its first temperature.
constexpr double unfinished_cooling = 0.5;
/// The motion is followed as a run is by default, and more closely where its end is likely to be the result.
constexpr double choosing_rtol = 1e-8;
constexpr double placing_rtol = 1e-10;
/// The steps of the motion after which it is judged, and then judged for the last time: some 30 and 700 swings.
constexpr std::array<double, 2> motion_steps{4e3, 1e5};
/// A model with more variables gets fewer steps in proportion, down to this share of them.
constexpr double small_model = 2000;
constexpr double least_step_share = 0.1;

struct Rest {
  core::ModelState state;
  std::vector<double> values;  ///< See memory_of().
  SearchResult search;
  bool was_heard = false;  ///< The listener has heard of every step to it.
  std::optional<Finding> warning{};
};

/// Whether a sample's value holds a comparison. These are evaluated at the sample, and are no relations.
bool has_relay(const core::ModelDescription& description) {
  const core::Equations& equations = description.equations;
  std::vector<core::Var> values;
  for (const core::Sampler& sampler : description.samplers) values.push_back(sampler.value);
  const auto reads = [&](core::Var each) { return equations.operands(each); };
  return std::ranges::any_of(core::post_order<core::Var>(equations.size(), values, reads), [&](core::Var each) {
    return equations.kind(each) == core::Kind::law && !equations.is_constant(each) &&
           equations.law(equations.law_id(each)).has_jump();
  });
}

class RestFinder {
 public:
  RestFinder(core::Context& context, std::vector<core::Owner> held)
      : context_(context),
        system_(context.system()),
        start_(system_, context.state()),
        start_values_(memory_of(start_)),
        held_(std::move(held)) {
    if (!held_.empty() || !system_.description().samplers.empty()) relaxed_ = relaxed_system(start_, held_);
  }

  /// It may leave the context anywhere.
  Rest find(core::EventIteration& event_iteration, const core::StartListener& listener) {
    std::optional<Error> failure;
    try {
      searched_ = relaxed_ ? search_from(start_.state()) : search_in_place(event_iteration, listener);
    } catch (const Error& error) {
      if (is_linear()) throw;
      failure = error;
    }
    if (searched_ && agree(searched_->values, start_values_)) return *searched_;
    if (searched_ && is_linear() && !has_negative_heat(*searched_) &&
        (searched_->search.is_isolated || system_.description().samplers.empty()))
      return *searched_;
    if (searched_ && searched_->search.is_isolated && is_monotone_network(start_)) return *searched_;

    const std::optional<Rest> reached = end_of_motion();
    if (reached || searched_) refuse_if_warming(reached ? *reached : *searched_);
    if (reached) return searched_ && agree(searched_->values, reached->values) ? *searched_ : *reached;
    if (failure) throw Error(failure->findings());
    return without_an_end();
  }

 private:
  /// Thermal runaway has such a root, which only the motion tells from that of a body that is cooled too much.
  [[nodiscard]] bool has_negative_heat(const Rest& rest) const {
    for (const core::StateId id : system_.description().states.ids()) {
      const core::State& state = system_.description().states[id];
      const bool is_heat = !state.is_signal && state.co_variable == core::none<core::Var>;
      if (is_heat && start_values_[position(id)] > 0 && rest.values[position(id)] < 0) return true;
    }
    return false;
  }

  /// A body that cannot lose its heat has no steady state. Its equations may still have a root, such as the 39 K at
  /// which the linear law gives a copper winding no resistance.
  void refuse_if_warming(const Rest& rest) {
    if (!motion_) return;
    core::Context end(system_, motion_->state());
    const std::vector<double> now = memory_of(end);
    const double coldest = stop_ == OwnMotion::Stop::out_of_time ? 1 : unfinished_cooling;
    for (const core::StateId id : system_.description().states.ids()) {
      const core::State& state = system_.description().states[id];
      const double start = start_values_[position(id)];
      if (state.is_signal || state.co_variable != core::none<core::Var> || !(start > 0) ||
          !(now[position(id)] > start) || !(rest.values[position(id)] < (coldest - own_agreement) * start))
        continue;
      const core::Structure& structure = system_.structure();
      throw Error(
          structure.finding(Severity::error, Code::invalid_model, std::array{state.owner},
                            "found no steady state: " + core::in_quotes(structure.name(state.owner)) +
                                " keeps getting warmer. Give its heat a better way out, or hold its temperature "
                                "with an Se. 'linearize' also takes a time, with --at"));
    }
  }

  Rest search_in_place(core::EventIteration& event_iteration, const core::StartListener& listener) {
    const SearchResult result = search_for_rest(context_, event_iteration, listener);
    return {context_.state(), memory_of(context_), result, true};
  }

  Rest search_from(const core::ModelState& state) const {
    core::Context context(system_, state);
    std::optional<core::Context> inner;
    if (relaxed_) inner.emplace(*relaxed_, carried_over(context, *relaxed_, state));
    core::EventIteration event_iteration(inner ? *inner : context);
    const SearchResult result = search_for_rest(inner ? *inner : context, event_iteration, {});
    if (inner) context.restore(carried_over(*inner, system_, state));
    return {context.state(), memory_of(context), result};
  }

  [[nodiscard]] std::optional<Rest> try_search_from(const core::ModelState& state) const {
    try {
      return search_from(state);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// Whether the rates are linear, and no motion can change them.
  bool is_linear() {
    const core::ModelDescription& description = system_.description();
    const bool has_samplers = !description.samplers.empty();
    const auto may_change = [&](const core::Switch& each) {
      return has_samplers || each.type != core::Switch::Type::commanded;
    };
    if (std::ranges::any_of(description.switches, may_change) || !description.events.empty()) return false;
    const std::shared_ptr<const core::CompiledMode> mode = (relaxed_ ? *relaxed_ : system_).mode(start_.state().key);
    return mode->timing().state_relations.empty() &&
           (mode->size() == 0 ||
            (has_samplers ? mode->program(core::Purpose::rates)->is_linear : mode->jacobian().is_constant()));
  }

  [[nodiscard]] bool agree(std::span<const double> first, std::span<const double> second,
                           double share = own_agreement) const {
    std::vector<double> sizes = motion_ ? motion_->reach() : std::vector<double>(first.size());
    for (std::size_t i = 0; i < first.size(); ++i) sizes[i] = std::max(sizes[i], std::abs(first[i]));
    const std::vector<double> lost = lost_changes(system_, sizes);
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (!(std::abs(second[i] - first[i]) <= share * sizes[i] + lost[i])) return false;
    }
    return true;
  }

  /// Where the motion settles, or else the one steady state that it goes round.
  std::optional<Rest> end_of_motion() {
    try {
      motion_.emplace(start_, held_, searched_ && searched_->search.is_isolated ? choosing_rtol : placing_rtol);
    } catch (const Error&) {
      return std::nullopt;
    }
    const double share =
        std::clamp(small_model / static_cast<double>(system_.description().equations.size()), least_step_share, 1.0);
    for (const double steps : motion_steps) {
      std::optional<Rest> rest = settle(static_cast<std::size_t>(share * steps / 2));
      if (stop_ != OwnMotion::Stop::out_of_steps) return rest;
      motion_->watch();
      rest = settle(static_cast<std::size_t>(share * steps));
      if (stop_ != OwnMotion::Stop::out_of_steps) return rest;
      rest = centre_of_motion();
      const bool may_tell_more =
          !searched_ || may_be_many() || wanders_ || motion_->has_jumped() || motion_->has_spread();
      if (rest || !may_tell_more) return rest;
    }
    return std::nullopt;
  }

  std::optional<Rest> settle(std::size_t steps) {
    while ((stop_ = motion_->advance(steps)) == OwnMotion::Stop::quiet || stop_ == OwnMotion::Stop::at_rest) {
      if (searched_ && searched_->search.is_isolated && motion_->is_near(searched_->values)) return searched_;
      // A mode may be too slow to have shown yet.
      std::optional<Rest> rest = try_search_from(motion_->state());
      if (rest && motion_->is_near(rest->values)) return rest;
      if (stop_ == OwnMotion::Stop::quiet) continue;
      core::Context end(system_, motion_->state());
      return Rest{end.state(), memory_of(end), {}};
    }
    return stop_ == OwnMotion::Stop::out_of_time ? try_search_from(motion_->state()) : std::nullopt;
  }

  /// The steady state that lies downhill from all sides of the present motion, as far as searches from there succeed.
  std::optional<Rest> centre_of_motion() {
    std::optional<Rest> centre;
    std::size_t count = 0;
    wanders_ = false;
    const std::vector<core::ModelState> extremes = motion_->extremes();
    for (const core::ModelState& state : extremes) {
      std::optional<Rest> rest = try_search_from(state);
      if (!rest) continue;
      ++count;
      wanders_ = rest->search.is_on_an_edge || (centre && !agree(centre->values, rest->values));
      if (wanders_) return std::nullopt;
      if (!rest->search.is_isolated && motion_->has_jumped()) return std::nullopt;
      centre = std::move(rest);
    }
    if (count > 1 || count == extremes.size()) return centre;
    wanders_ = centre && searched_ && !agree(searched_->values, centre->values);
    return std::nullopt;
  }

  /// Whether the search's result is one of many side by side, and its steps may have made the choice.
  [[nodiscard]] bool may_be_many() const {
    const core::ModelDescription& description = system_.description();
    const bool is_smooth = description.switches.empty() && description.events.empty() && description.samplers.empty();
    return !searched_->search.is_isolated && !(is_smooth && searched_->search.has_kept_path);
  }

  /// The steady states that lie downhill from the motion's extremes, and then from its end.
  std::vector<Rest> candidates() {
    std::vector<Rest> found;
    if (!motion_) return found;
    std::vector<core::ModelState> states = motion_->extremes();
    if (stop_ != OwnMotion::Stop::failed) states.push_back(motion_->state());
    for (const core::ModelState& state : states) {
      if (std::optional<Rest> rest = try_search_from(state)) found.push_back(std::move(*rest));
    }
    return found;
  }

  /// Whether the search's result may be none that the model can reach. Its steps fire no events, and give a relay's
  /// samples values in between. Nor do they add up what a signal gathers over the swings that are still to come.
  [[nodiscard]] bool may_be_out_of_reach() const {
    const core::ModelDescription& description = system_.description();
    if (has_relay(description)) return true;
    if (!motion_) return !description.events.empty();
    if (motion_->has_compared()) return !description.events.empty() || !description.samplers.empty();
    return description.switches.empty() && description.samplers.empty() && !searched_->search.is_isolated &&
           (motion_->has_spread() || std::ranges::any_of(description.states, &core::State::is_signal));
  }

  /// The motion has not chosen, so any steady state will do, with a warning if there are others.
  Rest without_an_end() {
    const bool is_in_doubt = may_be_many() || (wanders_ && !motion_->starts_near(searched_->values));
    if (!is_in_doubt) return *searched_;
    const std::vector<Rest> others = candidates();
    const auto all_within = [&](double share) {
      return !others.empty() && std::ranges::all_of(others, [&](const Rest& each) {
        return agree(searched_->values, each.values, share);
      });
    };
    if (!searched_->search.is_on_an_edge && all_within(own_agreement)) return *searched_;

    const core::Structure& structure = system_.structure();
    const std::array owners{motion_ ? motion_->restless() : searched_->search.restless};
    const std::string name = core::in_quotes(structure.name(owners[0]));
    const bool is_material = !all_within(material_share);
    if (is_material && may_be_out_of_reach()) {
      throw Error(structure.finding(
          Severity::error, Code::invalid_model, owners,
          "found no single steady state: with the sources held, " + name +
              " does not settle for as long as the search follows it, and where it would rest depends on that motion. "
              "Give 'initial' values at the steady state that you mean, or simulate until the model is at rest; "
              "'linearize' takes such a time with --at"));
    }
    // Of many side by side, the one at the motion's end has the most of its history.
    Rest rest = is_material && !searched_->search.is_isolated && !others.empty() ? others.back() : *searched_;
    rest.warning = structure.finding(Severity::warning, Code::path_dependent, owners,
                                     "the model has several steady states, and from the initial values, " + name +
                                         " does not settle in any for as long as the search follows it. This is one "
                                         "that it passes; for another, give an 'initial' near it");
    return rest;
  }

  core::Context& context_;
  const core::SystemData& system_;
  core::Context start_;
  std::vector<double> start_values_;
  std::vector<core::Owner> held_;
  std::shared_ptr<const core::SystemData> relaxed_;  ///< None where the search needs no other system.
  std::optional<Rest> searched_;                     ///< From the start.
  std::optional<OwnMotion> motion_;
  OwnMotion::Stop stop_ = OwnMotion::Stop::failed;
  bool wanders_ = false;  ///< The motion passes several steady states.
};

/// An accumulator that comes to rest, as the position of a mass on a spring, does so with the others. One that goes on
/// keeps its initial value.
Rest find_rest(core::Context& context, core::EventIteration& event_iteration, const core::StartListener& listener) {
  const std::vector<core::Owner> all = accumulators(context);
  Rest rest = RestFinder(context, all).find(event_iteration, listener);
  if (all.empty()) return rest;
  core::Context there(context.system(), rest.state);
  const std::vector<core::Owner> moving = moving_accumulators(
      there, std::max(context.energy_norm(context.state().coordinates), there.energy_norm(rest.state.coordinates)));
  if (moving.size() == all.size()) return rest;
  return RestFinder(context, moving).find(event_iteration, listener);
}

}  // namespace

std::optional<Finding> find_steady_state(core::Context& context, core::EventIteration& event_iteration,
                                         const core::StartListener& listener) {
  const std::vector<IdleLoad> loads = rest_at_no_load(context, listener);
  const Rest rest = find_rest(context, event_iteration, listener);
  context.restore(rest.state);
  require_no_collapse(context, loads);
  if (listener && !rest.was_heard) {
    context.remember_states();
    listener(context, rest.search.is_isolated ? core::StartStage::placed : core::StartStage::cut_short, 0);
  }
  return rest.warning;
}

}  // namespace bondsim::solvers

#include "solvers/src/stepping/bound_monitor.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/rounding_error.hpp"

namespace bondsim::solvers {
namespace {

/// A step is searched inside if a margin is within this many times its change from its bound. The change is that over
/// this step, or at the pace of the one before: a parabola dips by half of that at most.
constexpr double reach_over_change = 2;
/// A state that was solved for, as a steady one or an algebraic coordinate is, may be off by this share of itself, and
/// by this share of the largest of its kind.
constexpr double solved_accuracy = 1e-6;
constexpr double solved_accuracy_of_level = 1e-9;
/// A step ends just past its jump, by up to these shares of the time and of the run.
constexpr double rounding_of_time = 16 * core::epsilon;
constexpr double located_share_of_span = 1e-12;
/// A search that takes more samples than this follows margins that hug 0, as absent species do. Measuring their bands
/// costs a quarter as much, and spares the searches after it.
constexpr std::size_t costly_samples = 30;
/// After this many warnings, only fatal bounds are watched. Each costs a search of its step.
constexpr std::size_t most_breaches = 50;

/// Moves on `changes`, and says whether any margin is within reach of its band.
BONDSIM_VECTORISED bool is_within_reach(const double* __restrict starts, const double* __restrict ends,
                                        const double* __restrict bands, double* __restrict changes, double growth,
                                        std::size_t count) {
  std::size_t near = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double change = std::abs(ends[i] - starts[i]);
    const double expected = growth * changes[i];
    const double least = starts[i] < ends[i] ? starts[i] : ends[i];
    changes[i] = change;
    near += least + bands[i] >= reach_over_change * (expected > change ? expected : change) ? 0U : 1U;
  }
  return near > 0;
}

/// The search for a steady state is accurate beside where it began, as well as beside where it ends.
void add_steady_errors(const core::Context& context, std::span<const double> coordinates, std::span<double> errors) {
  const double level = context.energy_norm(coordinates);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const core::Var initial = context.description().states[context.mode().mode().coordinates[i].state].initial;
    const double given = initial == core::none<core::Var> ? 0 : std::abs(context.system().constant(initial));
    errors[i] += solved_accuracy * std::max(std::abs(coordinates[i]), given) +
                 solved_accuracy_of_level * level * context.root_capacity(i);
  }
}

/// Calls visit(bound, margin) for each.
template <typename Visit>
void for_each_bound(const core::ModelDescription& description, bool with_ranges, const Visit& visit) {
  for (std::size_t i = 0; i < description.bounds.size(); ++i) visit(i, description.bounds[i].margin);
  const std::vector<core::SignCondition>& conditions = description.ledger.sign_conditions;
  for (std::size_t i = 0; with_ranges && i < conditions.size(); ++i) {
    if (conditions[i].meaning == core::SignCondition::Meaning::range)
      visit(description.bounds.size() + i, conditions[i].value);
  }
}

}  // namespace

BoundMonitor::BoundMonitor(core::Context& context, BoundRecord& record, Policy policy)
    : context_(context),
      record_(record),
      policy_(std::move(policy)),
      locator_(record.stride),
      kinks_(context, [this](const core::CompiledMode&) { return margins_; }) {
  // A margin may turn out constant only once the junctions are solved. Without switches, it then stays so.
  core::IndexedVector<core::Var, core::Variability> variabilities;
  const auto may_move = [&](core::Var margin) {
    if (!context.description().switches.empty()) return true;
    if (variabilities.empty()) variabilities = core::variability(context.mode().equations());
    return variabilities[margin] > core::Variability::discrete;
  };
  for_each_bound(context.description(), policy_.watches_ranges, [&](std::size_t bound, core::Var margin) {
    if (context.description().equations.is_constant(margin)) return;
    watched_.push_back(bound);
    margins_.push_back(margin);
    has_intricate_ = has_intricate_ || (is_intricate(bound) && may_move(margin));
  });
  record_.bands.resize(watched_.size());
  changes_.resize(watched_.size());
}

bool BoundMonitor::is_fatal(std::size_t bound) const {
  const std::vector<core::Bound>& bounds = context_.description().bounds;
  return !policy_.only_warns && bound < bounds.size() && bounds[bound].is_fatal;
}

bool BoundMonitor::is_intricate(std::size_t bound) const {
  const std::vector<core::Bound>& bounds = context_.description().bounds;
  return bound < bounds.size() && bounds[bound].is_intricate;
}

void BoundMonitor::evaluate(core::Point point, std::vector<double>& margins) {
  guesses_.assign(point.guesses.begin(), point.guesses.end());
  point.guesses = guesses_;
  margins.resize(margins_.size());
  evaluator().run(point, margins);
}

core::Evaluator& BoundMonitor::evaluator() {
  // The context finds it by comparing all the margins, which takes as long as evaluating them. With switches,
  // that is still cheaper than compiling them anew at each change of mode.
  if (!context_.description().switches.empty()) return context_.evaluator(margins_);
  if (mode_ != context_.mode_handle()) {
    mode_ = context_.mode_handle();
    program_ = std::make_shared<core::Program>(mode_->sorted(), margins_);
  }
  return context_.evaluator(program_);
}

std::vector<double> BoundMonitor::measure_bands(const core::Point& point) {
  std::vector<double> errors =
      policy_.errors ? policy_.errors() : std::vector<double>(context_.mode().mode().coordinates.size());
  if (policy_.starts_steady) add_steady_errors(context_, point.coordinates, errors);
  const std::span<const double> algebraic = point.coordinates.subspan(errors.size());
  double level = 0;
  for (const double value : algebraic) level = std::max(level, std::abs(value));
  for (const double value : algebraic)
    errors.push_back(solved_accuracy * std::abs(value) + solved_accuracy_of_level * level);

  const double delay = rounding_of_time * std::abs(point.time) + located_share_of_span * policy_.span;
  std::vector<double> margins;
  evaluate(point, margins);
  std::vector<double> bands = core::largest_change(margins, [&](std::size_t trial) {
    const std::vector<double> coordinates = core::perturbed(point.coordinates, errors, trial);
    core::Point moved = point;
    moved.coordinates = coordinates;
    moved.time += trial % 2 == 0 ? delay : -delay;
    std::vector<double> values;
    evaluate(moved, values);
    return values;
  });
  core::Point own = point;
  own.guesses = guesses_;
  const std::vector<double> rounding = evaluator().rounding(own);
  for (std::size_t i = 0; i < bands.size(); ++i)
    bands[i] = std::isfinite(bands[i] + rounding[i]) ? bands[i] + rounding[i] : 0;
  return bands;
}

bool BoundMonitor::note_breach(std::size_t place, double time) {
  if (record_.bands[place] == core::infinity) return false;
  record_.bands[place] = core::infinity;
  record_.breaches.push_back({watched_[place], time});
  for (std::size_t i = 0; record_.breaches.size() == most_breaches && i < watched_.size(); ++i) {
    if (!is_fatal(watched_[i])) record_.bands[i] = core::infinity;
  }
  return is_fatal(watched_[place]);
}

void BoundMonitor::open() {
  for_each_bound(context_.description(), policy_.watches_ranges, [&](std::size_t bound, core::Var margin) {
    if (context_.description().equations.is_constant(margin) && context_.system().constant(margin) < 0)
      record_.breaches.push_back({bound, context_.state().time});
  });
  if (std::vector<Finding> found = errors(); !found.empty()) throw Error(std::move(found));
  check_here();
}

void BoundMonitor::check_here() {
  if (margins_.empty()) return;
  last_length_ = 0;
  evaluate(context_.here(), starts_);
  std::vector<double> bands;
  bool has_failed = false;
  for (std::size_t i = 0; i < starts_.size(); ++i) {
    if (!(starts_[i] < -record_.bands[i])) continue;
    if (bands.empty()) bands = measure_bands(context_.here());
    record_.bands[i] = std::max(record_.bands[i], bands[i]);
    if (starts_[i] < -record_.bands[i]) has_failed = note_breach(i, context_.state().time) || has_failed;
  }
  if (has_failed) throw Error(errors());
}

std::optional<double> BoundMonitor::follow(const Step& step) {
  if (margins_.empty()) return std::nullopt;
  evaluate(context_.here(), ends_);
  const double length = step.to - step.from;
  const bool is_near = is_within_reach(starts_.data(), ends_.data(), record_.bands.data(), changes_.data(),
                                       last_length_ > 0 ? length / last_length_ : 0, ends_.size());
  const std::optional<double> clock =
      is_near || step.is_long || has_intricate_ || kinks_.has_kinks() ? search(step) : std::nullopt;
  starts_.swap(ends_);
  last_length_ = length;
  return clock;
}

std::optional<double> BoundMonitor::search(const Step& step) {
  std::size_t samples = 0;
  const auto at = [&](double clock, std::vector<double>& values) {
    ++samples;
    if (clock == step.to) {
      values = ends_;
    } else {
      evaluate(step.at(clock), values);
    }
  };
  const auto kinks = [&](double from, double to, std::vector<double>& clocks) { kinks_.find(step, from, to, clocks); };
  const ZeroCrossingLocator::Indicators indicators{.at = at, .bands = record_.bands, .kinks = kinks};
  // A crossing counts only if it is still there once its band has been measured anew.
  std::vector<bool> is_measured;
  while (true) {
    locator_.values() = starts_;
    // Margins that the steps resolve have no periods for a long stride to leap over.
    if (!has_intricate_) record_.stride = step.to;
    const auto crossing = locator_.first_crossing(step.from, step.to, indicators);
    if (!crossing || crossing->indicators.empty()) {
      if (samples <= costly_samples) return std::nullopt;
      const std::vector<double> bands = measure_bands(context_.here());
      for (std::size_t i = 0; i < bands.size(); ++i) {
        if (!is_intricate(watched_[i])) record_.bands[i] = std::max(record_.bands[i], bands[i]);
      }
      return std::nullopt;
    }
    is_measured.resize(watched_.size());
    if (std::ranges::all_of(crossing->indicators, [&](std::size_t i) { return is_measured[i]; })) {
      const double time = std::min(step.origin + crossing->clock, step.end_time);
      bool has_failed = false;
      for (const std::size_t i : crossing->indicators) has_failed = note_breach(i, time) || has_failed;
      if (has_failed) return crossing->clock;
      continue;
    }
    const std::vector<double> bands = measure_bands(step.at(crossing->clock));
    for (const std::size_t i : crossing->indicators) is_measured[i] = true;
    for (std::size_t i = 0; i < bands.size(); ++i) {
      // The band of an intricate margin may be far narrower where that margin crosses.
      if (!is_measured[i] && is_intricate(watched_[i])) continue;
      is_measured[i] = true;
      record_.bands[i] = std::max(record_.bands[i], bands[i]);
    }
  }
}

std::vector<Finding> BoundMonitor::findings(Severity severity) const {
  const core::Structure& structure = context_.system().structure();
  const core::ModelDescription& description = context_.description();
  std::vector<Finding> found;
  for (const auto& [bound, time] : record_.breaches) {
    if (is_fatal(bound) != (severity == Severity::error) || found.size() == most_breaches) continue;
    const std::string when = time > policy_.start    ? "from t = " + core::number_text(time) + " s"
                             : policy_.starts_steady ? "in the steady state"
                                                     : "at the start, t = " + core::number_text(time) + " s";
    Finding finding;
    if (bound < description.bounds.size()) {
      finding = structure.breach(bound, when);
    } else {
      const core::Owner owner = description.ledger.sign_conditions[bound - description.bounds.size()].owner;
      finding = structure.finding(severity, Code::out_of_range, std::array{owner},
                                  core::in_quotes(structure.name(owner)) + " is outside its 'range' " + when +
                                      ", and nothing is proved of it there. Widen the range");
    }
    finding.severity = severity;
    finding.time = time;
    const auto is_same = [&](const Finding& other) {
      return other.elements == finding.elements && other.message == finding.message;
    };
    if (std::ranges::none_of(found, is_same)) found.push_back(std::move(finding));
  }
  return found;
}

std::vector<Finding> check_operating_point(core::Context& context, bool is_steady) {
  BoundRecord record;
  BoundMonitor monitor(context, record, {.starts_steady = is_steady, .start = context.state().time});
  monitor.open();
  return monitor.warnings();
}

}  // namespace bondsim::solvers

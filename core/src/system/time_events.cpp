#include "core/src/system/time_events.hpp"

#include <numbers>

namespace bondsim::core {
namespace {

/// A rectifier conducts only near a crest, and nothing before tells the solver so. So a nonlinear model stops at the
/// crests and zeros of its waves, unless there are more than this many, whose stops would set the step.
constexpr std::size_t most_waves = 16;
/// A breakpoint within this many instants, or this share of the way to the limit, is the one that the solver is on.
/// One that is as many instants before another stop is left out.
constexpr double breakpoint_instants = 1e3;
constexpr double breakpoint_share = 1e-15;

}  // namespace

TimeEvents::TimeEvents(Context& context) : context_(context) {
  const Forcing& forcing = context.description().jumps.forcing;
  const auto law_of = [&](Var variable) -> const Collapsed& {
    return breakpoint_laws_.emplace_back(collapse(context.mode().equations(), variable, Constants::as_numbers));
  };
  const auto reads_time = [](const Collapsed& law) { return std::ranges::count(law.arguments, Equations::time) > 0; };
  const auto add = [&](Var breakpoint) {
    const Collapsed& law = law_of(breakpoint);
    if (reads_time(law)) breakpoints_.push_back({{TimeFunction(law)}});
    return reads_time(law);
  };
  for (const Var breakpoint : forcing.breakpoints) add(breakpoint);
  if (forcing.waves.empty() || forcing.waves.size() > most_waves || context.evaluator(Purpose::rates).is_linear())
    return;
  for (const Forcing::Wave& wave : forcing.waves) {
    if (!add(wave.quarters)) continue;
    if (const Collapsed& frequency = law_of(wave.frequency); !reads_time(frequency))
      breakpoints_.back().frequency.emplace(frequency);
  }
}

double TimeEvents::next_breakpoint(Breakpoints& breakpoints, double past, double limit) {
  auto& [search, frequency, first, spacing] = breakpoints;
  if (search.function.bind(context_.mode().equations(), context_.state().discrete)) {
    search.change.time = -infinity;
    spacing = 0;
  }
  if (search.change.time > past || past >= limit) return search.change.time;
  if (spacing > 0) return search.change.time = first + (std::floor((past - first) / spacing) + 1) * spacing;
  search.change = search.function.next_change(Op::less, search.function.value(past) < 0 ? 1 : 0, past, limit);
  if (frequency && search.change.is_found) {
    frequency->bind(context_.mode().equations(), context_.state().discrete);
    first = search.change.time;
    spacing = std::numbers::pi / 2 / std::abs(frequency->value(first));
  }
  return search.change.time;
}

TimeEvent TimeEvents::next(double from, double limit) {
  TimeEvent first{limit, false};
  if (from >= limit) return first;
  const auto consider = [&](double time, bool is_jump) {
    if (time < first.time || (time == first.time && is_jump)) first = {time, is_jump};
  };

  if (relations_.size() > mode_cache_size(context_.description())) relations_.clear();
  const std::vector<TimedGuard>& guards = context_.mode().timing().relations;
  std::vector<Search>& searches = relations_[context_.mode_handle()];
  for (std::size_t i = 0; i < guards.size(); ++i) {
    if (i == searches.size()) searches.push_back({TimeFunction(guards[i].argument)});
    Search& search = searches[i];
    if (search.function.bind(context_.mode().equations(), context_.state().discrete)) search.change.time = -infinity;
    const double outcome = context_.relation(guards[i].relation);
    if (outcome != std::exchange(search.outcome, outcome) || search.change.time <= from) {
      const Op op = context_.description().jumps.relations[guards[i].relation].op;
      search.change = search.function.next_change(op, outcome, from, limit);
    }
    consider(search.change.time, search.change.is_found);
  }
  for (std::size_t i = 0; i < context_.description().samplers.size(); ++i)
    consider(next_sample_time(context_, i), true);

  const double past =
      std::min(limit, from + breakpoint_instants * instant_width(from) + breakpoint_share * (limit - from));
  for (Breakpoints& breakpoints : breakpoints_) {
    const double time = next_breakpoint(breakpoints, past, limit);
    if (time > past && time + breakpoint_instants * instant_width(time) < first.time) first = {time, false};
  }
  return first;
}

}  // namespace bondsim::core

#include "solvers/src/policies/rate_noise.hpp"

#include "core/src/support/rounding_error.hpp"
#include "core/src/system/newton_matrix.hpp"
#include "core/src/system/schedule.hpp"

namespace bondsim::solvers {
namespace {

/// In a step of fewer instants than this, the rounding of time itself would pass for noise in the rates.
constexpr double least_instants = 1e4;
/// Over this many, a source's slope is measured to a few digits.
constexpr double smooth_instants = 100;
/// An error estimate is a high difference of the solution, which magnifies noise: by 2⁵ at order 5.
constexpr double noise_margin = 20;
/// A block's solution depends on its guess by as much as its iteration leaves. Guesses are moved by this share, so that
/// the blocks are solved afresh.
constexpr double guess_share = 1e-7;
/// Evaluator::hidden_rounding() is a bound, this many times the change that perturbed inputs typically show.
constexpr double bound_over_typical = 3;

}  // namespace

bool is_resolved(double step, double time) { return step > least_instants * core::instant_width(time); }

std::vector<double> step_noise(core::Context& context, double step,
                               const std::function<void(std::span<double>)>& respond) {
  const core::ModelState& state = context.state();
  const std::size_t states = context.mode().mode().coordinates.size();
  core::Evaluator& rates = context.evaluator(core::Purpose::rates);
  const std::vector<double> hidden = rates.hidden_rounding(context.here());
  std::vector<double> exact(rates.size());
  rates.run(context.here(), exact);
  const double time_error = is_resolved(step, state.time) ? core::epsilon * state.time : 0;
  std::vector<double> guess_errors = state.guesses;
  for (double& error : guess_errors) error *= guess_share;
  // The changes keep their signs until the method has responded: a stiff mode damps those that move charge within it.
  return core::largest_change(std::vector<double>(states), [&](std::size_t trial) {
    const std::vector<double> x = core::perturbed(state.coordinates, {}, trial);
    std::vector<double> changes(exact.size());
    std::vector<double> guesses = core::perturbed(state.guesses, guess_errors, trial);
    core::Point point = context.at(state.time + std::copysign(time_error, core::scatter(trial)), x);
    point.guesses = guesses;
    rates.run(point, changes);
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const double change = changes[i] - exact[i];
      changes[i] = noise_margin * (change + (i < states ? std::copysign(hidden[i] / bound_over_typical, change) : 0));
    }
    respond(changes);
    return changes;
  });
}

double shortest_smooth_step(double time) { return smooth_instants * core::instant_width(time); }

std::vector<double> time_noise(core::Context& context, double step) {
  const core::ModelState& state = context.state();
  const double length = std::max(step, shortest_smooth_step(state.time));
  core::Evaluator& rates = context.evaluator(core::Purpose::rates);
  std::vector<double> changes(rates.size());
  rates.run(context.at(state.time + length, state.coordinates), changes);
  std::ranges::transform(changes, rates(context.here()), changes.begin(), std::minus{});
  if (!core::all_finite(changes) || std::ranges::count(changes, 0.0) == std::ssize(changes)) return {};

  core::NewtonMatrix matrix(context.mode_handle());
  matrix.update(context.here());
  if (!matrix.factor(length)) return {};
  const std::size_t states = context.mode().mode().coordinates.size();
  const double rounding = noise_margin * core::epsilon * state.time;
  for (std::size_t i = 0; i < changes.size(); ++i) changes[i] *= i < states ? rounding : -rounding / length;
  matrix.solve(changes);
  changes.resize(states);
  for (double& change : changes) change = std::abs(change);
  return changes;
}

bool has_pole_in_time(const core::Context& context, double reach) {
  const core::Equations& equations = context.mode().equations();
  const double now = context.state().time;
  return std::ranges::any_of(context.description().jumps.forcing.divisors, [&](core::Var divisor) {
    const core::Collapsed function = core::collapse(equations, divisor, core::Constants::as_numbers);
    std::vector<core::Interval> ranges;
    for (const core::Var argument : function.arguments) {
      ranges.push_back(argument == core::Equations::time
                           ? core::hull({now - reach, now + reach})
                           : core::hull({context.state().discrete[equations.index(argument)]}));
    }
    return function.law.bounds(ranges).holds(0);
  });
}

bool follows_noise(std::span<const double> rates, std::span<const double> weighted_errors,
                   std::span<const double> allowed, double step, double rtol) {
  if (allowed.empty()) return false;
  std::size_t worst = 0;
  for (std::size_t i = 1; i < allowed.size(); ++i)
    worst = std::abs(weighted_errors[i]) > std::abs(weighted_errors[worst]) ? i : worst;
  // At order 2 or more, a step that follows a motion covers at least rtol^(−2/3) tolerances. This allows half the
  // digits.
  return std::abs(rates[worst]) * step * std::cbrt(rtol) < allowed[worst];
}

}  // namespace bondsim::solvers

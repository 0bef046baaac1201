#include "solvers/src/methods/backward_euler.hpp"

namespace bondsim::solvers {
namespace {

/// A correction within this share of each coordinate ends the iteration. It is well below the change that the search
/// takes for rest, since around a square root the last correction may overshoot by as much.
constexpr double step_accuracy = 1e-12;
/// Where corrections stall, these shares are enough. Rounding may keep a level that only leakage fixes from getting
/// closer.
constexpr double stalled_state_accuracy = 1e-6;
constexpr double stalled_algebraic_accuracy = 1e-4;
/// A state that stays at 0 holds only the rounding of the others, so it counts as this share of their level.
constexpr double least_level_share = 1e-7;
/// Past this many iterations, residuals that are only the rounding inside their laws count as 0.
constexpr int lingering_iterations = 4;

/// Down an exponential, an iteration gains only a factor of e, and there may be hundreds of those to go.
constexpr int max_euler_iterations = 1000;
/// A shorter step is the better remedy for slow progress, and for heavy damping. The limiter is slow by design.
constexpr int max_slow_damped = 12;
constexpr int max_slow_limited = 200;
constexpr double least_euler_damping = 1e-3;
/// The last step's end is a good guess, so a correction may grow this much.
constexpr double most_euler_growth = 100;

}  // namespace

BackwardEuler::BackwardEuler(core::Context& context)
    : context_(context),
      matrix_(context.mode_handle()),
      slopes_(context.mode().jacobian().entries),
      limiter_(context.mode().jacobian().places),
      residual_(context.mode().size()) {}

bool BackwardEuler::solve(const Step& step, std::vector<double>& x) {
  step_ = step;
  linearisations_ = 0;
  const bool is_dae = x.size() > step.from.size();
  return newton_.solve(*this, x,
                       {.max_iterations = max_euler_iterations,
                        .max_slow_iterations = is_dae ? max_slow_limited : max_slow_damped,
                        .least_damping = least_euler_damping,
                        .max_growth = most_euler_growth,
                        .limiter = is_dae ? &limiter_ : nullptr});
}

bool BackwardEuler::respond(double length, std::span<double> displacement) {
  matrix_.update(context_.here());
  if (!matrix_.factor(length)) return false;
  matrix_.solve(displacement);
  return core::all_finite(displacement);
}

bool BackwardEuler::evaluate(std::span<const double> x) {
  core::Evaluator& rates = context_.evaluator(core::Purpose::rates);
  rates.run(point(x), residual_);
  const std::size_t states = step_.from.size();
  for (std::size_t i = 0; i < x.size(); ++i)
    residual_[i] = i < states ? step_.length * residual_[i] - (x[i] - step_.from[i]) : -residual_[i];
  if (linearisations_ > lingering_iterations) {
    const std::vector<double> rounding = rates.hidden_rounding(point(x));
    for (std::size_t i = 0; i < states; ++i) {
      if (std::abs(residual_[i]) < step_.length * rounding[i]) residual_[i] = 0;
    }
  }
  return core::all_finite(residual_);
}

bool BackwardEuler::linearise(std::span<const double> x) {
  ++linearisations_;
  matrix_.update(point(x));
  return matrix_.factor(step_.length);
}

bool BackwardEuler::solve(std::span<double> correction) {
  std::copy(residual_.begin(), residual_.end(), correction.begin());
  matrix_.solve(correction);
  return core::all_finite(correction);
}

/// Each state is judged on its own scale, and the algebraic coordinates on that of the largest.
bool BackwardEuler::is_within(std::span<const double> x, std::span<const double> correction, double of_states,
                              double of_algebraic) const {
  const std::size_t states = step_.from.size();
  const double least_level = least_level_share * context_.energy_norm(x);
  double largest = 0;
  for (const double value : x.subspan(states)) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double allowed =
        i < states ? of_states * std::max({std::abs(x[i]), step_.peaks[i], least_level * context_.root_capacity(i)})
                   : of_algebraic * largest;
    if (std::abs(correction[i]) > allowed) return false;
  }
  return true;
}

bool BackwardEuler::is_converged(std::span<const double> x, std::span<const double> correction) {
  return is_within(x, correction, step_accuracy, step_accuracy);
}

bool BackwardEuler::is_rounding(std::span<const double> x, std::span<const double> correction, int /*stalls*/) {
  return is_within(x, correction, stalled_state_accuracy, stalled_algebraic_accuracy);
}

}  // namespace bondsim::solvers

#include "solvers/src/policies/step_limits.hpp"

namespace bondsim::solvers {
namespace {

/// A run has at least this many steps, so that the audit has points to look at.
constexpr double least_steps = 20;
/// The most radians by which a step turns a wave. Error control does not see a source that moves no state, nor one
/// behind a diode that blocks, so a nonlinear or switched model gets the smaller between two looks at its laws.
constexpr double linear_turn = 1;
constexpr double nonlinear_turn = 0.25;
/// A chirp's frequency is also read this many steps ahead.
constexpr double steps_ahead = 4;

/// SUNDIALS's own estimate of a first step is never below the rounding of the duration. For a time scale below this
/// share of the duration, it would fail too often on its way down, so the step is given: this share of the scale.
constexpr double least_estimated_step = 1e-19;
constexpr double first_step_share = 1e-4;
/// A retry starts just below where that estimate would.
constexpr double retry_step_share = 1e-20;

/// Failures within this share of the run are at one place. The second retry differs from the first, as IDA then ignores
/// rounding; a third would only repeat it.
constexpr double same_place = 1e-9;
constexpr int most_retries = 2;

}  // namespace

double longest_step(core::Context& context, double last_step, double fastest_phase, double horizon, bool has_stages) {
  const core::ModelDescription& description = context.description();
  const double now = context.state().time;
  const double frequency =
      std::max({fastest_wave(context, now), fastest_wave(context, now + steps_ahead * last_step), fastest_phase});
  const bool may_turn_far =
      has_stages || (context.evaluator(core::Purpose::rates).is_linear() && description.switches.empty());
  return std::min(horizon / least_steps, (may_turn_far ? linear_turn : nonlinear_turn) / frequency);
}

double first_step(double duration, double time_scale, bool is_retry) {
  if (time_scale > 0 && time_scale < least_estimated_step * duration) return first_step_share * time_scale;
  return is_retry ? retry_step_share * duration : 0;
}

int RetryCounter::on_failure(double time, double span) {
  if (time - failed_at_ > same_place * std::max(span, std::abs(time))) failures_ = 0;
  failed_at_ = time;
  return failures_++;
}

bool RetryCounter::is_exhausted() const { return failures_ > most_retries; }

}  // namespace bondsim::solvers

#pragma once

#include "solvers/src/policies/time_scales.hpp"

// Bounds on the step size, for what a method's own error control does not see.
namespace bondsim::solvers {

/// The longest step that cannot pass over a wave, in a run that is `horizon` long. `last_step` is 0 before the first.
/// `fastest_phase` is the frequency of the fastest wave of the state. A method that `has_stages` looks at the laws
/// at least four times within a step.
double longest_step(core::Context& context, double last_step, double fastest_phase, double horizon, bool has_stages);

/// The first step towards a stop that is `duration` ahead, where the motion is known to need steps of about
/// `time_scale`; 0 to leave it to the method. `is_retry` says that the method has just failed from here.
double first_step(double duration, double time_scale, bool is_retry);

/// Counts a method's failures at one place. It is restarted there at order 1, which often gets it past a corner.
class RetryCounter {
 public:
  /// Takes a failure at `time`, and gives how many there have been here before it.
  int on_failure(double time, double span);
  /// The method has been changed, so the failures of the last no longer count.
  void forgive() { failures_ = 1; }
  [[nodiscard]] bool is_exhausted() const;
  [[nodiscard]] bool has_failed_at(double time) const { return failures_ > 0 && time == failed_at_; }

 private:
  int failures_ = 0;
  double failed_at_ = -core::infinity;
};

}  // namespace bondsim::solvers

#pragma once

#include "solvers/src/methods/step_method.hpp"
#include "solvers/src/stepping/run_state.hpp"

namespace bondsim::solvers {

/// Keeps the error scales within reach of a method: it finds a scale for states at rest, and raises the floors to the
/// rounding in the rates. Near a pole it does neither, and tells so.
class ScaleControl {
 public:
  /// For a run that ends at `end`. longest() gives the longest step that may be taken now.
  ScaleControl(core::Context& context, RunState& state, const double& end, std::function<double()> longest)
      : context_(context), state_(state.integration), scales_(state.scales), end_(end), longest_(std::move(longest)) {}

  /// Says which time event the steps now go towards. True if it is a new one.
  bool aim_at(double stop) { return std::exchange(stop_, stop) != stop; }

  /// Gives states at rest a scale, and returns the time scale of the first step; 0 if it is unknown.
  double find_scales();
  /// Before a method tries again: finds the sizes to come, makes the algebraic coordinates consistent, and returns the
  /// first step; 0 if it knows none.
  double prepare_retry();
  /// After a window of steps, the last of which ended at this `clock`.
  void review(const StepWindow& window, double clock, StepMethod::ErrorControl& method);
  /// After a failure: raises the floors to what the rounding of time does, and says whether that was the likely cause.
  bool absorbs_time_noise();
  /// Whether this step, with these rates at its end, is on the way to a pole.
  bool is_singular(const StepMethod::Result& step, const std::function<std::span<const double>()>& rates_at_end);

 private:
  void measure_noise(double clock, StepMethod::ErrorControl& method);
  /// How far `time` is from the nearest jump or breakpoint, which would explain steps of this length.
  [[nodiscard]] double distance_to_event(double time, double length) const;
  /// What the rounding of time does in a step that is too short for it. Empty where that could hide a pole.
  std::vector<double> noise_near_event(double step);
  /// How far a trial step may go: not to the stop itself, where a loop may be singular.
  [[nodiscard]] double trial_reach() const;

  core::Context& context_;
  IntegrationState& state_;
  ErrorScales& scales_;
  const double& end_;
  std::function<double()> longest_;
  double stop_ = core::not_a_number;
};

}  // namespace bondsim::solvers

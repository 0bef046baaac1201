#pragma once

#include "bondsim/report.hpp"
#include "solvers/src/policies/error_scales.hpp"
#include "solvers/src/policies/handover.hpp"
#include "solvers/src/policies/singularity_detector.hpp"
#include "solvers/src/policies/sliding_detector.hpp"
#include "solvers/src/policies/stall_detector.hpp"
#include "solvers/src/policies/step_limits.hpp"
#include "solvers/src/policies/zeno_detector.hpp"
#include "solvers/src/stepping/bound_record.hpp"
#include "solvers/src/stepping/restart_hysteresis.hpp"

namespace bondsim::solvers {

/// What the IntegratorDriver has learnt of a run.
struct IntegrationState {
  Method method;     ///< The one in use; never `automatic`.
  double last_jump;  ///< Its time. The driver's own restarts do not count.
  ProgressMonitor progress;
  double last_arrival = -core::infinity;  ///< The last time event that a step has ended at.
  double last_step = 0;                   ///< Its length.
  bool ignores_rounding = false;          ///< See InitialValueProblem.
  bool is_restless = false;               ///< See SlidingDetector.
  StepWindow window{};
  StallDetector stall{};
  SingularityDetector singularity{};
  RetryCounter retries{};
  Handover handover{};
};

/// All that a run remembers between two steps, as one plain value. Everything else in a Simulator is scratch, such as
/// evaluators, factors and a multistep method's history, and is built again from this.
struct RunState {
  core::ModelState model;
  ErrorScales scales;
  IntegrationState integration;
  double crossing_stride;  ///< See ZeroCrossingLocator.
  ZenoDetector zeno;
  ReboundMonitor rebounds{};
  RestartHysteresis restart_hysteresis{};
  SlidingDetector sliding{};
  SolverSummary summary{};
  BoundRecord bounds{};
  std::vector<core::Owner> dormant_events{};  ///< Their conditions were true at the start, and they have not fired.
};

/// For each state's coordinate in the context's mode, the error that it may have, were there no growth from step to
/// step.
std::vector<double> coordinate_errors(const RunState& state, const core::Context& context);

}  // namespace bondsim::solvers

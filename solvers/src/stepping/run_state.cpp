#include "solvers/src/stepping/run_state.hpp"

namespace bondsim::solvers {

std::vector<double> coordinate_errors(const RunState& state, const core::Context& context) {
  // After a jump, the run's own scales are still those of the old mode.
  ErrorScales scales = state.scales;
  scales.follow_mode(context);
  std::vector<double> errors = scales.uncertainty(state.model.coordinates);
  // A state at 0 still has the errors that it took on while it was large.
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] += scales.rtol() * scales.range(i);
  return errors;
}

}  // namespace bondsim::solvers

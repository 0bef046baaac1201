#include "solvers/src/stepping/sampling.hpp"

namespace bondsim {

SolverSummary simulate(const System& system, const std::vector<Output>& columns, const RowSink& sink,
                       const Options& options) {
  const solvers::RunSettings settings = solvers::settings_for(*system.data(), options);
  return solvers::run_sampled(system, columns, settings, solvers::even_times(settings), sink);
}

}  // namespace bondsim

#pragma once

#include "solvers/src/stepping/sampling.hpp"

namespace bondsim::solvers {

/// simulate_sensitivities(), with rows at any times from the start to the stop.
SolverSummary run_sensitivities(const System& system, const std::vector<Output>& columns,
                                const std::vector<std::string>& parameters, RunSettings settings, const RowTimes& times,
                                const RowSink& sink);

}  // namespace bondsim::solvers

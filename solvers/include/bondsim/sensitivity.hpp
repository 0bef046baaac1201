#pragma once

#include <string>
#include <vector>

#include "bondsim/simulation.hpp"

namespace bondsim {

/// The header of simulate_sensitivities(): the columns, then "d(x)/d(k)" for each column x and, changing fastest, each
/// parameter k. A derivative has the `variable` of its column.
std::vector<Output> sensitivity_columns(const std::vector<Output>& columns, const std::vector<std::string>& parameters);

/// As simulate(), but each row goes on with the columns' exact derivatives by the parameters, at a fixed time
/// (docs/fitting.md). Parameters that use one of them follow it, as in System::with_parameters(). Throws Error for a
/// parameter that is unknown or changes the structure, and at an instant where there is no derivative.
SolverSummary simulate_sensitivities(const System& system, const std::vector<Output>& columns,
                                     const std::vector<std::string>& parameters, const RowSink& sink,
                                     const Options& options = {});

}  // namespace bondsim

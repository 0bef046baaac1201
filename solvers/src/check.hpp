#pragma once

#include "bondsim/simulation.hpp"

namespace bondsim::solvers {

struct Checked {
  Report report;
  std::vector<double> final_values;
};

/// check(), and the values that `columns` have at the end of the run that it reports on. Throws Error if one is not
/// finite.
Checked check_with_final_values(const System& system, const std::vector<Output>& columns, const Options& options);

}  // namespace bondsim::solvers

#pragma once

#include <vector>

#include "tests/oracle/trajectory.hpp"

namespace bondsim::oracle {

/// For each probe, how far a solution in double precision may be from `exact`: 10^-5 of its peak, and a floor for
/// variables that are zero or the small difference of larger ones.
std::vector<double> allowances(const LinearGraph& graph, const StateSpace& space, const std::vector<Series>& exact);

}  // namespace bondsim::oracle

#pragma once

#include "bondsim/linearization.hpp"

// What sparse factors give, at any size.
namespace bondsim::solvers {

/// D − C A⁻¹ B; none if A is singular to within rounding.
std::optional<Eigen::MatrixXd> static_gain(const StateSpace& system);

/// The largest relative difference between two frequency responses, for one mixture of the inputs.
double response_difference(const StateSpace& first, const StateSpace& second);

}  // namespace bondsim::solvers

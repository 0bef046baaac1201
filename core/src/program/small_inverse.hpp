#pragma once

#include <optional>
#include <vector>

#include "core/src/program/lu.hpp"

namespace bondsim::core {

/// The inverse of a matrix, row by row, if a product with it is as good as a solve with iterative refinement: the
/// matrix is small, and well-conditioned in some units.
std::optional<std::vector<double>> small_inverse(std::size_t size, std::span<const Lu::Place> places,
                                                 std::span<const double> entries);

}  // namespace bondsim::core

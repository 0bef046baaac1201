#pragma once

#include "core/src/program/fixed_pivots.hpp"
#include "core/src/program/lu.hpp"

namespace bondsim::core {

/// LU factors of a large matrix whose last `tail` pivots fill in, as those of a reaction network do. In the order of
/// the pivots, the matrix is [H B; C D]. H gets sparse factors, and the Schur complement D − C H⁻¹ B blocked dense
/// ones. Its factor() takes a value for each entry of the pattern, and is false also where the factors are inaccurate.
std::unique_ptr<Lu> make_dense_tail_lu(FixedPivots::Pattern pattern, std::span<const int> pivot_rows,
                                       std::span<const int> pivot_columns, std::size_t tail);

}  // namespace bondsim::core

#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The sign of xᵀ M x for a sparse, square M, of which only the symmetric part counts.
namespace bondsim::core {

/// Entries at one place add up.
struct MatrixEntry {
  std::size_t row;
  std::size_t column;
  double value;
};

/// Whether xᵀ M x > −slack · Σ M(i, i) x(i)², which means the same in any units. Rows of 0 do not count.
bool is_semidefinite(std::size_t size, std::span<const MatrixEntry> entries, double slack);

struct NegativePoint {
  std::vector<double> x;  ///< With few digits; its largest entry is 1.
  double value;           ///< xᵀ M x.
};

/// For a matrix that is not semidefinite within some slack above 0.
NegativePoint negative_point(std::size_t size, std::span<const MatrixEntry> entries);

}  // namespace bondsim::core

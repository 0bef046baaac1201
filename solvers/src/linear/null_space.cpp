// If M = L U, with as many columns in L as its rank, then U L is smaller and has the same eigenvalues other than 0.
// That leaves the conserved charges and fluxes at exactly 0, where an iteration would put them a little to one side.
#include "solvers/src/linear/dense.hpp"

namespace bondsim::solvers {
namespace {

using Eigen::Index;

/// The row and column of the largest entry that is not noise.
std::optional<std::pair<Index, Index>> complete_pivot(const Variants<Dense>& matrix) {
  std::optional<std::pair<Index, Index>> best;
  Real largest = 0;
  for (Index j = 0; j < matrix[0].cols(); ++j) {
    for (Index i = 0; i < matrix[0].rows(); ++i) {
      const Real size = std::abs(matrix[0](i, j));
      if (size <= largest || is_noise([&](std::size_t variant) { return matrix.at(variant)(i, j); })) continue;
      largest = size;
      best = {i, j};
    }
  }
  return best;
}

/// Replaces the matrix by U L, unless it has full rank. True if it did.
bool shrink(Variants<Dense>& matrix) {
  const Index size = matrix[0].rows();
  Variants<Dense> rest = matrix;
  Variants<Dense> lower = matrix;
  Variants<Dense> upper = matrix;  // Transposed.
  Index rank = 0;
  for (; const auto pivot = complete_pivot(rest); ++rank) {
    const auto [row, column] = *pivot;
    for (std::size_t variant = 0; variant < variant_count; ++variant) {
      Dense& left = rest.at(variant);
      auto multipliers = lower.at(variant).col(rank);
      for (Index i = 0; i < size; ++i) {
        multipliers[i] =
            varied(left(i, column) / left(row, column), variant, ~static_cast<std::size_t>(rank * size + i));
        upper.at(variant)(i, rank) = left(row, i);
      }
      for (Index j = 0; j < size; ++j) {
        if (const Real entry = left(row, j); entry != 0) left.col(j) -= entry * multipliers;
      }
      left.row(row).setZero();
      left.col(column).setZero();
    }
  }
  if (rank == size) return false;
  for (std::size_t variant = 0; variant < variant_count; ++variant)
    matrix.at(variant) = upper.at(variant).leftCols(rank).transpose().lazyProduct(lower.at(variant).leftCols(rank));
  return true;
}

}  // namespace

Variants<Dense> without_null_space(Variants<Dense> matrix) {
  do {
    const DenseVector scales = balance(matrix[0]);
    for (std::size_t variant = 1; variant < variant_count; ++variant) {
      for (Index i = 0; i < scales.size(); ++i) {
        matrix.at(variant).row(i) /= scales[i];
        matrix.at(variant).col(i) *= scales[i];
      }
    }
  } while (shrink(matrix));
  return matrix;
}

}  // namespace bondsim::solvers

#include "solvers/src/linear/dense.hpp"

#include <utility>

#include "solvers/src/linear/sparse.hpp"

namespace bondsim::solvers {
namespace {

using Eigen::Index;

Dense dense_from(const Sparse& matrix, std::size_t variant, std::size_t seed) {
  Dense result = Dense::Zero(matrix.rows(), matrix.cols());
  for (const auto& [row, column, value] : coefficients_of(matrix, variant, seed))
    result(static_cast<Index>(row), static_cast<Index>(column)) = value;
  return result;
}

}  // namespace

void require_consistent(const StateSpace& system) {
  const auto fits = [](const Sparse& matrix, Index rows, Index columns) {
    const std::vector<Coefficient> entries = coefficients_of(matrix);
    return matrix.rows() == rows && matrix.cols() == columns &&
           std::all_of(entries.begin(), entries.end(),
                       [](const Coefficient& each) { return std::isfinite(each.value); });
  };
  const Index states = system.a.rows();
  const auto fits_d = [&](const Sparse& matrix) { return fits(matrix, system.c.rows(), system.b.cols()); };
  if (fits(system.a, states, states) && fits(system.b, states, system.d.cols()) &&
      fits(system.c, system.d.rows(), states) && fits_d(system.d) &&
      std::all_of(system.d_derivatives.begin(), system.d_derivatives.end(), fits_d)) {
    return;
  }
  throw Error(Finding{.message = "A, B, C and D must be finite, and n by n, n by m, p by n and p by m"});
}

DenseVector balance(Dense& matrix) {
  constexpr int most_sweeps = 100;
  DenseVector scales = DenseVector::Ones(matrix.rows());
  bool has_changed = true;
  for (int sweep = 0; sweep < most_sweeps && std::exchange(has_changed, false); ++sweep) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      const Real diagonal = std::exchange(matrix(i, i), 0);
      const Real row = matrix.row(i).cwiseAbs().sum();
      const Real column = matrix.col(i).cwiseAbs().sum();
      const Real factor = row > 0 && column > 0 ? std::exp2(std::round(std::log2(row / column) / 2)) : 1;
      if (column * factor + row / factor < 0.95L * (column + row)) {
        matrix.col(i) *= factor;
        matrix.row(i) /= factor;
        scales[i] *= factor;
        has_changed = true;
      }
      matrix(i, i) = diagonal;
    }
  }
  return scales;
}

BalancedSystem::BalancedSystem(const StateSpace& system) {
  Dense given = dense_from(system.a, 0, 0);
  scales = balance(given);
  for (std::size_t variant = 0; variant < variant_count; ++variant) {
    a.at(variant) = dense_from(system.a, variant, 0);
    b.at(variant) = dense_from(system.b, variant, 1);
    c.at(variant) = dense_from(system.c, variant, 2);
    for (Index i = 0; i < scales.size(); ++i) {
      for (Dense* matrix : {&a.at(variant), &b.at(variant)}) matrix->row(i) /= scales[i];
      for (Dense* matrix : {&a.at(variant), &c.at(variant)}) matrix->col(i) *= scales[i];
    }
  }
}

std::optional<Index> pivot_of(const Variants<DenseVector>& vector) {
  std::optional<Index> best;
  for (Index i = 0; i < vector[0].size(); ++i) {
    if (best && std::abs(vector[0][i]) <= std::abs(vector[0][*best])) continue;
    if (!is_noise([&](std::size_t variant) { return vector.at(variant)[i]; })) best = i;
  }
  return best;
}

// The staircase form, by elimination: rotations would mix states of different units, and fill in the exact zeros that
// keep a long chain well determined.
bool reaches_every_state(const Variants<Dense>& a, const Variants<Dense>& b) {
  struct Direction {
    Index pivot;
    Variants<DenseVector> vector;  ///< 1 at its pivot, and 0 at the pivots before it.
  };
  std::vector<Direction> basis;
  std::size_t seed = 0;
  const auto is_whole = [&] { return std::ssize(basis) == a[0].rows(); };
  const auto extend = [&](const auto& vector_in) {
    Variants<DenseVector> vector;
    for (std::size_t variant = 0; variant < variant_count; ++variant) {
      DenseVector& rest = vector.at(variant) = vector_in(variant);
      for (const Direction& known : basis) {
        const Real share = varied(rest[known.pivot], variant, ~seed++);
        if (share != 0) rest -= share * known.vector.at(variant);
        rest[known.pivot] = 0;
      }
    }
    const std::optional<Index> pivot = pivot_of(vector);
    if (!pivot) return;
    for (DenseVector& each : vector) each /= Real(each[*pivot]);
    basis.push_back({*pivot, std::move(vector)});
  };
  for (Index input = 0; input < b[0].cols() && !is_whole(); ++input)
    extend([&](std::size_t variant) -> DenseVector { return b.at(variant).col(input); });
  for (std::size_t next = 0; next < basis.size() && !is_whole(); ++next)
    extend(
        [&](std::size_t variant) -> DenseVector { return a.at(variant).lazyProduct(basis[next].vector.at(variant)); });
  return is_whole();
}

}  // namespace bondsim::solvers

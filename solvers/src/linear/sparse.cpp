#include "solvers/src/linear/sparse.hpp"

#include "core/src/support/index.hpp"

namespace bondsim::solvers {

std::vector<Coefficient> coefficients_of(const Sparse& matrix, std::size_t variant, std::size_t seed) {
  std::vector<Coefficient> result;
  result.reserve(static_cast<std::size_t>(matrix.nonZeros()));
  for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
    for (Sparse::InnerIterator entry(matrix, column); entry; ++entry) {
      if (entry.value() == 0) continue;
      result.push_back({static_cast<std::size_t>(entry.row()), static_cast<std::size_t>(column),
                        varied(entry.value(), variant, (seed << 40U) + result.size())});
    }
  }
  return result;
}

Sparse sparse_from(std::size_t rows, std::size_t columns, std::span<const Coefficient> coefficients) {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(coefficients.size());
  for (const auto& [row, column, value] : coefficients)
    entries.emplace_back(static_cast<int>(row), static_cast<int>(column), static_cast<double>(value));
  Sparse matrix(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  if (entries.empty()) return matrix;
  matrix.setFromTriplets(entries.begin(), entries.end());
  matrix.prune([](Eigen::Index, Eigen::Index, double value) { return value != 0; });
  return matrix;
}

Sparse block_of(const Sparse& matrix, std::size_t row, std::size_t column, std::size_t rows, std::size_t columns) {
  std::vector<Coefficient> inside;
  for (std::size_t j = 0; j < columns; ++j) {
    for (Sparse::InnerIterator entry(matrix, static_cast<Eigen::Index>(column + j)); entry; ++entry) {
      const auto i = static_cast<std::size_t>(entry.row());
      if (i >= row && i < row + rows) inside.push_back({i - row, j, entry.value()});
    }
  }
  return sparse_from(rows, columns, inside);
}

Sparse sum_of(const Sparse& a, const Sparse& b, double factor) {
  Sparse sum = a + factor * b;
  sum.prune([&](Eigen::Index row, Eigen::Index column, double value) {
    return std::abs(value) > 1e-13 * std::abs(a.coeff(row, column));
  });
  return sum;
}

Sparse product_of(const Sparse& a, const Sparse& b) {
  return a.nonZeros() == 0 || b.nonZeros() == 0 ? Sparse(a.rows(), b.cols()) : Sparse(a * b);
}

Sparse transposed(const Sparse& matrix) { return matrix.transpose(); }

std::vector<Real> dense_column(std::span<const Coefficient> coefficients, std::size_t rows, std::size_t column) {
  std::vector<Real> result(rows);
  auto entry = std::partition_point(coefficients.begin(), coefficients.end(),
                                    [&](const Coefficient& each) { return each.column < column; });
  for (; entry != coefficients.end() && entry->column == column; ++entry) result[entry->row] = entry->value;
  return result;
}

void add_product(std::span<const Coefficient> matrix, std::span<const Real> x, std::span<Real> y) {
  for (const auto& [row, column, value] : matrix) y[row] += value * x[column];
}

SparseSolver::SparseSolver(std::size_t size, std::vector<Coefficient> coefficients)
    : coefficients_(std::move(coefficients)) {
  std::vector<core::Lu::Place> places;
  for (const Coefficient& each : coefficients_) places.push_back({core::narrow(each.row), core::narrow(each.column)});
  if (size > 0) lu_ = core::Lu::create(size, places);
}

bool SparseSolver::factor() {
  std::vector<double> values;
  for (const Coefficient& each : coefficients_) values.push_back(static_cast<double>(each.value));
  return !lu_ || lu_->factor(values);
}

std::vector<Real> SparseSolver::solve(std::span<const Real> b) const {
  constexpr int most_rounds = 4;
  std::vector<Real> x(b.size());
  std::vector<Real> product(b.size());
  std::vector<double> correction(b.size());
  for (int round = 0; round < most_rounds && lu_; ++round) {
    for (std::size_t i = 0; i < x.size(); ++i) correction[i] = static_cast<double>(b[i] - product[i]);
    lu_->solve(correction);
    Real largest = 0;
    double change = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      // Arithmetic on denormal numbers is a hundred times as slow.
      if (std::fpclassify(correction[i]) == FP_SUBNORMAL) continue;
      largest = std::max(largest, std::abs(x[i] += correction[i]));
      change = std::max(change, std::abs(correction[i]));
    }
    if (!(change > 1e-11L * largest)) break;
    std::fill(product.begin(), product.end(), 0);
    add_product(coefficients_, x, product);
  }
  return x;
}

std::vector<SparseSolver> factor_variants(std::size_t size,
                                          const std::function<std::vector<Coefficient>(std::size_t)>& coefficients_in) {
  std::vector<SparseSolver> solvers;
  Variants<std::vector<Real>> probe;
  for (std::size_t variant = 0; variant < variant_count; ++variant) {
    if (!solvers.emplace_back(size, coefficients_in(variant)).factor()) return {};
    probe.at(variant) = solvers.back().solve(arbitrary_vector(size));
  }
  std::size_t largest = 0;
  for (std::size_t i = 0; i < size; ++i) {
    if (!(std::abs(probe[0][i]) <= std::abs(probe[0][largest]))) largest = i;
  }
  if (size > 0 && is_noise([&](std::size_t variant) { return probe.at(variant)[largest]; })) return {};
  return solvers;
}

std::vector<Real> arbitrary_vector(std::size_t size) {
  std::vector<Real> x(size);
  for (std::size_t i = 0; i < size; ++i) x[i] = core::scatter(i);
  return x;
}

}  // namespace bondsim::solvers

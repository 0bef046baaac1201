#include "core/src/support/semidefinite.hpp"

#include <Eigen/SparseCholesky>
#include <array>
#include <optional>

#include "core/src/support/numbers.hpp"
#include "core/src/support/rounding.hpp"

namespace bondsim::core {
namespace {

using Eigen::Index;
using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double>;

class QuadraticForm {
 public:
  QuadraticForm(std::size_t size, std::span<const MatrixEntry> entries)
      : matrix_(static_cast<Index>(size), static_cast<Index>(size)) {
    std::vector<Eigen::Triplet<double>> halves;
    for (const auto& [row, column, value] : entries) {
      halves.emplace_back(row, column, value / 2);
      halves.emplace_back(column, row, value / 2);
    }
    for (std::size_t i = 0; i < size; ++i) halves.emplace_back(i, i, 0);
    matrix_.setFromTriplets(halves.begin(), halves.end());
    diagonal_ = matrix_.diagonal();
  }

  [[nodiscard]] double at(const VectorXd& x) const { return x.dot(matrix_ * x); }

  /// The point that the diagonal gives away: it is negative there, or 0 in a row that is not 0 throughout.
  [[nodiscard]] std::optional<VectorXd> plain_point() const {
    VectorXd x = VectorXd::Zero(diagonal_.size());
    for (Index i = 0; i < x.size(); ++i) {
      if (diagonal_[i] >= 0) continue;
      x[i] = 1;
      return x;
    }
    for (Index i = 0; i < x.size(); ++i) {
      for (Sparse::InnerIterator entry(matrix_, i); entry && diagonal_[i] == 0; ++entry) {
        if (entry.value() == 0) continue;
        const double other = diagonal_[entry.row()];
        x[i] = 1;
        x[entry.row()] = -entry.value() / (other > 0 ? other : std::abs(entry.value()));
        return x;
      }
    }
    return std::nullopt;
  }

  /// Of the matrix scaled to a unit diagonal, where one shift suits rows in any units. There must be no plain point.
  bool factor(double shift) {
    Sparse scaled = matrix_;
    for (Index i = 0; i < scaled.cols(); ++i) {
      for (Sparse::InnerIterator entry(scaled, i); entry; ++entry)
        entry.valueRef() = entry.row() == i ? 1 + shift : entry.value() / root(i) / root(entry.row());
    }
    return factors_.compute(scaled).info() == Eigen::Success;
  }

  /// Inverse iteration, with a shift that is at most 4 times what the lowest eigenvalue needs.
  VectorXd lowest_mode() {
    for (double shift = 1e-13; !factor(shift) && shift < 1e300;) shift *= 4;
    VectorXd x(diagonal_.size());
    for (Index i = 0; i < x.size(); ++i) x[i] = scatter(static_cast<std::uint64_t>(i));
    for (int round = 0; round < 200 && factors_.info() == Eigen::Success; ++round) {
      x = factors_.solve(x).eval();
      x /= x.lpNorm<Eigen::Infinity>();
    }
    for (Index i = 0; i < x.size(); ++i) x[i] = std::abs(x[i]) < 1e-12 ? 0 : x[i] / root(i);
    return x;
  }

 private:
  [[nodiscard]] double root(Index i) const { return diagonal_[i] > 0 ? std::sqrt(diagonal_[i]) : 1; }

  Sparse matrix_;
  VectorXd diagonal_;
  Eigen::SimplicialLLT<Sparse> factors_;
};

}  // namespace

bool is_semidefinite(std::size_t size, std::span<const MatrixEntry> entries, double slack) {
  if (entries.empty()) return true;
  QuadraticForm form(size, entries);
  return !form.plain_point() && form.factor(slack);
}

NegativePoint negative_point(std::size_t size, std::span<const MatrixEntry> entries) {
  QuadraticForm form(size, entries);
  const std::optional<VectorXd> plain = form.plain_point();
  VectorXd exact = plain ? *plain : form.lowest_mode();
  exact /= double{*std::max_element(exact.begin(), exact.end(),
                                    [](double a, double b) { return std::abs(a) < (1 - 1e-9) * std::abs(b); })};
  VectorXd x = exact;
  for (int digits = 1; digits <= 17; ++digits) {
    std::transform(exact.begin(), exact.end(), x.begin(), [&](double value) { return rounded(value, digits); });
    if (form.at(x) <= form.at(exact) / 2) break;
  }
  return {{x.begin(), x.end()}, form.at(x)};
}

}  // namespace bondsim::core

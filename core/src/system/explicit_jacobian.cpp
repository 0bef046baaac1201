#include "core/src/system/explicit_jacobian.hpp"

namespace bondsim::core {
namespace {

Eigen::SparseMatrix<double> assemble(std::size_t rows, std::size_t columns,
                                     const std::vector<Eigen::Triplet<double>>& entries) {
  Eigen::SparseMatrix<double> matrix(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

}  // namespace

ExplicitJacobian::ExplicitJacobian(JacobianProgram program, std::size_t rows, std::size_t columns)
    : program_(std::move(program)), entries_(program_.entries), rows_(rows), columns_(columns) {
  const std::uint32_t first = narrow(std::max(rows, columns));
  std::vector<Lu::Place> inner;
  for (const auto [row, column] : program_.places) {
    if (row >= first && column >= first) inner.push_back({row - first, column - first});
  }
  if (program_.size > first) lu_ = Lu::create(program_.size - first, inner);
}

Eigen::SparseMatrix<double> ExplicitJacobian::operator()(const Point& point) {
  const std::span<const double> values = entries_(point);
  const int first = static_cast<int>(std::max(rows_, columns_));
  Triplets a;
  Triplets b;
  Triplets c;
  std::vector<double> d;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int row = static_cast<int>(program_.places[i].row);
    const int column = static_cast<int>(program_.places[i].column);
    if (row < first && column < first) {
      a.emplace_back(row, column, values[i]);
    } else if (row < first) {
      b.emplace_back(row, column - first, values[i]);
    } else if (column < first) {
      c.emplace_back(row - first, column, values[i]);
    } else {
      d.push_back(values[i]);
    }
  }
  if (lu_) eliminate(b, c, d, a);
  return assemble(rows_, columns_, a);
}

void ExplicitJacobian::eliminate(const Triplets& b, const Triplets& c, std::span<const double> d, Triplets& result) {
  if (!lu_->factor(d)) {
    throw Error(Finding{.code = Code::solver_failure,
                        .message = "there is no derivative at this state: an implicit law has no slope here"});
  }
  const std::size_t inner = program_.size - std::max(rows_, columns_);
  const Eigen::SparseMatrix<double> left = assemble(rows_, inner, b);
  const Eigen::SparseMatrix<double> right = assemble(inner, columns_, c);
  for (int column = 0; column < right.cols(); ++column) {
    if (right.col(column).nonZeros() == 0) continue;
    Eigen::VectorXd solved = right.col(column);
    lu_->solve({solved.data(), inner});
    const Eigen::VectorXd effect = left * solved;
    for (int row = 0; row < effect.size(); ++row) {
      if (effect[row] != 0) result.emplace_back(row, column, -effect[row]);
    }
  }
}

}  // namespace bondsim::core

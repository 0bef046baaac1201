#pragma once

#include <Eigen/SparseCore>

#include "core/src/program/evaluator.hpp"
#include "core/src/system/compiled_mode.hpp"

namespace bondsim::core {

/// The Jacobian of a list of variables by the coordinates, with the intermediate variables eliminated.
class ExplicitJacobian {
 public:
  ExplicitJacobian(JacobianProgram program, std::size_t rows, std::size_t columns);

  /// A − B D⁻¹ C, for the blocks [A B; C D] of the extended matrix. Throws Error if D is singular.
  Eigen::SparseMatrix<double> operator()(const Point& point);

 private:
  using Triplets = std::vector<Eigen::Triplet<double>>;

  /// Adds −B D⁻¹ C to `result`.
  void eliminate(const Triplets& b, const Triplets& c, std::span<const double> d, Triplets& result);

  JacobianProgram program_;
  Evaluator entries_;
  std::size_t rows_;
  std::size_t columns_;
  std::unique_ptr<Lu> lu_;  ///< Of D; null if there are no intermediate variables.
};

}  // namespace bondsim::core

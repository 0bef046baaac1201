#pragma once

#include "solvers/src/linear/perturbed_model.hpp"
#include "solvers/src/linear/sparse.hpp"

namespace bondsim::solvers {

struct Derivatives {
  Sparse matrix;
  std::vector<core::Owner> kinks;  ///< The laws that have two slopes at the point.
};

/// ∂rows/∂columns, with algebraic loops eliminated. A column may be any variable: it is cut from its definition.
/// An entry whose terms cancel to rounding, as in a balanced bridge, is 0. Throws Error where a slope is not finite,
/// a loop is singular, or the matrix has too many entries.
Derivatives differentiate(PerturbedModel& model, std::span<const core::Var> rows, std::span<const core::Var> columns);

}  // namespace bondsim::solvers

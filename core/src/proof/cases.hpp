#pragma once

#include "core/src/proof/region.hpp"

// Splitting a region by the sign of an expression.
namespace bondsim::core {

/// An expression on a part of a region, both perhaps in other variables.
struct Case {
  Expr value;
  Region region;
};

/// Something simpler that has the sign of `a` throughout the region.
Expr sign_carrier(Algebra& algebra, Expr a, const Region& region);

/// Whether it can be solved for one of its variables.
bool is_solvable(Algebra& algebra, Expr a, const Region& region);

/// Sorts values that keep their order throughout the region. Gives none, or else a difference of unknown sign.
Expr sort_by_value(Algebra& algebra, std::vector<Expr>& values, const Region& region);

/// The cases in which `decider`, which must be defined wherever the value is, is positive, negative and 0. Where it
/// can, it makes the decider a variable: a > b becomes a = b + u with u > 0, which bounds and derivatives can use.
std::vector<Case> cases_by_sign(Algebra& algebra, Expr decider, const Case& whole);

}  // namespace bondsim::core

#pragma once

#include "core/src/proof/cases.hpp"

namespace bondsim::core {

/// Uses that exp, tanh, sinh and atan rise: where 0 < a < b, exp(a) is 1 + u and exp(b) is 1 + u + v, with u and v not
/// negative. That is what shows a transistor or a reaction to be passive.
struct Increments {
  Expr undecided = none<Expr>;  ///< The difference of two arguments, whose sign must be known first.
  std::optional<Case> rewritten{};
};

/// Neither, unless the value holds one such function of two arguments.
Increments in_increments(Algebra& algebra, const Case& given);

}  // namespace bondsim::core

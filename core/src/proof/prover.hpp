#pragma once

#include "core/src/proof/region.hpp"

namespace bondsim::core {

enum class Goal : std::uint8_t {
  not_negative,
  positive,
  bounded_below,  ///< For each choice of the coefficients.
};

/// True only if the value meets the goal at every point of the region where it is defined. Throws GivenUp.
bool prove(Algebra& algebra, Expr value, Goal goal, const Region& region);

}  // namespace bondsim::core

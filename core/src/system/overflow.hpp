#pragma once

#include "core/src/equations/equations.hpp"

namespace bondsim::core {

/// exp(x) / (1 + exp(x)), log(1 + exp(x)) and the slope of 1 / cosh(x)² are finite for any x, though their parts
/// overflow. This limits x in such quotients and logarithms, where that changes nothing. Gives whether there was one;
/// the equations must then be sorted again.
bool avoid_overflow(Equations& equations);

}  // namespace bondsim::core

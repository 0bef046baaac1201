#pragma once

#include "core/src/proof/region.hpp"

namespace bondsim::core {

/// Whether, as x alone moves, `a` is continuous on `closed` and has a derivative on `open`, which lacks at most one end
/// of it.
bool is_smooth(Algebra& algebra, Expr a, Expr x, const Region& open, const Region& closed);

}  // namespace bondsim::core

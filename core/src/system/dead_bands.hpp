#pragma once

#include "core/src/equations/blocks.hpp"
#include "core/src/system/structure.hpp"

namespace bondsim::core {

/// A valve that passes nothing over a range of pressures cannot be solved for its pressure, as it must be where an
/// inertia sets its flow. So a port's law that has a flat stretch, and is solved for its argument from the state, gets
/// a faint leak. Gives whether there was one; the equations must then be sorted again.
bool regularise_dead_bands(SortedEquations& sorted, std::span<const PortRelation> ports);

}  // namespace bondsim::core

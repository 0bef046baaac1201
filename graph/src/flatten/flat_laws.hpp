#pragma once

#include "graph/src/context/flatten_context.hpp"

namespace bondsim::graph {

/// A valve that passes nothing over a range of pressures cannot be solved for its pressure, as it must be where an
/// inertia sets its flow. Nor can a contact be solved for its speed in the gap. Each such port becomes a switch: a
/// source of 0 where its law is flat, and a resistor beyond. See FlatLaw.
void switch_flat_laws(FlattenContext& context);

}  // namespace bondsim::graph

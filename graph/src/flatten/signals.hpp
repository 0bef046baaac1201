#pragma once

#include "graph/src/flatten/sections.hpp"

namespace bondsim::graph {

/// Signals are declared before any is defined, so that they may read each other in any order.
void declare_signal(Workshop& shop, const Entry& entry);
void define_signal(Workshop& shop, const Entry& entry, Owner owner);

void define_event(Workshop& shop, const Entry& entry, Owner owner);

/// Reads the key `outputs`.
void define_outputs(Workshop& shop, Node outputs);

}  // namespace bondsim::graph

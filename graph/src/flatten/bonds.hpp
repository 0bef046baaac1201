#pragma once

#include "graph/src/flatten/instances.hpp"

namespace bondsim::graph {

/// Adds the bonds of one line, here, and attaches them to terminals.
void add_bonds(Workshop& shop, const Instances& instances, const BondLine& line);

/// Reports the terminals and junctions that have no bond.
void require_connections(Workshop& shop);

/// Gives each bond its wires: one effort for all bonds of a 0-junction, one flow for all of a 1-junction.
void lay_wires(Workshop& shop);

/// Pins the ratios that lie on loops of the graph: whether such a loop locks depends on their values.
void pin_ratios_in_loops(Workshop& shop);

}  // namespace bondsim::graph

#pragma once

#include "graph/src/network/bond_graph.hpp"

namespace bondsim::graph {

/// The bond graph that a system was compiled from. It lives as long as the system.
const BondGraph& graph_of(const System& system);

}  // namespace bondsim::graph

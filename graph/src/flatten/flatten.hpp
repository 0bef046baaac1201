#pragma once

#include "bondsim/model.hpp"
#include "graph/src/network/bond_graph.hpp"

namespace bondsim::graph {

/// Checks a model and writes it out. Throws Error with the faults that it finds.
BondGraph flatten(std::shared_ptr<const ModelData> model, const std::map<std::string, Value>& parameters);

}  // namespace bondsim::graph

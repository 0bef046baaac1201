#pragma once

#include "bondsim/model.hpp"
#include "graph/src/flatten/workshop.hpp"

namespace bondsim::graph {

/// Reads the key `parameters`, in whatever order they use each other, with `replacements` in place of some values.
void define_parameters(Workshop& shop, std::optional<Node> parameters,
                       const std::map<std::string, Value>& replacements);

/// Reads the key `simulation`.
void read_settings(Workshop& shop, Node simulation);

}  // namespace bondsim::graph

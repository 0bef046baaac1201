#pragma once

#include "graph/src/flatten/catalogue.hpp"

// What a model says before its graph.

namespace bondsim::graph {

/// Checks the top-level keys of the model and of the files that it includes, and reads its name.
void read_header(Workshop& shop);
/// Reads functions, tables, components and parameters, with `replacements` in place of some values.
void read_definitions(Workshop& shop, Catalogue& catalogue, const std::map<std::string, Value>& replacements);

}  // namespace bondsim::graph

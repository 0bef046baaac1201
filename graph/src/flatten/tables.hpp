#pragma once

#include "graph/src/flatten/workshop.hpp"

namespace bondsim::graph {

/// Reads the key `tables`, and makes each a function.
void define_tables(Workshop& shop, Node tables);

}  // namespace bondsim::graph

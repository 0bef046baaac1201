#pragma once

#include "bondsim/model.hpp"
#include "graph/src/document/source.hpp"

namespace bondsim::graph {

/// What load_model() and parse_model() do, once they have the text.
Model read_model(Source source);

}  // namespace bondsim::graph

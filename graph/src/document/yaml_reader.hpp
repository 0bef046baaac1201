#pragma once

#include "graph/src/document/document.hpp"
#include "graph/src/document/source.hpp"

namespace bondsim::graph {

/// Reads one YAML document whose top level is a map. Throws Error with the faults found.
Document read_yaml(Source source);

}  // namespace bondsim::graph

#pragma once

#include "graph/src/drawing/marks.hpp"
#include "graph/src/drawing/view.hpp"

namespace bondsim::graph {

/// The view in the language of Graphviz. `legend` is an HTML-like label.
std::string dot_text(const BondGraph& graph, const View& view, const Marks& marks, const std::string& legend);

}  // namespace bondsim::graph

#pragma once

#include "graph/src/drawing/marks.hpp"
#include "graph/src/drawing/view.hpp"

namespace bondsim::graph {

/// An HTML-like label of Graphviz: the model's name, the colours in use, the findings, and what the view leaves out.
std::string legend_of(const BondGraph& graph, const View& view, const Marks& marks, std::span<const Finding> findings);

/// Text for such a label, on one line.
std::string label_text(std::string_view text, std::size_t most_characters);

/// The same in a colour and a size.
std::string coloured(std::string_view markup, std::string_view colour, int points);

}  // namespace bondsim::graph

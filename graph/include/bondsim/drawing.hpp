#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bondsim/model.hpp"
#include "bondsim/system.hpp"

namespace bondsim {

/// What draw() shows of a large model.
struct DrawingOptions {
  /// The most elements to draw. Past it, components are drawn closed; if that is not enough, only a quarter as many
  /// elements are drawn, around those that the findings name.
  std::size_t limit = 200;
  /// An element or a component instance to keep in view instead, in a model that is past the limit.
  std::string around{};
};

/// A bond graph with its half-arrows and causal strokes, as at the start of a run (docs/drawings.md).
struct Drawing {
  std::string dot{};                ///< In the language of Graphviz, for its layout program `dot`.
  std::vector<Finding> findings{};  ///< Those that it marks.
  std::size_t elements = 0;         ///< In the model, junctions included.
  std::size_t elements_drawn = 0;   ///< Neither left out nor inside a closed component.
};

/// Draws a model, also one that compile() refuses for its causality or its initial values: those errors are marked.
/// Throws Error if the elements and bonds themselves cannot be read, or `around` names nothing.
Drawing draw(const Model& model, const std::map<std::string, Value>& parameters = {},
             const DrawingOptions& options = {});

/// Draws a system, and marks the elements that `findings` name, such as those of a Report.
Drawing draw(const System& system, const std::vector<Finding>& findings, const DrawingOptions& options = {});

}  // namespace bondsim

#pragma once

#include <map>
#include <string>

#include "bondsim/function.hpp"
#include "graph/src/document/document.hpp"
#include "graph/src/model/document_editor.hpp"

namespace bondsim::graph {

/// What a Model holds: the tree as written, and the C++ functions that its laws may call.
struct ModelData {
  Document document;
  std::map<std::string, UserFunction, std::less<>> functions;
  DocumentEditor editor{};
  std::vector<Finding> warnings{};  ///< From reading it.
  /// The roots of the files that it includes, once they have been read into the document.
  std::vector<Node::Index> included{};
  std::vector<std::filesystem::path> netlist_files{};  ///< For a netlist: it, and those that it includes.
};

}  // namespace bondsim::graph

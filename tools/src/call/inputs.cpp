#include "tools/src/call/inputs.hpp"

#include "graph/src/compile.hpp"
#include "graph/src/model/includes.hpp"

namespace bondsim::cli {
namespace {

/// Tables and matrices name their files under the key `file`. The reader has bounded the depth.
void add_named_files(graph::Node node, Paths& files) {
  if (const std::optional<graph::Node> name = node.find("file"); name && name->is_scalar())
    files.push_back(name->file().parent_path() / name->text());
  for (std::size_t i = 0; i < node.size(); ++i) add_named_files(node.value(i), files);
}

void add_files(const graph::ModelData& model, Paths& files) {
  files.insert(files.end(), model.netlist_files.begin(), model.netlist_files.end());
  std::vector<graph::Node> roots{model.document.root()};
  for (const graph::Node::Index root : model.included) roots.emplace_back(model.document, root);
  for (const graph::Node root : roots) {
    if (root.is_built_in()) continue;
    files.push_back(root.file());
    add_named_files(root, files);
  }
}

}  // namespace

Paths inputs_of(const Model& model) {
  Paths files;
  add_files(*graph::with_includes(model.data()), files);
  return files;
}

Paths inputs_of(const System& system, Paths others) {
  add_files(*graph::graph_of(system).model, others);
  return others;
}

}  // namespace bondsim::cli

#include "bondsim/library.hpp"

#include "graph/src/document/yaml_reader.hpp"
#include "graph/src/model/standard_files.hpp"

namespace bondsim {
namespace {

using graph::Node;

std::string text_under(Node map, std::string_view key) {
  const std::optional<Node> value = map.find(key);
  const std::string_view text = value ? value->text() : "";
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

/// The comment at the end of the line.
std::string remark_beside(Node node) {
  const std::string line = node.locate().source_line;
  const std::size_t mark = line.find(" # ");
  return mark == std::string::npos ? "" : line.substr(mark + 3);
}

LibraryComponent read_component(std::string_view part, Node key, Node map) {
  LibraryComponent component{std::string(key.text()), std::string(part), text_under(map, "description"), {}, {}};
  const Node ports = map.find("ports").value_or(key);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const std::string name(ports.value(i).text());
    const Node junction = map.find("elements").value_or(key).find(name).value_or(key);
    component.ports.push_back({name, junction.is_map() ? text_under(junction, "type") : std::string(junction.text()),
                               text_under(junction, "domain")});
  }
  const Node parameters = map.find("parameters").value_or(key);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    component.parameters.push_back({std::string(parameters.key(i).text()), std::string(parameters.value(i).text()),
                                    remark_beside(parameters.key(i))});
  }
  return component;
}

}  // namespace

std::vector<LibraryComponent> standard_library() {
  std::vector<LibraryComponent> all;
  for (const graph::StandardFile& file : graph::standard_files()) {
    const graph::Document document = graph::read_yaml({std::string(file.text), file.name});
    const std::optional<Node> components = document.root().find("components");
    for (std::size_t i = 0; components && i < components->size(); ++i)
      all.push_back(read_component(file.name, components->key(i), components->value(i)));
  }
  return all;
}

}  // namespace bondsim

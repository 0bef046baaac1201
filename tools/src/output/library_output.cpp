#include "tools/src/output/library_output.hpp"

#include "tools/src/output/aligned_text.hpp"
#include "tools/src/output/json_stream.hpp"

namespace bondsim::cli {
namespace {

constexpr ColumnStyle library_style{.indent = 2, .gap = 2};

template <typename Item>
std::string names_of(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) text.append(text.empty() ? "" : ", ").append(item.name);
  return text;
}

Json component_json(const LibraryComponent& component) {
  Json ports = Json::array();
  for (const auto& [name, junction, domain] : component.ports)
    ports.push_back({{"name", name}, {"junction", junction}, {"domain", domain}});
  Json parameters = Json::array();
  for (const auto& [name, value, description] : component.parameters)
    parameters.push_back({{"name", name}, {"default", value}, {"description", description}});
  return {{"name", component.name},
          {"part", component.part},
          {"description", component.description},
          {"ports", std::move(ports)},
          {"parameters", std::move(parameters)}};
}

}  // namespace

std::string library_overview(std::span<const LibraryComponent> components) {
  std::string text;
  for (auto next = components.begin(); next != components.end();) {
    const std::string& part = next->part;
    std::vector<TextRow> rows;
    for (; next != components.end() && next->part == part; ++next) {
      rows.push_back({next->name, "ports " + names_of(next->ports),
                      next->parameters.empty() ? "" : "parameters " + names_of(next->parameters)});
    }
    text += part + "\n" + aligned(rows, library_style) + "\n";
  }
  return text + "'bondsim library NAME' gives a component's law, and the defaults of its parameters.\n";
}

std::string component_details(const LibraryComponent& component) {
  std::vector<TextRow> ports;
  for (const auto& [name, junction, domain] : component.ports) ports.push_back({name, junction + "-junction", domain});
  std::vector<TextRow> parameters;
  for (const auto& [name, value, description] : component.parameters)
    parameters.push_back({name, value.empty() ? "required" : value, description});
  return component.name + ", from 'include: [" + component.part + "]'\n\n" + component.description + "\n\nports\n" +
         aligned(ports, library_style) +
         (parameters.empty() ? "" : "\nparameters\n" + aligned(parameters, library_style));
}

void write_library_json(Destination& destination, std::span<const LibraryComponent> components) {
  JsonStream json(destination);
  json.array("components", components, component_json);
  json.close();
}

}  // namespace bondsim::cli

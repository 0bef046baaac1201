#include "bondsim/library.hpp"

#include <algorithm>

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/destination.hpp"
#include "tools/src/output/json_output.hpp"

namespace bondsim::cli {
namespace {

using Components = std::vector<LibraryComponent>;
using Row = std::array<std::string, 3>;

/// The component of that name, or all of that part.
Components select(const std::string& name) {
  Components all = standard_library();
  core::NearestSpelling nearest(name);
  for (const LibraryComponent& each : all)
    nearest.among(std::array{each.name, each.part, each.part.substr(each.part.find('/') + 1)});
  std::erase_if(all, [&](const LibraryComponent& each) {
    return !name.empty() && each.name != name && each.part != name && each.part != "std/" + name;
  });
  if (!all.empty()) return all;
  throw Error(Finding{.code = Code::unknown_name,
                      .message = "the library has no component or part " + core::in_quotes(name) +
                                 nearest.hint("; 'bondsim library' lists them")});
}

std::string aligned(const std::vector<Row>& rows) {
  const auto width = [](const std::string& cell) { return core::blanks_as_wide_as(cell).size(); };
  std::array<std::size_t, 3> widths{};
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), width(row.at(i)));
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text.append("  ").append(row.at(i)).append(widths.at(i) - width(row.at(i)), ' ');
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

template <typename Items, typename Text>
std::string joined(const Items& items, const Text& text_of) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(text_of(item));
  return text;
}

std::string overview(const Components& components) {
  const auto name_of = [](const auto& item) { return item.name; };
  std::string text;
  for (auto next = components.begin(); next != components.end();) {
    const std::string& part = next->part;
    std::vector<Row> rows;
    for (; next != components.end() && next->part == part; ++next) {
      rows.push_back({next->name, "ports " + joined(next->ports, name_of),
                      next->parameters.empty() ? "" : "parameters " + joined(next->parameters, name_of)});
    }
    text += part + "\n" + aligned(rows) + "\n";
  }
  return text + "'bondsim library NAME' gives a component's law, and the defaults of its parameters.\n";
}

std::string details(const LibraryComponent& component) {
  std::vector<Row> ports;
  for (const auto& [name, junction, domain] : component.ports) ports.push_back({name, junction + "-junction", domain});
  std::vector<Row> parameters;
  for (const auto& [name, value, description] : component.parameters)
    parameters.push_back({name, value.empty() ? "required" : value, description});
  return component.name + ", from 'include: [" + component.part + "]'\n\n" + component.description + "\n\nports\n" +
         aligned(ports) + (parameters.empty() ? "" : "\nparameters\n" + aligned(parameters));
}

std::string member(std::string_view key, std::string_view text) { return json_string(key) + ": " + json_string(text); }

std::string component_json(const LibraryComponent& component) {
  const auto port = [](const LibraryComponent::Port& each) {
    return "{" + member("name", each.name) + ", " + member("junction", each.junction) + ", " +
           member("domain", each.domain) + "}";
  };
  const auto parameter = [](const LibraryComponent::Parameter& each) {
    return "{" + member("name", each.name) + ", " + member("default", each.value) + ", " +
           member("description", each.description) + "}";
  };
  return "\n  {" + member("name", component.name) + ", " + member("part", component.part) + ", " +
         member("description", component.description) + ",\n   \"ports\": [" + joined(component.ports, port) +
         "],\n   \"parameters\": [" + joined(component.parameters, parameter) + "]}";
}

ExitCode run_library(const Request& request, const std::string& name) {
  const Components components = select(name);
  Destination destination(request.output);
  if (request.json) {
    destination.write("{\"components\": [" + joined(components, component_json) + "]}\n");
  } else {
    destination.write(components.front().name == name ? details(components.front()) : overview(components));
  }
  destination.finish();
  return ExitCode::done;
}

}  // namespace

Run declare_library(Flags& flags, Request& request) {
  const auto name = std::make_shared<std::string>();
  flags.text("NAME", "[NAME]", "A component, or a part such as std/thermal", *name);
  add_output_flag(flags, request);
  return [&request, name] { return run_library(request, *name); };
}

}  // namespace bondsim::cli

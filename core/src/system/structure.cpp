#include "core/src/system/structure.hpp"

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::core {

Finding Structure::finding(Severity severity, Code code, std::span<const Owner> owners, std::string message) const {
  Finding result{.severity = severity, .code = code, .message = std::move(message)};
  for (const Owner owner : owners) result.elements.push_back(name(owner));
  if (!owners.empty()) result.location = locate(owners[0]);
  return result;
}

std::string Structure::quoted_names(std::span<const Owner> owners) const {
  std::vector<std::string> names;
  for (const Owner owner : owners) names.push_back(in_quotes(name(owner)));
  return listed(names);
}

}  // namespace bondsim::core

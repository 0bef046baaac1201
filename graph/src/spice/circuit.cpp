#include "graph/src/spice/circuit.hpp"

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/expression/scanner.hpp"

namespace bondsim::spice {

std::string Names::claim(std::string_view wanted) {
  std::string name;
  for (const char c : core::printable(wanted)) {
    const bool is_kept = static_cast<unsigned char>(c) >= 0x80 || core::is_name(std::string{'_', c});
    name += is_kept ? std::string(1, c) : c == '+' ? "_plus" : c == '-' ? "_minus" : "_";
  }
  if (!core::is_name(name)) name.insert(0, "n");
  if (!core::is_name(name)) name = "unnamed";
  if (is_among(name, "t pi e f q p and or not null Null NULL")) name += '_';
  const std::string stem = name;
  for (int& uses = uses_[stem]; ++uses > 1;) {
    name = stem + "_" + std::to_string(uses);
    if (uses_.emplace(name, 1).second) break;
  }
  return name;
}

void Circuit::add_in_series(PartId part, Part added) {
  added.place = parts[part].place;
  added.plus = parts[part].plus;
  added.minus = parts[part].plus = nodes.add({added.name + "_end", "", added.place});
  parts.add(std::move(added));
}

}  // namespace bondsim::spice

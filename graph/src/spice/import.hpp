#pragma once

#include <functional>

#include "bondsim/netlist.hpp"
#include "graph/src/document/source.hpp"

namespace bondsim::spice {

struct Translation {
  ImportedNetlist netlist;
  /// The place in the netlist that a line of the YAML was made from.
  std::function<Location(int line)> origin;
};

/// By its extension, in any letter case.
bool is_netlist(const std::filesystem::path& file);

Translation translate(const graph::Source& source);

}  // namespace bondsim::spice

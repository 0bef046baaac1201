#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bondsim/finding.hpp"

namespace bondsim {

/// A netlist, translated.
struct ImportedNetlist {
  std::string yaml;                          ///< A model file, which needs no other.
  std::vector<Finding> warnings;             ///< What the netlist holds that has no effect.
  std::vector<std::filesystem::path> files;  ///< The netlist, and those that it includes.
};

/// Writes a SPICE netlist as the bond graph that has the transient which ngspice gives it (docs/spice.md).
/// Throws Error, with file and line, for what is wrong or not supported. load_model() takes netlists too.
ImportedNetlist import_netlist(const std::filesystem::path& file);

}  // namespace bondsim

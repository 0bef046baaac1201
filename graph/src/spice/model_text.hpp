#pragma once

#include "graph/src/spice/layout.hpp"

namespace bondsim::spice {

/// A model file, and for each of its lines the place in the netlist that it came from.
struct ModelText {
  std::string yaml;
  std::vector<Place> origins;
};

ModelText write_model(const Circuit& circuit, const Layout& layout);

}  // namespace bondsim::spice

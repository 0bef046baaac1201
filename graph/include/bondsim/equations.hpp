#pragma once

#include <string>

#include "bondsim/system.hpp"

namespace bondsim {

/// How equations() writes.
enum class Notation {
  text,   ///< One equation a line, in the expression language of models; remarks start with '#'.
  latex,  ///< A whole document, which needs only amsmath.
};

/// The state equations, the energy H, the supplied power uᵀy and the dissipation Φ, in the model's own names and with
/// its parameters symbolic. A model with switches is shown in the mode that it starts in. See docs/drawings.md.
std::string equations(const System& system, Notation notation = Notation::text);

}  // namespace bondsim

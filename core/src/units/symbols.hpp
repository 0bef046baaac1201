#pragma once

#include <vector>

#include "core/src/units/units.hpp"

namespace bondsim::core {

/// The units in a word with no sign between them: one in "kPa", three in "mNms". Empty if it cannot be read.
std::vector<Unit> units_in(std::string_view word);

/// The unit that a word which cannot be read most likely meant; empty if none is near.
std::string nearest_unit(std::string_view word);

/// The end of the message for a word that cannot be read.
std::string advice_on_unit(std::string_view word);

}  // namespace bondsim::core

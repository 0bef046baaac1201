#pragma once

#include "core/src/system/structure.hpp"

namespace bondsim::solvers {

/// None if there is no variable of that name.
inline std::optional<core::Var> variable_named(const core::Structure& structure, std::string_view name) {
  try {
    return structure.variable(name);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace bondsim::solvers

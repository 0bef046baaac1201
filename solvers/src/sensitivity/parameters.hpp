#pragma once

#include <set>

#include "core/src/system/system_data.hpp"

namespace bondsim::solvers {

/// A parameter to differentiate by.
struct Parameter {
  std::string name;
  core::Var variable;
  double size;  ///< Its magnitude, or 1 if that is 0.
};

/// Throws Error for a name that is unknown or repeated, and for a parameter that the structure or the start time
/// depends on.
std::vector<Parameter> smooth_parameters(const System& system, const std::vector<std::string>& names);

/// The parameters that have been given a value, and so do not follow their definitions.
std::set<core::Var> set_parameters(const core::SystemData& system);

}  // namespace bondsim::solvers

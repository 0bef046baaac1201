#pragma once

#include "core/src/program/evaluator.hpp"
#include "core/src/system/system_data.hpp"

namespace bondsim::core {

/// The solver-failure that names where a variable that is not finite at `point` first went wrong.
Finding blame(const Structure& structure, const CompiledMode& mode, Var variable, const Point& point);

}  // namespace bondsim::core

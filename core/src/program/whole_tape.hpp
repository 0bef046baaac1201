#pragma once

#include "core/src/program/program.hpp"

namespace bondsim::core {

/// A prediction solves its block if each residual is within this many roundings of its terms.
constexpr double predicted_roundings = 4;

/// All that a small program does after its loads, if that needs no arrays and no search; or else null. The tape stops
/// at a prediction that does not solve its block. The room that it needs is appended to the program's workspace.
std::unique_ptr<const Tape> whole_tape(Program& program);

}  // namespace bondsim::core

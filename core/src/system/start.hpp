#pragma once

#include "core/src/system/settler.hpp"

namespace bondsim::core {

/// The consistent state at the model's start. Throws Error if there is none.
Start find_start(const SystemData& system);

/// From the initial values, puts diodes and friction in their first positions, and takes the first samples.
void open_run(Machine& machine, Settler& settler);

/// Moves the machine to a state in which nothing changes, with time standing still. Throws Error if it finds none.
void find_steady_state(Machine& machine, Settler& settler);

/// Where a dependent storage has come to outweigh one that it follows, lets the two change places. True if it did.
bool rechoose_coordinates(Machine& machine);

}  // namespace bondsim::core

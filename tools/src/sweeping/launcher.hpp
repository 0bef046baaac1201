#pragma once

#include <memory>

#include "tools/mpi/link.hpp"

namespace bondsim::cli {

/// The link to the other processes, if mpirun or srun started several; else null.
/// Throws ProgramError if there are several but they cannot be joined, as each would then do all the work.
std::unique_ptr<Link> join_ranks();

}  // namespace bondsim::cli

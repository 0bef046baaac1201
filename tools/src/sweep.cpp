#include "tools/src/commands.hpp"
#include "tools/src/failure.hpp"

namespace bondsim::cli {

Run declare_sweep(Flags& /*flags*/, Request& /*request*/) {
  return []() -> ExitCode { throw ProgramError::usage("'sweep' is not available in this version of bondsim"); };
}

}  // namespace bondsim::cli

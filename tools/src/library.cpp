#include "tools/src/commands.hpp"
#include "tools/src/failure.hpp"

namespace bondsim::cli {

Run declare_library(Flags& /*flags*/, Request& /*request*/) {
  return []() -> ExitCode { throw ProgramError::usage("'library' is not available in this version of bondsim"); };
}

}  // namespace bondsim::cli

#include "tools/src/commands.hpp"
#include "tools/src/failure.hpp"

namespace bondsim::cli {

Run declare_audit(Flags& /*flags*/, Request& /*request*/) {
  return []() -> ExitCode { throw ProgramError::usage("'audit' is not available in this version of bondsim"); };
}

}  // namespace bondsim::cli

#pragma once

#include "tools/src/exit_code.hpp"
#include "tools/src/request.hpp"

// The subcommands, each in the file of its name.
namespace bondsim::cli {

ExitCode run_check(const Request& request);
ExitCode run_simulate(const Request& request);

}  // namespace bondsim::cli

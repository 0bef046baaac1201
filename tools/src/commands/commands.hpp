#pragma once

#include <functional>

#include "tools/src/call/flags.hpp"
#include "tools/src/call/request.hpp"
#include "tools/src/process/exit_code.hpp"

// The subcommands, each in the file of its name. Each declares its flags, and gives what runs it once they are read.
namespace bondsim::cli {

using Run = std::function<ExitCode()>;

Run declare_check(Flags& flags, Request& request);
Run declare_simulate(Flags& flags, Request& request);
Run declare_equations(Flags& flags, Request& request);
Run declare_draw(Flags& flags, Request& request);
Run declare_import(Flags& flags, Request& request);
Run declare_library(Flags& flags, Request& request);
Run declare_audit(Flags& flags, Request& request);
Run declare_linearize(Flags& flags, Request& request);
Run declare_sweep(Flags& flags, Request& request);
Run declare_fit(Flags& flags, Request& request);

}  // namespace bondsim::cli

#include "tools/src/process/failure.hpp"

#include <algorithm>

#include "core/src/diagnostics/utf8.hpp"
#include "tools/src/process/log.hpp"

namespace bondsim::cli {

ExitCode log_failure(const Error& error) {
  log::findings(error.findings());
  const auto has = [&](Code code) { return std::ranges::count(error.findings(), code, &Finding::code) > 0; };
  if (has(Code::interrupted)) return ExitCode::interrupted;
  return has(Code::solver_failure) ? ExitCode::solver_failure : ExitCode::bad_input;
}

ExitCode log_failure(const ProgramError& error) {
  log::error("error [" + std::string(error.code()) + "]: " + core::printable(error.what()));
  return ExitCode::bad_input;
}

}  // namespace bondsim::cli

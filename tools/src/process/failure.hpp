#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "bondsim/finding.hpp"
#include "tools/src/process/exit_code.hpp"

namespace bondsim::cli {

/// A fault that lies outside the model, so that the library has no code for it.
class ProgramError : public std::runtime_error {
 public:
  static ProgramError usage(const std::string& message) { return {"usage", message}; }
  static ProgramError output(const std::string& message) { return {"output", message}; }
  static ProgramError internal(const std::string& message) { return {"internal", message}; }

  [[nodiscard]] std::string_view code() const { return code_; }

 private:
  ProgramError(std::string_view code, const std::string& message) : std::runtime_error(message), code_(code) {}

  std::string_view code_;
};

/// Each logs the error, and gives the exit code that goes with it.
ExitCode log_failure(const Error& error);
ExitCode log_failure(const ProgramError& error);

}  // namespace bondsim::cli

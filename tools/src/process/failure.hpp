#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bondsim/finding.hpp"
#include "tools/src/process/exit_code.hpp"

namespace bondsim::cli {

/// A fault that lies outside the model, so that the library has no code for it.
class ProgramError : public std::runtime_error {
 public:
  static ProgramError usage(const std::string& message) { return {"usage", message}; }
  static ProgramError output(const std::string& message) { return {"output", message}; }

  [[nodiscard]] std::string_view code() const { return code_; }

 private:
  ProgramError(std::string_view code, const std::string& message) : std::runtime_error(message), code_(code) {}

  std::string_view code_;
};

/// Why a command ends early, whatever was thrown.
struct Failure {
  std::vector<Finding> findings;
  std::string_view program_code{};  ///< That of a ProgramError, in place of its one finding's own.

  [[nodiscard]] ExitCode exit_code() const;
  void log() const;
};

/// That of the exception which is being handled.
Failure current_failure();

Finding out_of_memory();

}  // namespace bondsim::cli

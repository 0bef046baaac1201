#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bondsim::acceptance {

struct ProcessResult {
  int exit_status = 0;  ///< 128 plus the signal's number, if one ended the process.
  std::string output{};
  std::string log{};  ///< Standard error.
};

/// Runs a program in `folder`, with no shell. One that hangs is ended by SIGALRM after a minute.
ProcessResult run_process(std::vector<std::string> command, const std::filesystem::path& folder);

}  // namespace bondsim::acceptance

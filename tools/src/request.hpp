#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "bondsim/model.hpp"
#include "bondsim/simulation.hpp"
#include "tools/src/exit_code.hpp"
#include "tools/src/log.hpp"

namespace bondsim::cli {

/// What the command line asks for.
struct Request {
  ExitCode (*command)(const Request&) = nullptr;
  std::filesystem::path model;   ///< "-" is standard input.
  std::filesystem::path output;  ///< Empty for standard output.
  std::map<std::string, Value> parameters;
  Options options;
  std::vector<std::string> variables;
  bool json = false;
  bool brief = false;
  log::Verbosity verbosity = log::Verbosity::normal;
};

/// Reads and compiles the model, with the parameters that were set.
System load_system(const Request& request);

}  // namespace bondsim::cli

#pragma once

#include <span>
#include <string>

#include "tools/src/process/failure.hpp"

// Findings and failures in JSON; docs/commands.md lists the keys.
namespace bondsim::cli {

class JsonStream;

/// Adds the member `findings`.
void add_findings(JsonStream& json, std::span<const Finding> findings);
/// Adds the members `verdict` and `findings`.
void add_failure(JsonStream& json, const Failure& failure);

/// Writes the answer of a command that has no result to standard output.
void print_json(const Failure& failure);
/// That answer for a command that a signal has stopped.
std::string interruption_json();

}  // namespace bondsim::cli

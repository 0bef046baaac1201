#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bondsim/system.hpp"

// The values of command-line options. Each function throws ProgramError, naming the option, for a wrong one.
namespace bondsim::cli {

double read_number(std::string_view option, std::string_view text);
/// Seconds, or a number and a unit of time.
double read_time(std::string_view option, std::string_view text);
double read_duration(std::string_view option, std::string_view text);
double read_positive(std::string_view option, std::string_view text);
std::size_t read_points(std::string_view option, std::string_view text);
Method read_method(std::string_view option, std::string_view text);

/// NAME=VALUE.
std::pair<std::string, std::string> read_assignment(std::string_view option, std::string_view text);
/// A,B,C.
std::vector<std::string> read_names(std::string_view option, std::string_view text);

}  // namespace bondsim::cli

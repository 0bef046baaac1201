#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bondsim/system.hpp"

// The values of command-line options. Each function throws ProgramError, naming the option, for a wrong one.
namespace bondsim::cli {

/// The most rows of a simulation or a sweep.
constexpr std::uint64_t most_count = 1'000'000'000'000;

struct Bounds {
  std::uint64_t least;
  std::uint64_t most;
};

double read_number(std::string_view option, std::string_view text);
/// Seconds, or a number and a unit of time.
double read_time(std::string_view option, std::string_view text);
double read_duration(std::string_view option, std::string_view text);
double read_positive(std::string_view option, std::string_view text);
/// Digits, or a number such as 1e4.
std::uint64_t read_whole_number(std::string_view option, std::string_view text, Bounds bounds);
Method read_method(std::string_view option, std::string_view text);

/// NAME=VALUE.
std::pair<std::string, std::string> read_assignment(std::string_view option, std::string_view text);
/// A,B,C.
std::vector<std::string> read_names(std::string_view option, std::string_view text);

}  // namespace bondsim::cli

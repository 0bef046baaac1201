#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "bondsim/finding.hpp"

// Everything that goes to standard error.
namespace bondsim::cli::log {

enum class Verbosity : std::uint8_t { quiet, normal, verbose };

void set_verbosity(Verbosity verbosity);

/// Shown when verbose.
void detail(std::string_view text);
/// Shown unless quiet.
void note(std::string_view text);
void error(std::string_view text);
/// The first few, and a count of the rest. Warnings are left out when quiet.
void findings(std::span<const Finding> findings);

/// Whether there is a terminal for a status line, and the user wants one.
bool can_show_status();
/// Replaces the status line, which stays until the next log line. Empty text removes it.
void status(std::string_view text);

}  // namespace bondsim::cli::log

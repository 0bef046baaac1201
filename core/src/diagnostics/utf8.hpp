#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Showing UTF-8 text from an input, which may be malformed, on a terminal.
namespace bondsim::core {

/// The start of the character that holds the byte at `offset`, or the end of the text if that comes first.
std::size_t character_start(std::string_view text, std::size_t offset);

/// With '?' for each malformed byte and each control character but the tab, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// Spaces and tabs that take the same room on a terminal as printable(text).
std::string blanks_as_wide_as(std::string_view text);

}  // namespace bondsim::core

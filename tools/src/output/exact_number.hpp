#pragma once

#include <array>
#include <charconv>
#include <string>

namespace bondsim::cli {

/// Appends the shortest text that reads back as `value`, with no sign on a zero.
inline void append_exactly(std::string& text, double value) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value == 0 ? 0 : value).ptr);
}

}  // namespace bondsim::cli

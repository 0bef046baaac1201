#pragma once

#include <array>
#include <charconv>

namespace bondsim::core {

/// The value at this many significant decimal digits, from 1 to 30.
inline double rounded(double value, int digits) {
  std::array<char, 40> text{};
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

}  // namespace bondsim::core

#include "core/src/diagnostics/utf8.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace bondsim::core {
namespace {

struct Range {
  char32_t first;
  char32_t last;
};

// ASCII and Latin-1 controls, line separators, and the marks that reverse the direction of writing.
constexpr auto controls =
    std::to_array<Range>({{0, 0x08}, {0x0A, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}});
// wcwidth() follows the process's locale, which a library must not set. These are the common blocks.
constexpr auto zero_width =
    std::to_array<Range>({{0x300, 0x36F}, {0x200B, 0x200F}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}});
constexpr auto double_width = std::to_array<Range>(
    {{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF}, {0xFF00, 0xFF60}, {0x1F300, 0x3FFFD}});

template <std::size_t Size>
bool contains(const std::array<Range, Size>& ranges, char32_t code) {
  return std::ranges::any_of(ranges, [code](Range range) { return range.first <= code && code <= range.last; });
}

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

struct Character {
  char32_t code;
  std::size_t bytes;
};

/// A malformed byte reads as the control character 0.
Character first_character(std::string_view text) {
  constexpr Character malformed{0, 1};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return malformed;
  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!is_continuation(byte)) return malformed;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least_code[bytes] || code > 0x10FFFF || is_surrogate ? malformed : Character{code, bytes};
}

}  // namespace

std::size_t character_start(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return text.size();
  for (int back = 0; back < 3 && offset > 0 && is_continuation(text[offset]); ++back) --offset;
  return offset;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    result += contains(controls, code) ? "?" : text.substr(0, bytes);
    text.remove_prefix(bytes);
  }
  return result;
}

std::string blanks_as_wide_as(std::string_view text) {
  std::string blanks;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (!contains(zero_width, code)) blanks.append(contains(double_width, code) ? 2 : 1, code == '\t' ? '\t' : ' ');
    text.remove_prefix(bytes);
  }
  return blanks;
}

}  // namespace bondsim::core

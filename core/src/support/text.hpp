#pragma once

#include <optional>
#include <string>
#include <string_view>

// Characters and numbers in text. Unlike <cctype> and the streams, nothing here follows the process's locale.
namespace bondsim::core {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
/// The line feed is none. 0x1A is the mark with which DOS ends a file.
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || (c >= '\v' && c <= '\r') || c == '\x1a'; }

/// Without the blanks and no-break spaces around it.
std::string_view trimmed(std::string_view text);

/// None for any text but one finite number.
std::optional<double> plain_number(std::string_view text);

/// The shortest text that reads back as `value`, with no sign on a zero.
std::string exact_text(double value);
/// The same, added to `text`.
void append_exactly(std::string& text, double value);

}  // namespace bondsim::core

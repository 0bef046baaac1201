#include "core/src/data/heading.hpp"

#include "core/src/data/csv_scanner.hpp"

namespace bondsim::core {

std::string_view without_brackets(std::string_view text) {
  const bool is_bracketed =
      (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
  return is_bracketed ? trimmed(text.substr(1, text.size() - 2)) : text;
}

Heading split_heading(std::string_view text) {
  if (!text.ends_with(']') && !text.ends_with(')')) return {text};
  const char close = text.back();
  const char open = close == ']' ? '[' : '(';
  std::size_t start = text.size() - 1;
  for (int depth = 1; depth > 0 && start > 0;) {
    --start;
    if (text[start] == close) ++depth;
    if (text[start] == open) --depth;
  }
  const Heading parts{trimmed(text.substr(0, start)), without_brackets(text.substr(start))};
  if (parts.name.empty()) return {text};
  if (parts.name.size() < start) return parts;
  // With no blank before it, a bracket may also hold an index or an argument.
  const bool is_index = parts.unit.find_first_not_of("0123456789, ") == std::string_view::npos;
  const bool is_call = open == '(' && ((start == 1 && parts.name != "t") || parts.name.ends_with("/d"));
  return is_index || is_call ? Heading{text} : parts;
}

}  // namespace bondsim::core

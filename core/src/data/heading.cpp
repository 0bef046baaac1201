#include "core/src/data/heading.hpp"

#include <algorithm>
#include <optional>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/text.hpp"
#include "core/src/units/symbols.hpp"

namespace bondsim::core {
namespace {

bool is_derivative(std::string_view above, std::string_view rest) {
  const std::string_view below = trimmed(rest.substr(0, rest.find('/')));
  return above.starts_with('d') && below.size() == 2 && below[0] == 'd' && (above.size() == 2 || below == "dt");
}

/// Whether the divisor may be a quantity that changes the numbers if taken for a unit, or the unit may start earlier.
bool is_doubtful(std::string_view name, std::string_view unit) {
  const bool is_symbol = is_ascii_letter(unit[0]) && unit.find_first_not_of("0123456789", 1) == std::string_view::npos;
  if (is_symbol && parse_unit(unit).scale != 1) return true;
  const std::size_t gap = name.find_last_of(" _");
  if (gap == std::string_view::npos) return false;
  const std::string_view word = name.substr(gap + 1);
  return (word.size() > 1 || (word == "m" && unit.starts_with('s'))) && is_unit(word);
}

/// As ISO 80000 has it, "F/kN" and "v/(m/s)"; or "force in kN".
std::optional<Heading> split_bare(std::string_view text) {
  if (const std::size_t word = text.rfind(" in "); word != std::string_view::npos && is_unit(text.substr(word + 4))) {
    return Heading{trimmed(text.substr(0, word)), trimmed(text.substr(word + 4)), true};
  }
  constexpr std::size_t longest_unit = 100;
  for (std::size_t slash = text.find('/', text.size() > longest_unit ? text.size() - longest_unit : 1);
       slash != std::string_view::npos; slash = text.find('/', slash + 1)) {
    const std::string_view name = trimmed(text.substr(0, slash));
    const std::string_view rest = trimmed(text.substr(slash + 1));
    const std::string_view unit = without_brackets(rest);
    if (is_derivative(name, rest) || !is_unit(unit)) continue;
    return Heading{name, unit, true, unit == rest && is_doubtful(name, unit)};
  }
  return std::nullopt;
}

/// For a heading with no unit that can be read.
std::string_view unknown_unit_in(std::string_view text) {
  if (const std::size_t word = text.rfind(" in "); word != std::string_view::npos) {
    const std::string_view last = trimmed(text.substr(word + 4));
    if (!nearest_unit(last).empty()) return last;
  }
  const std::size_t slash = text.rfind('/');
  if (slash == std::string_view::npos) return {};
  const std::string_view above = trimmed(text.substr(0, slash));
  const std::string_view below = trimmed(text.substr(slash + 1));
  if (above.empty() || below.empty() || is_digit(below[0]) || is_derivative(above, below)) return {};
  // As in p/p0 and T/Tmax.
  const bool is_ratio = above[0] == below[0] && (is_digit(below.back()) || nearest_unit(below).empty());
  return is_ratio ? std::string_view() : below;
}

}  // namespace

std::string_view without_brackets(std::string_view text) {
  const bool is_bracketed =
      (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
  return is_bracketed ? trimmed(text.substr(1, text.size() - 2)) : text;
}

Heading split_heading(std::string_view text) {
  if (const std::optional<Heading> bare = split_bare(text)) return *bare;
  if (!text.ends_with(']') && !text.ends_with(')')) return {.name = text, .unknown_unit = unknown_unit_in(text)};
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

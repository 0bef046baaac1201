#include "core/src/diagnostics/wording.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/src/diagnostics/utf8.hpp"

namespace bondsim::core {
namespace {

constexpr std::size_t longest_quotation = 80;
constexpr std::size_t longest_compared_word = 128;

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// A third of the letters may be wrong. A single letter is near only to itself in the other case.
std::size_t edits_allowed(std::size_t length) { return length < 2 ? 0 : std::clamp<std::size_t>(length / 3, 1, 3); }

/// The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, whatever their case.
/// Any result over `most` only means "too many", so just the band that wide around the diagonal is filled.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
  const std::size_t too_many = most + 1;
  const std::size_t longer = std::max(a.size(), b.size());
  if (longer > longest_compared_word || longer - std::min(a.size(), b.size()) > most) return too_many;

  std::array<std::array<std::size_t, longest_compared_word + 2>, 3> rows;
  for (std::size_t j = 0; j <= std::min(b.size(), too_many); ++j) rows[0][j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    const auto& two_above = rows[(i + 1) % 3];
    const std::size_t first = i > most ? i - most : 1;
    const std::size_t last = std::min(b.size(), i + most);
    row[first - 1] = std::min(i, too_many);
    row[last + 1] = too_many;
    std::size_t least = row[first - 1];
    const char letter = to_lower(a[i - 1]);
    for (std::size_t j = first; j <= last; ++j) {
      const char other = to_lower(b[j - 1]);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter == other ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && letter == to_lower(b[j - 2]) && other == to_lower(a[i - 2]);
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
      least = std::min(least, row[j]);
    }
    if (least > most) return too_many;
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

std::string number_text(double value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  const double unsigned_zero = value == 0 ? 0 : value;
  return {text.data(), std::to_chars(text.begin(), text.end(), unsigned_zero, std::chars_format::general, 6).ptr};
}

std::string in_quotes(std::string_view text) {
  const bool is_long = text.size() > longest_quotation;
  std::string result = "'";
  result += printable(is_long ? text.substr(0, character_start(text, longest_quotation)) : text);
  result += is_long ? "...'" : "'";
  return result;
}

std::string listed(std::span<const std::string> items, std::string_view conjunction, std::size_t most) {
  const std::size_t shown = std::min(items.size(), std::max<std::size_t>(most, 1));
  const std::string last_separator = std::string(" ").append(conjunction).append(" ");
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? last_separator : ", ";
    text += items[i];
  }
  if (shown < items.size()) text += last_separator + std::to_string(items.size() - shown) + " more";
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

NearestSpelling::NearestSpelling(std::string_view typed) : typed_(typed), distance_(edits_allowed(typed.size()) + 1) {}

void NearestSpelling::consider(std::string_view known) {
  if (distance_ == 0 || known.empty() || known == typed_) return;
  const std::size_t distance = edit_distance(typed_, known, distance_ - 1);
  if (distance >= distance_) return;
  distance_ = distance;
  best_ = known;
}

std::string NearestSpelling::hint(std::string_view otherwise) const {
  return best_.empty() ? std::string(otherwise) : "; did you mean " + core::in_quotes(best_) + "?";
}

}  // namespace bondsim::core

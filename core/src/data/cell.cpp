#include "core/src/data/cell.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "core/src/data/csv_scanner.hpp"
#include "core/src/diagnostics/wording.hpp"

namespace bondsim::core {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view typeset_minus = "\xE2\x88\x92";

bool means_no_value(std::string_view text) {
  constexpr std::array<std::string_view, 7> words{"", "-", "na", "n/a", "#n/a", "null", "none"};
  return std::ranges::find(words, lower_case(text)) != words.end();
}

/// One to three digits that do not start with 0, a mark, and three digits.
bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t mark = number.find_first_not_of(digits);
  return mark >= 1 && mark <= 3 && number[0] != '0' && number[mark] == '.' && number.size() == mark + 4 &&
         number.find_last_not_of(digits) == mark;
}

bool is_grouped(std::string_view text) {
  const std::size_t mark = text.find_first_of(".,' ");
  if (mark == std::string_view::npos || text.find_first_not_of("0123456789.,' -") != std::string_view::npos) {
    return false;
  }
  std::string first_groups(text.substr(0, std::min(text.size(), text.find_first_not_of(digits, mark + 1))));
  first_groups[mark] = '.';
  return may_group_thousands(first_groups);
}

/// As from_chars reads it: with a decimal point, a plain minus, no plus, and Fortran's 1.5D3 as 1.5e3.
std::string normalised(std::string_view text) {
  std::string number(text.substr(text.starts_with('+') ? 1 : 0));
  if (number.starts_with(typeset_minus)) number.replace(0, typeset_minus.size(), 1, '-');
  for (char& c : number) {
    if (c == ',') c = '.';
    if (c == 'D' || c == 'd') c = 'e';
  }
  return number;
}

}  // namespace

Cell read_cell(std::string_view text) {
  if (text.size() >= longest_csv_cell) return {.kind = Cell::Kind::text};
  const std::string number = normalised(text);
  const char* const last = number.data() + number.size();
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), last, value);
  if (error == std::errc::invalid_argument || end != last || text.ends_with(',')) {
    if (means_no_value(text)) return {};
    return {.kind = is_grouped(text) ? Cell::Kind::grouped : Cell::Kind::text};
  }
  if (std::isnan(value)) return {};
  const bool overflows = error == std::errc::result_out_of_range && lower_case(number).find("e-") == std::string::npos;
  if (std::isinf(value) || overflows) return {.kind = Cell::Kind::infinite};
  const std::size_t mark = text.find_first_of(".,");
  return {.kind = may_group_thousands(number) ? Cell::Kind::doubtful : Cell::Kind::number,
          .value = value,
          .mark = mark == std::string_view::npos ? '\0' : text[mark]};
}

}  // namespace bondsim::core

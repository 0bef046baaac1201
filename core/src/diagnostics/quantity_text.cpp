#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::core {
namespace {

std::string four_digits(double value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value == 0 ? 0 : value, std::chars_format::general, 4).ptr};
}

/// The powers of 1000 that people put before the unit's first symbol. Nobody writes ks, kK or mm³ for 10⁻³ m³.
std::pair<int, int> prefixes_of(std::string_view unit) {
  const std::string_view symbol = unit.substr(0, std::min(unit.find('/'), unit.find("·")));
  constexpr auto any =
      std::to_array<std::string_view>({"J", "W", "V", "A", "N", "Pa", "Ω", "S", "F", "H", "C", "Wb", "Hz", "mol"});
  if (std::find(any.begin(), any.end(), symbol) != any.end()) return {-5, 4};
  return symbol == "s" || symbol == "m" ? std::pair{-5, 0} : std::pair{0, 0};
}

}  // namespace

std::string quantity_text(double value, std::string_view unit) {
  if (unit.empty()) return four_digits(value);
  constexpr std::array<std::string_view, 10> prefixes{"f", "p", "n", "µ", "m", "", "k", "M", "G", "T"};
  const auto [lowest, highest] = prefixes_of(unit);
  // 999.96 is written 1 k.
  const double thousands = std::floor(std::log10(std::abs(value) * 1.00005) / 3);
  const int power = thousands >= lowest && thousands <= highest ? static_cast<int>(thousands) : 0;
  const int place = power + 5;
  return four_digits(value / std::pow(1000, power))
      .append(" ")
      .append(prefixes.at(static_cast<std::size_t>(place)))
      .append(unit);
}

}  // namespace bondsim::core

#include "core/src/units/dimension.hpp"

#include <cmath>
#include <span>
#include <string_view>

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::core {
namespace {

using namespace si;

struct Named {
  Dimension dimension;
  std::string_view text;
};

constexpr auto angular = std::to_array<Named>({
    {one, "rad"},
    {hertz, "rad/s"},
    {hertz / second, "rad/s²"},
    {joule, "N·m"},
    {joule * second, "N·m·s"},
    {one / joule, "rad/(N·m)"},
});

constexpr auto familiar = std::to_array<Named>({
    {one, ""},
    {newton, "N"},
    {pascal, "Pa"},
    {joule, "J"},
    {watt, "W"},
    {coulomb, "C"},
    {volt, "V"},
    {ohm, "Ω"},
    {one / ohm, "S"},
    {coulomb / volt, "F"},
    {weber, "Wb"},
    {weber / ampere, "H"},
    {weber / area, "T"},
    {one / (weber / ampere), "1/H"},
    {volt / coulomb, "1/F"},
    {newton / metre, "N/m"},
    {metre / newton, "m/N"},
    {newton / speed, "N·s/m"},
    {speed / newton, "m/(N·s)"},
    {newton * second, "N·s"},
    {newton / ampere, "N/A"},
    {joule * second, "J·s"},
    {one / joule, "1/J"},
    {pascal * second, "Pa·s"},
    {pascal * second / volume, "Pa·s/m³"},
    {pascal / volume, "Pa/m³"},
    {volume / pascal, "m³/Pa"},
    {volume / pascal / second, "m³/(Pa·s)"},
    {joule / kelvin, "J/K"},
    {kelvin / joule, "K/J"},
    {watt / kelvin, "W/K"},
    {kelvin / watt, "K/W"},
    {watt / area, "W/m²"},
    {watt / metre / kelvin, "W/(m·K)"},
    {watt / area / kelvin, "W/(m²·K)"},
    {joule / kilogram / kelvin, "J/(kg·K)"},
    {joule / mole, "J/mol"},
    {joule / mole / kelvin, "J/(mol·K)"},
});

/// The factors whose exponents have this sign, and how many there are.
std::pair<std::string, int> factors(const Dimension& dimension, int sign) {
  constexpr std::array<std::string_view, 6> symbols{"kg", "m", "s", "A", "K", "mol"};
  std::string text;
  int count = 0;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const double exponent = static_cast<double>(sign * dimension.twelfths.at(i)) / Dimension::whole;
    if (exponent <= 0) continue;
    text.append(count++ > 0 ? "·" : "").append(symbols.at(i));
    if (exponent != 1) text += exponent == 2 ? "²" : exponent == 3 ? "³" : "^" + number_text(exponent);
  }
  return {text, count};
}

}  // namespace

std::optional<Dimension> power(Dimension base, double exponent) {
  constexpr double largest = 100 * Dimension::whole;
  for (std::int16_t& each : base.twelfths) {
    const double raised = each == 0 ? 0 : each * exponent;
    if (!(std::abs(raised) <= largest && std::abs(raised - std::round(raised)) < 1e-9)) return std::nullopt;
    each = static_cast<std::int16_t>(std::round(raised));
  }
  return base;
}

std::string unit_text(const Dimension& dimension, bool is_angular) {
  for (const std::span<const Named> names :
       {std::span<const Named>(angular).first(is_angular ? angular.size() : 0), std::span<const Named>(familiar)}) {
    for (const Named& named : names) {
      if (named.dimension == dimension) return std::string(named.text);
    }
  }
  const auto [above, count_above] = factors(dimension, 1);
  const auto [below, count_below] = factors(dimension, -1);
  if (count_below == 0) return above;
  return (count_above == 0 ? "1" : above) + "/" + (count_below > 1 ? "(" + below + ")" : below);
}

}  // namespace bondsim::core

#include "core/src/units/symbols.hpp"

#include <algorithm>
#include <numbers>

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::core {
namespace {

using namespace si;
using std::numbers::pi;

enum class Prefixes : std::uint8_t { taken, refused };

struct Symbol {
  std::string_view spellings;  ///< With spaces between.
  Unit unit;
  Prefixes prefixes = Prefixes::taken;
};

constexpr double pound = 0.45359237;
constexpr double gravity = 9.80665;
constexpr double inch = 0.0254;
constexpr double gallon = 231 * inch * inch * inch;
constexpr Prefixes bare = Prefixes::refused;

// clang-format off
constexpr auto symbols = std::to_array<Symbol>({
    {"m", {1, metre}},
    {"in inch", {inch, metre}, bare},
    {"ft", {12 * inch, metre}, bare},
    {"mi", {63360 * inch, metre}, bare},
    {"g", {1e-3, kilogram}},
    {"t tonne", {1e3, kilogram}, bare},
    {"lb lbm", {pound, kilogram}, bare},
    {"oz", {pound / 16, kilogram}, bare},
    {"s sec", {1, second}},
    {"second seconds Seconds secs", {1, second}, bare},
    {"min minute minutes Minutes", {60, second}, bare},
    {"h hr hour hours Hours", {3600, second}, bare},
    {"d day days", {86400, second}, bare},
    {"A", {1, ampere}},
    {"K \u212a °K degK", {1, kelvin}},
    {"degC °C ºC ℃", {1, kelvin, false, 273.15}, bare},
    {"degF °F ºF ℉", {5.0 / 9, kelvin, false, 459.67 * 5 / 9}, bare},
    {"mol", {1, mole}},
    {"rad", {1, one, true}},
    {"deg ° º", {pi / 180, one, true}, bare},
    {"rev r", {2 * pi, one, true}, bare},
    {"rpm RPM", {pi / 30, hertz, true}},
    {"rps", {2 * pi, hertz, true}, bare},
    {"%", {1e-2, one}, bare},
    {"ppm", {1e-6, one}, bare},
    {"Hz", {1, hertz}},
    {"kph", {1 / 3.6, speed}, bare},
    {"mph", {63360 * inch / 3600, speed}, bare},
    {"L l", {1e-3, volume}},
    {"cc", {1e-6, volume}, bare},
    {"gal", {gallon, volume}, bare},
    {"gpm", {gallon / 60, volume / second}, bare},
    {"lpm LPM", {1e-3 / 60, volume / second}, bare},
    {"N", {1, newton}},
    {"kgf", {gravity, newton}, bare},
    {"lbf", {pound * gravity, newton}, bare},
    {"ozf", {pound * gravity / 16, newton}, bare},
    {"Pa", {1, pascal}},
    {"bar Bar", {1e5, pascal}},
    {"atm", {101325, pascal}, bare},
    {"psi PSI", {pound * gravity / inch / inch, pascal}, bare},
    {"mmHg", {133.322387415, pascal}, bare},
    {"cP", {1e-3, pascal * second}, bare},
    {"cSt", {1e-6, area / second}, bare},
    {"J", {1, joule}},
    {"cal", {4.184, joule}},
    {"eV", {1.602176634e-19, joule}},
    {"BTU Btu", {1055.05585262, joule}, bare},
    {"W VA", {1, watt}},
    {"hp", {550 * 12 * inch * pound * gravity, watt}, bare},
    {"PS", {75 * gravity, watt}, bare},
    {"C", {1, coulomb}},
    {"V", {1, volt}},
    {"ohm Ohm ohms Ohms \u03a9 \u2126", {1, ohm}},
    {"megohm Megohm", {1e6, ohm}, bare},
    {"S", {1, one / ohm}},
    {"F", {1, coulomb / volt}},
    {"H", {1, weber / ampere}},
    {"Wb", {1, weber}},
    {"T", {1, weber / area}},
});

constexpr auto prefixes = std::to_array<std::pair<std::string_view, double>>({
    {"f", 1e-15}, {"p", 1e-12}, {"n", 1e-9}, {"u", 1e-6}, {"\u00b5", 1e-6}, {"\u03bc", 1e-6}, {"m", 1e-3}, {"c", 1e-2},
    {"d", 1e-1}, {"da", 1e1}, {"h", 1e2}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12},
});
// clang-format on

/// What may follow another unit with no sign between, longest first. "ms" is not among them: Nms is N·m·s.
constexpr auto followers = std::to_array<std::string_view>({"mm", "cm", "m", "s", "K", "h", "°C"});

template <typename Visit>
void for_each_spelling(const Visit& visit) {
  for (const Symbol& symbol : symbols) {
    for (std::string_view rest = symbol.spellings; !rest.empty();) {
      const std::string_view spelling = rest.substr(0, rest.find(' '));
      visit(spelling, symbol);
      rest.remove_prefix(std::min(rest.size(), spelling.size() + 1));
    }
  }
}

std::optional<Unit> single_unit(std::string_view word) {
  std::optional<Unit> plain;
  std::optional<Unit> prefixed;
  for_each_spelling([&](std::string_view spelling, const Symbol& symbol) {
    if (word == spelling) plain = symbol.unit;
    if (symbol.prefixes == Prefixes::refused || !word.ends_with(spelling)) return;
    for (const auto& [prefix, factor] : prefixes) {
      if (word.substr(0, word.size() - spelling.size()) != prefix) continue;
      prefixed = symbol.unit;
      prefixed->scale *= factor;
    }
  });
  // Tm is a loudspeaker's tesla metre.
  return plain || word == "Tm" ? plain : prefixed;
}

std::vector<std::string> common_spellings() {
  std::vector<std::string> known{"Nm", "Ah", "kWh"};
  for_each_spelling([&](std::string_view spelling, const Symbol& /*unused*/) { known.emplace_back(spelling); });
  for_each_spelling([&](std::string_view spelling, const Symbol& symbol) {
    if (symbol.prefixes == Prefixes::refused) return;
    for (const std::string_view prefix : {"k", "m", "u", "n", "p", "M"})
      known.push_back(std::string(prefix).append(spelling));
  });
  return known;
}

}  // namespace

std::vector<Unit> units_in(std::string_view word) {
  constexpr std::size_t most_followers = 2;
  std::vector<Unit> units;
  for (std::string_view head = word; units.size() <= most_followers;) {
    // Km is a mistyped km, and not K·m.
    if (const std::optional<Unit> first = single_unit(head); first && (units.empty() || head != "K")) {
      units.insert(units.begin(), *first);
      return units;
    }
    const auto* last =
        std::find_if(followers.begin(), followers.end(), [&](std::string_view each) { return head.ends_with(each); });
    if (last == followers.end()) break;
    units.insert(units.begin(), single_unit(*last).value_or(Unit{}));
    head.remove_suffix(last->size());
  }
  return {};
}

std::string nearest_unit(std::string_view word) {
  static const std::vector<std::string> known = common_spellings();
  // Most slips are of letter case, and the first letter tells milli from mega.
  const std::string typed = lower_case(word);
  for (const bool keeps_first : {true, false}) {
    for (const std::string& each : known) {
      if (lower_case(each) == typed && (!keeps_first || each[0] == word[0])) return each;
    }
  }
  return NearestSpelling(word).among(known).best();
}

std::string advice_on_unit(std::string_view word) {
  for (const auto& [prefix, factor] : prefixes) {
    if (word == prefix) return "; a prefix needs its unit, as in '4.7 kohm', and a product needs '*'";
  }
  const std::string nearest = nearest_unit(word);
  return nearest.empty() ? "; a product needs '*', and units are written as in 240 N*s/m"
                         : "; did you mean " + in_quotes(nearest) + "?";
}

}  // namespace bondsim::core

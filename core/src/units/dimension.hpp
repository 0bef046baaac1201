#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace bondsim::core {

/// Powers of kg, m, s, A, K and mol. An angle has none.
struct Dimension {
  /// Exponents are kept in twelfths, so that square, cube and fourth roots are exact.
  static constexpr int whole = 12;
  std::array<std::int16_t, 6> twelfths{};

  bool operator==(const Dimension&) const = default;

  friend constexpr Dimension operator*(Dimension a, const Dimension& b) {
    for (std::size_t i = 0; i < a.twelfths.size(); ++i)
      a.twelfths.at(i) = static_cast<std::int16_t>(a.twelfths.at(i) + b.twelfths.at(i));
    return a;
  }

  friend constexpr Dimension operator/(const Dimension& a, Dimension b) {
    for (std::int16_t& exponent : b.twelfths) exponent = static_cast<std::int16_t>(-exponent);
    return a * b;
  }
};

/// None where an exponent would be huge, or no multiple of a twelfth.
std::optional<Dimension> power(Dimension base, double exponent);

/// The SI unit as people write it, such as "N·s/m"; empty for a pure number. With `is_angular`, J is N·m, and 1/s is
/// rad/s.
std::string unit_text(const Dimension& dimension, bool is_angular = false);

namespace si {

constexpr Dimension one{};
constexpr Dimension kilogram{{Dimension::whole, 0, 0, 0, 0, 0}};
constexpr Dimension metre{{0, Dimension::whole, 0, 0, 0, 0}};
constexpr Dimension second{{0, 0, Dimension::whole, 0, 0, 0}};
constexpr Dimension ampere{{0, 0, 0, Dimension::whole, 0, 0}};
constexpr Dimension kelvin{{0, 0, 0, 0, Dimension::whole, 0}};
constexpr Dimension mole{{0, 0, 0, 0, 0, Dimension::whole}};

constexpr Dimension hertz = one / second;
constexpr Dimension speed = metre / second;
constexpr Dimension area = metre * metre;
constexpr Dimension volume = area * metre;
constexpr Dimension newton = kilogram * speed / second;
constexpr Dimension pascal = newton / area;
constexpr Dimension joule = newton * metre;
constexpr Dimension watt = joule / second;
constexpr Dimension coulomb = ampere * second;
constexpr Dimension volt = watt / ampere;
constexpr Dimension ohm = volt / ampere;
constexpr Dimension weber = volt * second;

}  // namespace si
}  // namespace bondsim::core

#pragma once

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "tests/oracle/linear_graph.hpp"

namespace bondsim::oracle {

/// Floating point with 34 digits.
#ifdef __SIZEOF_FLOAT128__
using Wide = __float128;
#else
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 106, "the oracle needs quadruple precision");
#endif

inline Wide magnitude(Wide x) { return x < 0 ? -x : x; }

/// A rational number, held twice: rounded to a Wide, and exactly modulo a large prime. The residue says whether it
/// is zero (wrongly once in 10^18), so ranks need no threshold, and what cancels leaves no rounding behind.
class Number {
 public:
  Number() = default;
  explicit Number(std::int64_t integer)
      : value_(static_cast<Wide>(integer)), residue_((integer % prime + prime) % prime) {}
  explicit Number(const Constant& constant)
      : Number(Number(constant.numerator) * Number(constant.denominator).inverse() * power_of_ten(constant.decade)) {}

  static Number power_of_ten(int exponent) {
    Number power(1);
    for (int i = 0; i < std::abs(exponent); ++i) power = power * Number(10);
    return exponent < 0 ? power.inverse() : power;
  }

  [[nodiscard]] bool is_zero() const { return residue_ == 0; }
  [[nodiscard]] Wide value() const { return value_; }

  [[nodiscard]] Number inverse() const {
    if (value_ == 0) throw std::domain_error("the oracle divided by zero, or by a number that lost all its digits");
    // Fermat: x^(p − 2) = 1 / x modulo p.
    std::int64_t result = 1;
    std::int64_t square = residue_;
    for (std::int64_t exponent = prime - 2; exponent > 0; exponent /= 2) {
      if (exponent % 2 == 1) result = multiply(result, square);
      square = multiply(square, square);
    }
    return {1 / value_, result};
  }

  Number operator-() const { return {-value_, (prime - residue_) % prime}; }
  Number operator+(const Number& other) const { return {value_ + other.value_, (residue_ + other.residue_) % prime}; }
  Number operator-(const Number& other) const { return *this + -other; }
  Number operator*(const Number& other) const { return {value_ * other.value_, multiply(residue_, other.residue_)}; }

 private:
  static constexpr std::int64_t prime = (std::int64_t{1} << 62) - 57;

  Number(Wide value, std::int64_t residue) : value_(residue == 0 ? 0 : value), residue_(residue) {}

  static std::int64_t multiply(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<__int128_t>(a) * b % prime);
  }

  Wide value_ = 0;
  std::int64_t residue_ = 0;
};

}  // namespace bondsim::oracle

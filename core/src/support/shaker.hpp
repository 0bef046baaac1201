#pragma once

#include <cmath>

#include "core/src/support/numbers.hpp"

namespace bondsim::core {

/// Shows what rounding does to a formula, which its result does not: near q = 0, (1 + q)^1.4 − 1 is off by 1e-16
/// however small it is. The formula is computed again, with each intermediate result put off by about a thousand
/// roundings.
class Shaker {
 public:
  /// One run may hide the rounding, as its errors can cancel.
  static constexpr int runs = 2;

  double operator()(double value) { return value * (1 + gain * epsilon * scatter(count_++)); }
  /// What to add to a result that is known to be off by up to `rounding`.
  double offset(double rounding) { return gain * rounding / margin * scatter(count_++); }

  /// How far rounding may have moved a result that the shaking has changed so; 0 if that is unknown.
  static double rounding(double plain, double shaken) {
    const double change = std::abs(shaken - plain);
    return change < infinity ? margin * change / gain : 0;
  }

 private:
  static constexpr double gain = 1e3;
  static constexpr double margin = 8;
  std::uint64_t count_ = 0;
};

}  // namespace bondsim::core

#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/src/support/numbers.hpp"

namespace bondsim::core {

/// Encloses what an expression evaluates to in floating point. Rounding is monotonic, so bounds computed with the
/// expression's own roundings hold; they need widening before they can bound the real-valued function.
struct Interval {
  double low = -infinity;
  double high = infinity;

  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
  [[nodiscard]] bool is_point() const { return low == high; }
};

/// The smallest interval around the values: everything, if one is NaN.
inline Interval hull(std::initializer_list<double> values) {
  if (std::any_of(values.begin(), values.end(), [](double value) { return std::isnan(value); })) return {};
  return {std::min(values), std::max(values)};
}

}  // namespace bondsim::core

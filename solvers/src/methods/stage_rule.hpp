#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace bondsim::solvers {

/// The quadrature rule on the s stages of a collocation method, which is exact up to degree 2s − 2.
struct StageRule {
  /// The mean over the step, then the four highest Legendre coefficients of the interpolant, from the top down.
  static constexpr std::size_t sum_count = 5;

  std::vector<double> nodes;                           ///< Shares of the step: 0, then the stages. The last is 1.
  std::vector<std::array<double, sum_count>> weights;  ///< Those of each node in each sum.

  [[nodiscard]] double clock(std::size_t node, double from, double to) const {
    return node + 1 == nodes.size() ? to : from + nodes[node] * (to - from);
  }

  /// Estimates the error of the mean, by extending the decay of the coefficients to the degree that the rule misses.
  [[nodiscard]] double error(const std::array<double, sum_count>& sums) const {
    // At a kink, two degrees only halve the coefficients, and that must count as no decay.
    constexpr double decay_safety = 2;
    double tail = std::abs(sums[1]) + std::abs(sums[2]);
    const double before = std::abs(sums[3]) + std::abs(sums[4]);
    const double decay = decay_safety * tail < before ? decay_safety * tail / before : 1;
    for (std::size_t degree = 2; degree < nodes.size(); degree += 2) tail *= decay;
    return tail;
  }
};

}  // namespace bondsim::solvers

#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace bondsim::core {

/// The Clenshaw–Curtis rule on [0, 1] with `Panels` + 1 nodes, and the rule on every second node. It samples both
/// ends, so a kink cannot hide between the last node and the end, as it can from a Gauss rule.
template <std::size_t Panels>
struct ClenshawCurtis {
  static constexpr std::size_t size = Panels + 1;

  std::array<double, size> nodes{};
  std::array<double, size> weights{};
  std::array<double, size> error_weights{};  ///< The fine rule's less the coarse rule's.

  ClenshawCurtis() {
    for (std::size_t k = 0; k < size; ++k) {
      nodes.at(k) = (1 - std::cos(std::numbers::pi * static_cast<double>(k) / Panels)) / 2;
      weights.at(k) = weight(k, Panels);
      error_weights.at(k) = weights.at(k) - (k % 2 == 0 ? weight(k / 2, Panels / 2) : 0);
    }
  }

 private:
  static double weight(std::size_t node, std::size_t panels) {
    double sum = 1;
    for (std::size_t j = 1; 2 * j <= panels; ++j) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(j * node) / static_cast<double>(panels);
      sum -= (2 * j == panels ? 1 : 2) * std::cos(angle) / static_cast<double>(4 * j * j - 1);
    }
    return (node == 0 || node == panels ? 0.5 : 1) * sum / static_cast<double>(panels);
  }
};

}  // namespace bondsim::core

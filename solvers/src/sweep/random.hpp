#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace bondsim::solvers {

/// Random numbers that depend on their keys alone (SplitMix64). The standard library's distributions will not do, as
/// they differ between its implementations.
class RandomStream {
 public:
  RandomStream(std::initializer_list<std::uint64_t> keys) {
    for (const std::uint64_t key : keys) state_ = bits() ^ key;
  }

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  /// In (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  /// By the ratio of uniforms. The logarithm, whose last bit depends on the platform, only accepts or rejects.
  double normal() {
    constexpr double width = 1.7156;  // 2 √(2/e), rounded up.
    while (true) {
      const double u = uniform();
      const double x = width * (uniform() - 0.5) / u;
      if (x * x <= -4 * std::log(u)) return x;
    }
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace bondsim::solvers

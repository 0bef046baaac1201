#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace bondsim::core {

/// LU factors of a square matrix whose pattern never changes: dense where it is small, else by KLU.
class Lu {
 public:
  struct Place {
    std::uint32_t row;
    std::uint32_t column;
  };

  /// Values at the same place add up.
  static std::unique_ptr<Lu> create(std::size_t size, std::span<const Place> places);

  Lu() = default;
  Lu(const Lu&) = delete;
  Lu(Lu&&) = delete;
  Lu& operator=(const Lu&) = delete;
  Lu& operator=(Lu&&) = delete;
  virtual ~Lu() = default;

  /// Takes a value for each place. False if the matrix is singular or not finite.
  [[nodiscard]] virtual bool factor(std::span<const double> values) = 0;
  /// Replaces b by the x of A x = b.
  virtual void solve(std::span<double> b) = 0;
};

}  // namespace bondsim::core

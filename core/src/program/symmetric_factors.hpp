#pragma once

#include <memory>
#include <span>

namespace bondsim::core {

/// LDLᵀ factors of a sparse matrix that a scaling of its rows makes symmetric and positive definite, as that of any
/// network of resistors and one kind of storage is. They take half the work and memory of LU factors.
class SymmetricFactors {
 public:
  /// For a pattern in compressed columns. Null unless it is symmetric.
  static std::unique_ptr<SymmetricFactors> create(std::span<const int> starts, std::span<const int> rows);

  SymmetricFactors() = default;
  SymmetricFactors(const SymmetricFactors&) = delete;
  SymmetricFactors(SymmetricFactors&&) = delete;
  SymmetricFactors& operator=(const SymmetricFactors&) = delete;
  SymmetricFactors& operator=(SymmetricFactors&&) = delete;
  virtual ~SymmetricFactors() = default;

  /// False if the matrix with these values is not of that kind.
  [[nodiscard]] virtual bool factor(std::span<const double> values) = 0;
  virtual void solve(std::span<double> b) = 0;
};

}  // namespace bondsim::core

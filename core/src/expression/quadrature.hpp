#pragma once

#include <optional>

#include "core/src/expression/features.hpp"

namespace bondsim::core {

/// Integrates a law over one of its arguments, numerically, to about 1e-13; with very many features, to 1e-6.
///
/// A long range is split into blocks by the binary digits of its length, and each thread remembers the blocks'
/// integrals. So the cost hardly grows as a shaft goes on turning, and the value does not depend on what was asked
/// before.
class Quadrature {
 public:
  Quadrature(Expression law, std::size_t variable);

  /// Takes the law's arguments, then the lower end. NaN where the integral diverges, or has more waves or stairs than
  /// can be resolved.
  [[nodiscard]] double value(std::span<const double> x) const;
  /// What a law that cancels at the lower end does to that value.
  [[nodiscard]] double rounding(std::span<const double> x) const;

  [[nodiscard]] const Expression& law() const { return law_; }
  [[nodiscard]] std::size_t variable() const { return variable_; }

 private:
  /// The law jumps where this argument passes 0, or for `floor`, a whole number.
  struct Threshold {
    Expression argument;
    bool is_floor;
  };
  class Attempt;
  struct Block {
    double sum = 0;
    int pieces = 0;  ///< A measure of what it cost.
  };

  /// These take the law's arguments, and change the variable among them.
  [[nodiscard]] std::optional<double> quickly(std::span<double> arguments, double from, double to) const;
  [[nodiscard]] std::optional<Block> within(int most_pieces, std::span<double> arguments, double from, double to) const;
  [[nodiscard]] Block thoroughly(std::span<double> arguments, double from, double to, int depth) const;
  [[nodiscard]] Block remembered(std::span<double> arguments, double from, double to, int depth) const;

  double identity_;  ///< Tells its blocks from those of other laws.
  Expression law_;
  std::size_t variable_;
  std::vector<Threshold> thresholds_;
  std::vector<Feature> features_;
};

}  // namespace bondsim::core

#pragma once

#include <vector>

#include "core/src/program/lu.hpp"

namespace bondsim::core {

/// Shortens a Newton step for each unknown by itself, so that no slope in that unknown's column of the Jacobian grows
/// more than a thousandfold. One damping factor for all does not do among exponentials: a diode that is about to
/// conduct needs a millionth of its step, while its neighbours need the whole of theirs.
class SlopeLimiter {
 public:
  /// For a Jacobian with its entries at `places`, which must outlive this.
  explicit SlopeLimiter(std::span<const Lu::Place> places) : places_(places) {}

  /// Moves `z` by the whole step. `slopes` are the Jacobian's entries before that.
  void begin(std::span<double> z, std::span<const double> step, std::span<const double> slopes);
  /// True if `z` will do, given the entries there. Otherwise the next trial is in its place.
  bool accepts(std::span<double> z, std::span<const double> slopes);

 private:
  /// The share of its step that an unknown has taken, between one that is safe and one that is not.
  struct Move {
    double base;
    double step;
    double share = 1;
    double safe = 0;
    double unsafe = 1;
    double growth = 0;
  };

  std::span<const Lu::Place> places_;
  std::vector<double> slopes_;
  std::vector<Move> moves_;
  int trials_ = 0;
};

}  // namespace bondsim::core

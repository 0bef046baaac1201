#pragma once

#include "core/src/system/context.hpp"

namespace bondsim::solvers {

/// The coordinates of a nonlinear mode that its equations keep from going below 0, as those of a reaction network do,
/// and those that they keep at 0. A solver's error must not move these past 0 either: from there, a square grows
/// without bound, and autocatalysis ignites from nothing.
class Amounts {
 public:
  explicit Amounts(const core::CompiledMode& mode);

  /// Finds them by bounding the rates, for the motion from this state up to the next jump.
  void find(const core::ModelState& state);
  [[nodiscard]] bool empty() const { return kept_.empty(); }

  /// Changes a step's correction so that it ends with no amount below 0. False if that takes more than the error
  /// test's tolerance, so that the step is too long.
  [[nodiscard]] bool constrain(std::span<const double> predicted, std::span<double> correction,
                               std::span<const double> weights) const;
  /// The same for a point of the dense output.
  void constrain(std::span<double> x) const;

 private:
  /// Drops candidates until each one's rate passes the test while that one is 0 and the others are within `range`.
  void sift(std::vector<bool>& is_candidate, core::Interval range, const core::ModelState& state);
  [[nodiscard]] core::Interval bound_rate(std::size_t coordinate, const core::ModelState& state) const;

  struct Kept {
    std::size_t coordinate;
    bool is_absent;  ///< It stays at 0.
  };

  const core::Equations& equations_;
  std::vector<core::Collapsed> rates_;
  std::vector<std::vector<std::size_t>> readers_;  ///< For each coordinate, those whose rates read it.
  std::vector<core::Interval> ranges_;
  std::vector<Kept> kept_;
};

}  // namespace bondsim::solvers

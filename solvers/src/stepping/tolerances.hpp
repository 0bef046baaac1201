#pragma once

#include "core/src/system/machine.hpp"
#include "solvers/src/stepping/run_settings.hpp"

namespace bondsim::solvers {

/// The error allowed in each coordinate: rtol · (|x| + peak / 100), where the peak is its own so far. That needs no
/// units. A floor far below it lets a state start from 0: a tiny part of what would give it the energy of the
/// fullest storage on its island, or of what its rate is about to make it.
class Tolerances {
 public:
  Tolerances(core::Machine& machine, const RunSettings& settings);

  /// Call this whenever the mode has changed.
  void follow_mode();
  /// Takes note of an accepted point, and gives the reciprocals of the errors allowed there.
  void weights(std::span<const double> x, std::span<double> out);
  /// The errors allowed at the machine's coordinates.
  [[nodiscard]] std::vector<double> allowed() const;
  /// Tells the machine what it can resolve.
  void publish();

  /// Whether some island has had no motion to take a scale from.
  [[nodiscard]] bool lacks_scale() const { return lacks_scale_; }
  /// Takes scales from the rates between now and `duration` ahead.
  void look_ahead(double duration);
  /// Brings the floors up to date with the peaks.
  void refresh();
  /// No coordinate need be more accurate than this, which is what rounding does to it in a step.
  void accept_noise(std::span<const double> noise);

 private:
  struct Scale {
    double peak = 0;
    double expected = 0;
    double noise = 0;
    double root_capacity = 1;
  };

  core::Machine& machine_;
  double rtol_;
  std::optional<double> atol_;
  core::Table<core::StateId, Scale> scales_;
  core::Table<core::IslandId, double> levels_;
  std::vector<core::StateId> states_;  ///< Of the present mode's coordinates.
  std::vector<double> peaks_;
  std::vector<double> floors_;
  bool lacks_scale_ = true;
};

}  // namespace bondsim::solvers

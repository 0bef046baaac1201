#pragma once

#include "core/src/system/schedule.hpp"
#include "solvers/src/policies/error_scales.hpp"

namespace bondsim::solvers {

/// On the way to a pole, the steps shrink to nothing while the state moves ever faster. Left to go on, the solver would
/// come out on the other side, where time has no digits left to show the pole.
class SingularityDetector {
 public:
  /// Whether steps of this length are too short to be explained by an event that is this far away.
  static bool is_watched(double length, double distance) { return length <= watched_step * distance; }

  /// Judges a step of this `length` that ends at `time`, at a `distance` from the nearest event. speed() gives the
  /// relative speed there, without noise: beside a pole, the rounding of time is noise without bound.
  template <typename Speed>
  bool is_singular(double length, double time, double distance, const Speed& speed) {
    if (!is_watched(length, distance)) {
      last_speed_ = core::infinity;
      return false;
    }
    const ErrorScales::Speed now = speed();
    // A state that sets off from rest, as at a kink, gains speed only until it has a range of its own.
    const double gain = now.is_established ? std::min(now.value / last_speed_, most_gain) : 0;
    last_speed_ = now.value;
    growth_ = growth_ * gain > 1 ? growth_ * gain : 1;
    return growth_ > singular_growth && now.value * core::instant_width(time) > unresolved_motion;
  }

 private:
  /// Steps below this share of the distance from an event are watched, at the cost of an evaluation each.
  static constexpr double watched_step = 1e-7;
  /// Across a sharp edge the speed grows too, but by less than this once the steps are so short.
  static constexpr double singular_growth = 100;
  /// One step counts for at most this much of that. At a kink, the relative speed leaps once, and then falls.
  static constexpr double most_gain = 2;
  /// A state that covers this share of its range within the rounding of time can no longer be followed.
  static constexpr double unresolved_motion = 1e-6;

  double last_speed_ = core::infinity;
  double growth_ = 1;  ///< Of the speed, since it was least.
};

}  // namespace bondsim::solvers

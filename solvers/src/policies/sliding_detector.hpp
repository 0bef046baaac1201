#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {

/// Tells from the pace of a relation's changes when it is worth asking whether the motion slides on its surface.
class SlidingDetector {
 public:
  /// Takes the relations that root finding saw change, in a run that is `horizon` long. True if it is time to ask.
  bool on_crossing(std::span<const std::size_t> relations, double time, double horizon, bool has_hysteresis);
  /// The relations that have changed of late, the latest first.
  [[nodiscard]] std::vector<std::size_t> suspects(double time, double horizon) const;
  /// The motion slides on this relation's surface, so its past says nothing about the next time.
  void on_sliding(std::size_t relation);
  /// The motion oscillates about this relation's surface, so its changes are real, however fast they come.
  void on_oscillating(std::size_t relation);
  /// Whether such an oscillation goes on.
  [[nodiscard]] bool is_oscillating(double time, double horizon) const;
  /// Whether a relation on whose surface the motion has slid goes on changing very fast, with or without sliding in
  /// between. Where a sliding mode ends in a point of rest, the solver's error keeps up such a cycle.
  [[nodiscard]] bool is_restless(double time, double horizon) const;

 private:
  /// The changes of a relation since the motion first slid on its surface, taken in bursts.
  struct Unrest {
    double since = 0;  ///< The start of this burst.
    std::size_t changes = 0;
    bool was_fast = false;  ///< The last whole burst.
  };
  /// A period is the time of two changes: there and back.
  struct Pace {
    std::array<double, 2> times{-core::infinity, -core::infinity};  ///< Of the last changes, the latest first.
    double longest = 0;
    double reference = 0;   ///< The longest period since it was last asked.
    std::size_t quick = 0;  ///< Periods in a row.
    std::size_t brief = 0;  ///< The same for those that are not slow.
    bool is_oscillating = false;
    std::size_t asked = 0;
    std::size_t waited = 0;  ///< Changes since it was last asked.
    std::optional<Unrest> unrest{};
  };

  std::map<std::size_t, Pace> paces_;
};

}  // namespace bondsim::solvers

#pragma once

#include <cstddef>

#include "solvers/src/policies/step_window.hpp"

namespace bondsim::solvers {

/// Says when BDF or IDA takes over from Radau's method, whose iteration is not damped, and for how long. One corner is
/// soon passed. If trouble keeps coming back, the waits grow, so that the trials cost a small share of the run.
class Handover {
 public:
  /// Takes a step of Radau's method.
  void add(const StepReport& step);
  /// Whether those steps creep up to a corner, or gain nothing from their order.
  [[nodiscard]] bool is_due() const;

  /// BDF or IDA takes over when the run has taken this many steps.
  void begin(std::size_t steps);
  /// True once, after a window of theirs that has brought the run to this many steps.
  bool is_over(std::size_t steps, const StepWindow& window);

 private:
  std::size_t unconverged_in_row_ = 0;
  std::size_t strain_ = 0;
  bool is_on_ = false;
  std::size_t wait_ = 0;
  std::size_t ends_at_ = 0;
};

}  // namespace bondsim::solvers

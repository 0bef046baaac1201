#pragma once

#include <cstddef>

#include "solvers/src/policies/step_window.hpp"

namespace bondsim::solvers {

/// Says for how long BDF or IDA takes over from Radau's method, whose iteration is not damped. One corner is soon
/// passed. If trouble keeps coming back, the waits grow, so that the trials cost a small share of the run.
class Handover {
 public:
  /// Whether Radau's method has thrown away as many steps as it has kept.
  static bool is_struggling(const StepWindow& window) { return window.rejections >= StepWindow::length; }

  /// It begins when the run has taken this many steps.
  void begin(std::size_t steps) {
    wait_ = wait_ == 0 || steps > ends_at_ + worthwhile_steps ? StepWindow::length : wait_growth * wait_;
    ends_at_ = steps + wait_;
    is_on_ = true;
  }

  /// True once, after a window that has brought the run to this many steps.
  bool is_over(std::size_t steps, const StepWindow& window) {
    if (!is_on_ || steps < ends_at_ || window.has_many_rejections()) return false;
    is_on_ = false;
    ends_at_ = steps;
    return true;
  }

 private:
  /// More steps of Radau's method than this have saved what two changes of method cost. A struggle shows only after a
  /// window, so it is more than one.
  static constexpr std::size_t worthwhile_steps = 2 * StepWindow::length;
  static constexpr std::size_t wait_growth = 4;

  bool is_on_ = false;
  std::size_t wait_ = 0;
  std::size_t ends_at_ = 0;
};

}  // namespace bondsim::solvers

#pragma once

#include <algorithm>
#include <cstddef>

namespace bondsim::solvers {

/// What a method has to say about one accepted step, and the trials before it.
struct StepReport {
  double length = 0;
  int order = 0;
  std::size_t rejections = 0;   ///< Trials that failed, for any reason.
  std::size_t unconverged = 0;  ///< Those among them whose iteration did not converge.
  bool is_rough = false;        ///< Its error kept it short, and was no less than that of a far lower order.
  bool is_strained = false;     ///< Radau's method has had to repeat it, or to keep it short at its lowest order.
};

/// The steps since the policies last reviewed the run. Their counts of rejections are all out of `length` steps.
struct StepWindow {
  /// Enough for counts to mean something, and for a review's few evaluations to cost little beside the steps.
  static constexpr std::size_t length = 50;

  std::size_t steps = 0;
  std::size_t rejections = 0;
  std::size_t unconverged = 0;
  double longest = 0;
  int highest_order = 0;
  std::size_t rough_steps = 0;

  void add(const StepReport& step) {
    ++steps;
    rejections += step.rejections;
    unconverged += step.unconverged;
    rough_steps += step.is_rough ? 1 : 0;
    longest = std::max(longest, step.length);
    highest_order = std::max(highest_order, step.order);
  }

  /// A smooth motion has fewer rejections than this: the step size controller aims well below the tolerance.
  static constexpr std::size_t some_rejections = 5;
  [[nodiscard]] bool has_rejections() const { return rejections >= some_rejections; }
  /// More than a fast transient causes. The error estimate is then not smooth in the step size.
  static constexpr std::size_t many_rejections = 15;
  [[nodiscard]] bool has_many_rejections() const { return rejections >= many_rejections; }
};

}  // namespace bondsim::solvers

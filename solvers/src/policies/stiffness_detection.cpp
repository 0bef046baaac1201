#include "solvers/src/policies/stiffness_detection.hpp"

#include <array>

namespace bondsim::solvers {
namespace {

/// The h ρ up to which Adams's method with fixed-point iteration is stable, for the orders 1 to 12. The figures are
/// LSODA's (Petzold and Hindmarsh; the table SM1).
constexpr std::array stability_limits{0.5, 0.575, 0.55, 0.45, 0.35, 0.25, 0.2, 0.15, 0.1, 0.075, 0.05, 0.025};
/// CVODE does not know those limits. Its steps swing below them, so this share of one counts as reaching it.
constexpr double reached_share = 0.25;
/// Above every limit: the steps are held there by stability, whatever the motion.
constexpr double unstable_step = 0.7;
/// Fixed-point iteration diverges where h times the Lipschitz constant is near 1. This many failures show that even
/// where the eigenvalues do not, as beside a kink.
constexpr std::size_t diverged_iterations = 8;
/// With every other trial rejected, the method is failing, whatever the eigenvalues.
constexpr std::size_t failing_rejections = StepWindow::length / 2;

/// An oscillation that the steps must follow anyway also puts h ρ near a limit. Only a mode this much faster than the
/// motion has died away.
constexpr double least_stiffness_ratio = 20;
/// Steps that cover this share of a state's range, at an order above this, are following a smooth motion.
constexpr double accurate_step = 0.02;
constexpr int low_order = 4;
/// With fewer steps than this to go, a Jacobian and a restart cost more than they save.
constexpr double least_steps_left = 100;
/// No run can take this many more. Such steps chatter across a kink, on whose gentle side ρ shows nothing.
constexpr double most_steps_left = 1e10;

/// The Runge–Kutta pair of order 8 is stable up to this h ρ. A mode that has died away, but that is driven, already
/// limits its accuracy from the second value on.
constexpr double runge_kutta_limit = 6.4;
constexpr double runge_kutta_strain = 1;
/// An implicit method takes some tens of steps for a radian of the motion, and hundreds in all. So it gains only on a
/// mode that is this much faster than the motion, and has this many time constants to go.
constexpr double runge_kutta_stiffness_ratio = 50;
constexpr double least_time_constants_left = 2000;
/// A run with this many steps to go takes seconds. A shorter one is better off with restarts that cost nothing, however
/// stiff it is between them.
constexpr double many_steps_left = 1e6;
/// A kink costs a few rejections, and the steps after it are long again. If the longest leaves this many to go, they
/// follow something else.
constexpr double rough_steps_left = 1e5;
/// Noise holds the steps back with few rejections. That shows in this many rough steps of a window, and matters with
/// this many to go.
constexpr std::size_t noisy_steps = StepWindow::length / 2;
constexpr double noisy_steps_left = 1e4;

}  // namespace

bool is_stiff(const StepWindow& window, const Motion& motion) {
  if (motion.time_left <= least_steps_left * window.longest) return false;
  if (motion.time_left > most_steps_left * window.longest && !motion.has_jumped) return true;
  if (window.unconverged >= diverged_iterations || window.rejections >= failing_rejections) return true;
  if (motion.speed * window.longest > accurate_step && window.highest_order > low_order && !window.has_rejections())
    return false;
  const double limit = stability_limits.at(static_cast<std::size_t>(window.highest_order - 1));
  const auto limits_steps = [&](double radius) {
    const bool has_died_away = radius > least_stiffness_ratio * motion.speed && !motion.has_jumped;
    return radius * window.longest > (has_died_away ? reached_share * limit : unstable_step);
  };
  // The switch is for good, and a long run has thousands of windows in which a rough estimate may be off.
  return limits_steps(motion.spectral_radius(false)) && limits_steps(motion.spectral_radius(true));
}

bool is_stiff_for_runge_kutta(const StepWindow& window, const Motion& motion) {
  if (motion.has_jumped && motion.time_left <= many_steps_left * window.longest) return false;
  const double least_radius = std::max({runge_kutta_strain / window.longest, runge_kutta_stiffness_ratio * motion.speed,
                                        least_time_constants_left / motion.time_left});
  // No such mode could have allowed these steps.
  if (least_radius * window.longest > runge_kutta_limit) return false;
  return motion.spectral_radius(false) > least_radius && motion.spectral_radius(true) > least_radius;
}

bool is_rough(const StepWindow& window, const Motion& motion) {
  const double steps_left = motion.time_left / window.longest;
  return (window.rejections >= failing_rejections && steps_left > rough_steps_left) ||
         (window.rough_steps >= noisy_steps && steps_left > (motion.has_jumped ? many_steps_left : noisy_steps_left));
}

}  // namespace bondsim::solvers

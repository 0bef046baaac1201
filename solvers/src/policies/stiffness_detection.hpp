#pragma once

#include <functional>

#include "solvers/src/policies/step_window.hpp"

namespace bondsim::solvers {

/// What stiffness detection needs to know of the model, beside the steps.
struct Motion {
  double time_left;
  double speed;     ///< The largest rate over its state's range, in 1/s.
  bool has_jumped;  ///< Within the window. The steps after a jump are short for other reasons.
  /// ρ, the largest magnitude among the eigenvalues of ∂f/∂x. It costs evaluations, and a careful estimate more.
  std::function<double(bool is_careful)> spectral_radius;
};

/// Whether stability, and not accuracy, has limited these steps of Adams's method, so that BDF would do better. As in
/// LSODA, that is so where h ρ has reached the edge of the method's stability region.
bool is_stiff(const StepWindow& window, const Motion& motion);

/// The same for steps of Dormand and Prince's method. They cost so little, and are stable so far, that it takes more.
bool is_stiff_for_runge_kutta(const StepWindow& window, const Motion& motion);

/// Whether that method has so many steps rejected or rough, with so far to go, that one of variable order would do
/// better.
bool is_rough(const StepWindow& window, const Motion& motion);

}  // namespace bondsim::solvers

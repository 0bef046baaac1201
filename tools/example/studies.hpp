#pragma once

namespace example {

/// What a study computed, beside what theory says.
struct Outcome {
  double computed = 0;
  double exact = 0;
  bool passed_audit = false;
};

/// A sampled controller in the loop.
Outcome control_speed();
/// A C++ function as a storage's energy.
Outcome swing_with_own_law();
/// Runge-Kutta steps on the right-hand side, audited.
Outcome decay_with_own_integrator();

}  // namespace example

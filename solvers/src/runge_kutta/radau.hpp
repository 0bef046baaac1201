#pragma once

#include "solvers/src/methods/initial_value_problem.hpp"
#include "solvers/src/methods/step_method.hpp"

namespace bondsim::solvers {

/// Radau IIA of orders 5, 9 and 13, for the mode that the problem's context is in, in ODE form or in DAE form. It
/// gives no sensitivities. Throws Error for a mode that is too large.
std::unique_ptr<StepMethod> make_radau(InitialValueProblem& problem);

}  // namespace bondsim::solvers

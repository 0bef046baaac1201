#pragma once

#include <memory>

#include "solvers/src/methods/initial_value_problem.hpp"
#include "solvers/src/methods/step_method.hpp"

namespace bondsim::solvers {

/// The explicit pair of order 8, for the mode that the problem's context is in. A step that something other than its
/// error keeps short is taken with the pair of order 5, at half the cost. It needs no earlier steps, so a restart costs
/// one evaluation. It has no sensitivities.
std::unique_ptr<StepMethod> make_dormand_prince(InitialValueProblem& problem);

}  // namespace bondsim::solvers

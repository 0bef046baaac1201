#pragma once

#include <sundials/sundials_nonlinearsolver.h>

#include <memory>

namespace bondsim::solvers {

struct IterationDeleter {
  void operator()(SUNNonlinearSolver solver) const { SUNNonlinSolFree(solver); }
};
using Iteration = std::unique_ptr<std::remove_pointer_t<SUNNonlinearSolver>, IterationDeleter>;

/// Newton's iteration for the steps of a nonlinear system. SUNDIALS's own keeps one Jacobian and never damps, so it
/// jumps to and fro around a square root, and takes any iterate for converged once a diode has turned off.
/// The entries past `states` are algebraic. With `is_cheap`, it does not try to get by with the last step's factors.
Iteration make_damped_newton(N_Vector like, std::size_t states, bool is_cheap, SUNContext context);

}  // namespace bondsim::solvers

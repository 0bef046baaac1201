#pragma once

#include <sundials/sundials_nonlinearsolver.h>

#include <memory>

#include "solvers/src/methods/amounts.hpp"
#include "solvers/src/methods/dense_output_projection.hpp"

// The iterations that solve an integrator's step, in place of SUNDIALS's own.
namespace bondsim::solvers {

struct IterationDeleter {
  void operator()(SUNNonlinearSolver solver) const { SUNNonlinSolFree(solver); }
};
using Iteration = std::unique_ptr<std::remove_pointer_t<SUNNonlinearSolver>, IterationDeleter>;

/// What the iteration must know of a mode.
struct StepTraits {
  bool is_cheap;   ///< It then does not try to get by with the last step's factors.
  bool has_kinks;  ///< It then tries whole corrections where damped ones fail.
  /// Where the rates have an unbounded slope, what turns the states' residuals into changes of the states; else null.
  const double* row_scale;
};

/// core::DampedNewton, for the steps of a nonlinear system. SUNDIALS's own keeps one Jacobian and never damps, so it
/// jumps to and fro around a square root, and takes any iterate for converged once a diode has turned off.
/// The entries past `states` are algebraic.
Iteration make_damped_newton(N_Vector like, std::size_t states, StepTraits traits, const Amounts& amounts,
                             SUNContext sundials);

/// CVODE's fixed-point iteration, with one vector in place of three, and no copying.
Iteration make_fixed_point(N_Vector like, const Amounts& amounts, SUNContext sundials);

/// Makes a class into a SUNNonlinearSolver, which then owns it.
template <typename Self>
class IterationHandle {
 public:
  IterationHandle(const IterationHandle&) = delete;
  IterationHandle(IterationHandle&&) = delete;
  IterationHandle& operator=(const IterationHandle&) = delete;
  IterationHandle& operator=(IterationHandle&&) = delete;

  static Iteration own(std::unique_ptr<Self> self) {
    self->handle_.content = self.get();
    return Iteration(&self.release()->handle_);
  }

 protected:
  explicit IterationHandle(SUNContext sundials) {
    operations_.free = [](SUNNonlinearSolver solver) {
      std::unique_ptr<Self>(&of(solver)).reset();
      return 0;
    };
    handle_.ops = &operations_;
    handle_.sunctx = sundials;
  }
  ~IterationHandle() = default;

  static Self& of(SUNNonlinearSolver solver) { return *static_cast<Self*>(solver->content); }

  /// Stores one of the integrator's callbacks.
  template <auto Member, typename Callback>
  static int keep(SUNNonlinearSolver solver, Callback callback) {
    of(solver).*Member = callback;
    return 0;
  }

  std::remove_pointer_t<SUNNonlinearSolver> handle_{};
  std::remove_pointer_t<SUNNonlinearSolver_Ops> operations_{};
};

}  // namespace bondsim::solvers

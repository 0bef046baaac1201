#pragma once

#include <sundials/sundials_linearsolver.h>
#include <sundials/sundials_matrix.h>

#include "solvers/src/methods/dense_output_projection.hpp"
#include "solvers/src/sundials/iteration.hpp"
#include "solvers/src/sundials/methods.hpp"
#include "solvers/src/sundials/vector.hpp"
#include "solvers/src/sundials/versions.hpp"

namespace bondsim::solvers {

/// What CVODE and IDA have in common here: vectors, callbacks that cannot throw, and a NewtonMatrix as the linear
/// solver.
class SundialsMethod : public StepMethod, public ImplicitInterpolant, public SensitivitySystem::DenseOutput {
 public:
  void restart(double first_step) final;
  Result step(double stop, double longest) final;
  std::span<const double> dense_output(double clock) final;
  StepMethod::ErrorControl* error_control() final { return this; }
  [[nodiscard]] std::span<const double> end_point() const final { return used(state_.get()); }
  bool is_end_consistent() final { return !projection_ || projection_->is_end_consistent(); }
  void respond(double length, std::span<double> errors) final;
  [[nodiscard]] double gamma() const final { return matrix_ ? matrix_->gamma() : 0; }
  void solve(std::span<double> b) final { matrix_->solve(b); }
  [[nodiscard]] double origin() const final { return origin_; }
  [[nodiscard]] double clock() const final { return clock_; }

 protected:
  /// Generous, since the first step after a jump may be too long by many decades.
  static constexpr int max_failures = 60;
  /// The damped iteration ends at this share of the error test's tolerance. It is tighter than SUNDIALS's own, as it
  /// does not scale a correction by an estimated rate of convergence.
  static constexpr double damped_tolerance = 0.01;

  explicit SundialsMethod(InitialValueProblem& problem);

  /// Starts at clock 0 from `state_`.
  virtual void reinitialise(double first_step) = 0;
  /// Takes one step, and leaves its end in `state_` and `clock_`.
  virtual Outcome advance(double stop, double longest) = 0;
  /// The last step's order, with the rejections since the restart.
  [[nodiscard]] virtual StepReport totals() const = 0;

  /// Whether the error estimate at this order shrinks with a step's share of those before it.
  [[nodiscard]] virtual bool assumes_smooth_history(int order) const = 0;

  /// SUNDIALS cannot have empty vectors, so a system without states gets one entry that stays 0.
  [[nodiscard]] std::span<double> used(N_Vector vector) const { return entries(vector).first(mode_->size()); }
  [[nodiscard]] Vector new_vector() const { return make_vector_like(state_.get()); }

  /// Runs a callback. It gives 0 on success, 1 to have a shorter step tried, and −1 if it threw.
  template <typename Work>
  int guarded(const Work& work) noexcept {
    try {
      return work() ? 0 : 1;
    } catch (...) {
      thrown_ = std::current_exception();
      return -1;
    }
  }
  void rethrow();
  void require(int status) const;

  int fill_weights(N_Vector x, N_Vector weights);
  bool evaluate(double clock, N_Vector x, N_Vector out);
  /// Makes `linear_solver_`, `placeholder_`, the projection and, for a nonlinear system, `iteration_`. The callback for
  /// the Jacobian must leave `matrix_` factored.
  void make_linear_solver();
  [[nodiscard]] std::vector<double> product(N_Vector errors, N_Vector weights) const;

  /// A vector for each sensitivity, as SUNDIALS takes them.
  struct VectorArray {
    std::vector<Vector> owned;
    std::vector<N_Vector> handles;
  };
  [[nodiscard]] VectorArray new_array() const;
  [[nodiscard]] int sensitivity_count() const { return static_cast<int>(sensitivity_vectors_.handles.size()); }
  /// These fill `sensitivity_vectors_` with their values, and with the errors allowed in them.
  N_Vector* sensitivity_values();
  N_Vector* sensitivity_errors();
  bool evaluate_sensitivities(double clock, N_Vector x, N_Vector* s, N_Vector* out);

  struct SolverDeleter {
    void operator()(SUNLinearSolver solver) const { SUNLinSolFreeEmpty(solver); }
    void operator()(SUNMatrix matrix) const { SUNMatFreeEmpty(matrix); }
  };

  InitialValueProblem& problem_;
  std::shared_ptr<const core::CompiledMode> mode_;
  Amounts amounts_;
  SundialsContext sundials_;
  Vector state_;
  Vector scratch_;
  SensitivitySystem* sensitivities_;
  VectorArray sensitivity_vectors_;
  std::optional<core::NewtonMatrix> matrix_;
  std::unique_ptr<std::remove_pointer_t<SUNLinearSolver>, SolverDeleter> linear_solver_;
  std::unique_ptr<std::remove_pointer_t<SUNMatrix>, SolverDeleter> placeholder_;
  Iteration iteration_;  ///< Null for SUNDIALS's own Newton iteration.
  /// What the rows of the states are multiplied by before a solve.
  double row_scale_ = 1;
  double clock_ = 0;

 private:
  /// Whether a step of this length has passed the error test only because those before it were far longer.
  bool is_misjudged(double length);

  std::vector<double> constrained_;
  std::optional<DenseOutputProjection> projection_;  ///< For an implicit method.
  double origin_ = 0;
  StepReport totals_;
  int frozen_steps_ = 0;  ///< In a row.
  std::exception_ptr thrown_;
};

}  // namespace bondsim::solvers

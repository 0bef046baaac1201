#pragma once

#include "core/src/newton/damped_newton.hpp"
#include "solvers/src/methods/initial_value_problem.hpp"
#include "solvers/src/methods/step_method.hpp"

namespace bondsim::solvers {

/// In a step's equations, a correction may well be longer than the last, as when a diode turns off, and the prediction
/// is a good guess. So the iteration allows this much growth. Up an exponential, it may need this much damping.
constexpr double most_step_growth = 100;
constexpr double least_step_damping = 1e-14;

/// The last step of an implicit method, with the factors that it has left.
class ImplicitInterpolant : public StepMethod::ErrorControl {
 public:
  /// The clock is 0 at this time, that of the last restart.
  [[nodiscard]] virtual double origin() const = 0;
  /// At the end of the step.
  [[nodiscard]] virtual double clock() const = 0;
  /// That of the factors of a core::NewtonMatrix, or of their like; 0 if there are none.
  [[nodiscard]] virtual double gamma() const = 0;
  /// As core::NewtonMatrix::solve().
  virtual void solve(std::span<double> b) = 0;

  std::span<const double> point_at(double at) { return at == clock() ? end_point() : interpolate(at, false); }

 protected:
  ~ImplicitInterpolant() = default;
};

/// Moves an interpolated point of an implicit step back onto the equations. In a stiff system, an error in x that is
/// well within tolerance can make f(x), and so a flow through a small resistance, wrong by any amount; and the
/// algebraic coordinates of a DAE are under no error control at all. For the interpolant p and the step's γ, it solves
///
///     x − p = γ (f(x) − p′),    0 = g(x)
///
/// which changes only the stiff and the algebraic components.
class DenseOutputProjection final : private core::NonlinearSystem {
 public:
  DenseOutputProjection(ImplicitInterpolant& method, InitialValueProblem& problem);

  /// Call this before each step.
  void begin_step();
  /// The coordinates within that step. Valid until the next call. Throws Error if there are none.
  std::span<const double> at(double clock);
  /// The same for a long step, over which the method's factors may be far off. Where they leave the rates wrong, it
  /// iterates with a Jacobian of the point's own.
  std::span<const double> refined_at(double clock);
  /// Whether the end of that step solves its equations. Where a law is steep, as a blocking diode's voltage is in its
  /// current, the integrator's iteration takes short steps, and may stop far from the solution.
  bool is_end_consistent();

 private:
  /// The context, or one in the other form of its mode.
  core::Context& form(bool is_dae);
  core::Point point_of(core::Context& context, double clock, std::span<const double> x);
  /// The states of `x`, and the algebraic coordinates that they alone give; not finite if they give none.
  std::vector<double> solved_from_states(double clock, std::span<const double> x);
  [[nodiscard]] double in_tolerances(std::span<const double> change) const;

  bool find_residual(core::Context& context, double gamma, std::span<const double> x);
  void note_worst(std::span<const double> values);
  /// One correction of `projected_` with the integrator's own factors, left in `residual_`. Gives its size, or
  /// infinity.
  double find_cheap_correction();
  void apply_cheap_correction();
  void project_states();
  void refine_states();
  void project_all();
  void find_ends();
  /// Iterates from the algebraic coordinates of `start`, and says whether that has led to a solution.
  bool converges_from(std::span<const double> start);
  [[noreturn]] void give_up();

  [[nodiscard]] double gamma() const;
  bool evaluate(std::span<const double> x) override;
  bool linearise(std::span<const double> x) override;
  bool solve(std::span<double> correction) override;
  void weigh(std::span<const double> x, std::span<const double> correction, std::span<double> weights) override;
  bool is_converged(std::span<const double> x, std::span<const double> correction) override;
  bool is_rounding(std::span<const double> x, std::span<const double> correction, int stalls) override;

  ImplicitInterpolant& method_;
  core::Context& context_;
  ErrorScales& scales_;
  std::size_t states_;
  bool is_dae_;
  bool uses_dae_form_;  ///< The step is taken in that form, or its mode needs it.
  std::optional<core::Context> other_form_;
  std::optional<core::NewtonMatrix> fresh_matrix_;
  core::DampedNewton newton_;

  double start_clock_ = 0;
  std::vector<double> step_start_;
  std::vector<double> step_end_;       ///< Empty until it is needed.
  double clock_ = core::not_a_number;  ///< That of the following.
  std::vector<double> interpolated_;
  std::vector<double> slope_;
  std::vector<double> projected_;
  std::vector<double> residual_;
  std::vector<double> weights_;
  bool is_rough_ = false;  ///< The cheap corrections have not made the rates of `projected_` right.
  double defect_ = 0;      ///< The size of the last residual in the rows of the states.
  std::size_t worst_ = 0;  ///< The algebraic coordinate with the largest last correction, or no residual.
};

/// Whether an iteration has thrown the coordinates past the `states` so far out that every correction looks like
/// rounding, as it can where a law levels off. Such a point solves nothing.
bool has_run_away(std::span<const double> from, std::span<const double> to, std::size_t states);

}  // namespace bondsim::solvers

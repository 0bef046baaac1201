#pragma once

#include "solvers/src/methods/initial_value_problem.hpp"
#include "solvers/src/methods/step_method.hpp"
#include "solvers/src/policies/method_choice.hpp"
#include "solvers/src/stepping/run_settings.hpp"
#include "solvers/src/stepping/run_state.hpp"
#include "solvers/src/stepping/scale_control.hpp"
#include "solvers/src/stepping/step_division.hpp"

namespace bondsim::solvers {

/// Integrates a model between jumps. It makes the StepMethod, applies the policies, recovers from what it can, and
/// explains the rest.
class IntegratorDriver {
 public:
  IntegratorDriver(core::HybridModel& model, const RunSettings& settings, RunState& state);

  /// Before a run from a steady state. Where the states alone do not tell the voltage of a diode, it takes the DAE
  /// form.
  void start_at_rest();
  /// The method for the context's mode, which is put in the form that the method needs.
  StepMethod& method();
  /// Takes one step towards the time `stop`, from where the context is; near a feature of the state, gives the next
  /// piece of one. The caller accepts it, or calls on_jump().
  /// Throws Error if the solver cannot go on.
  StepMethod::Result step(double stop);
  /// The mode or the state has jumped, so the next step starts afresh.
  void on_jump();
  /// Gives back the methods' memory. The next step starts afresh.
  void release();

 private:
  using Outcome = StepMethod::Outcome;

  void restart(double stop);
  StepMethod::Result try_step(double stop);
  bool is_end_consistent();

  void take_note(const StepMethod::Result& step);
  void review(double stop);
  void review_explicit(const StepWindow& window, double time_left);

  /// False if that has changed the error scales, so that the window says nothing about the steps to come.
  bool review_stall(const StepWindow& window);
  /// Under `auto`, goes back to Radau's method once a hand-over has run its time, and says whether it did.
  bool resume_radau(const StepWindow& window);
  void leave_radau(std::string_view why);
  void recover(Outcome outcome);
  /// Changes the method if a block has had no solution, and says whether it did.
  bool switch_after_domain_error();
  /// Changes from Adams's method to IDA if a block is about to have none.
  void switch_at_edge_of_domain();
  void switch_to(MethodChange change);
  [[nodiscard]] bool may_take_radau() const;
  [[nodiscard]] bool may_leave_radau() const;
  [[nodiscard]] bool may_take_dae_form() const;
  [[nodiscard]] double longest();
  [[noreturn]] void give_up(const std::string& why);

  core::Context& context_;
  const RunSettings& settings_;
  IntegrationState& state_;
  ErrorScales& scales_;
  InitialValueProblem problem_;

  std::map<std::shared_ptr<const core::CompiledMode>, std::unique_ptr<StepMethod>> methods_;

  StepMethod* method_ = nullptr;  ///< Null until it is chosen for the present mode.
  bool needs_restart_ = true;
  bool is_stuck_ = false;  ///< The next restart is as after a failure.
  std::size_t steps_since_restart_ = 0;
  double clock_ = 0;  ///< The time since the restart, with all its digits.
  ScaleControl scale_control_;
  StepDivision division_;
};

}  // namespace bondsim::solvers

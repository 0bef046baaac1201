#pragma once

#include "bondsim/report.hpp"
#include "core/src/system/hybrid_model.hpp"
#include "core/src/system/newton_matrix.hpp"
#include "solvers/src/methods/sensitivity_system.hpp"
#include "solvers/src/policies/error_scales.hpp"

namespace bondsim::solvers {

/// What a StepMethod solves: x' = f(t, x) in the context's mode, with 0 = g(t, x) in DAE form, from the context's
/// state and to within the error scales. It counts the work in `summary`.
class InitialValueProblem {
 public:
  /// While `ignores_rounding`, residuals that are only the rounding inside their laws count as 0. That costs several
  /// evaluations each time.
  InitialValueProblem(core::HybridModel& model, ErrorScales& scales, SolverSummary& summary,
                      SensitivitySystem* sensitivities, const bool& ignores_rounding)
      : model_(model),
        scales_(scales),
        summary_(summary),
        sensitivities_(sensitivities),
        ignores_rounding_(ignores_rounding) {}

  core::Context& context() { return model_.context(); }
  ErrorScales& scales() { return scales_; }
  SolverSummary& summary() { return summary_; }
  /// Null if there are none.
  SensitivitySystem* sensitivities() { return sensitivities_; }

  /// Each coordinate's rate or, for an algebraic one, its residual. False if one is not finite.
  bool rates(double time, std::span<const double> x, std::span<double> out);
  void linearise(double time, std::span<const double> x, core::NewtonMatrix& matrix);
  /// Throws Error if an amount whose law has no value below 0 has clearly gone there.
  void require_amounts(double time, std::span<const double> x);

  /// Whether the rates have not been finite somewhere since this was last asked.
  bool has_left_domain() { return std::exchange(has_left_domain_, false); }
  /// Says that they were not, at a point that someone else evaluated.
  void note_left_domain() { has_left_domain_ = true; }
  /// Throws the Error that names the law which last had no value, if there was one since forget_domain_error().
  void explain_domain_error();
  void forget_domain_error() { undefined_at_.reset(); }

 private:
  core::HybridModel& model_;
  ErrorScales& scales_;
  SolverSummary& summary_;
  SensitivitySystem* sensitivities_;
  const bool& ignores_rounding_;
  bool has_left_domain_ = false;
  std::optional<std::pair<double, std::vector<double>>> undefined_at_;
};

}  // namespace bondsim::solvers

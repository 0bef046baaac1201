#include <cvodes/cvodes.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include "solvers/src/sundials/sundials_method.hpp"

namespace bondsim::solvers {
namespace {

/// BDF with Newton's iteration, or Adams with fixed-point iteration, which needs no Jacobian.
class Cvode final : public SundialsMethod {
 public:
  Cvode(Method method, InitialValueProblem& problem)
      : SundialsMethod(problem), memory_(CVodeCreate(method == Method::bdf ? CV_BDF : CV_ADAMS, sundials_.get())) {
    require(memory_ ? 0 : -1);
    BONDSIM_SILENCE(CVode, memory());
    require(CVodeInit(memory(), rates, 0, state_.get()));
    require(CVodeSetUserData(memory(), this));
    require(CVodeWFtolerances(
        memory(), [](N_Vector x, N_Vector weights, void* self) { return of(self).fill_weights(x, weights); }));
    require(CVodeSetMaxErrTestFails(memory(), max_failures));
    require(CVodeSetMaxConvFails(memory(), max_failures));
    if (method == Method::bdf) {
      make_linear_solver();
      require(CVodeSetLinearSolver(memory(), linear_solver_.get(), placeholder_.get()));
      require(CVodeSetLinSysFn(memory(), prepare_matrix));
      require(CVodeSetStabLimDet(memory(), SUNTRUE));
      // The factors of a constant Jacobian go stale only when the step changes.
      if (mode_->jacobian().is_constant()) require(CVodeSetLSetupFrequency(memory(), std::numeric_limits<int>::max()));
      if (iteration_) require(CVodeSetNonlinConvCoef(memory(), damped_tolerance));
    } else {
      iteration_ = make_fixed_point(state_.get(), amounts_, sundials_.get());
      // With no matrix to factor, a smaller gain in the step than CVODE's 1.5 is worth taking.
      constexpr double least_step_gain = 1.15;
      require(CVodeSetEtaFixedStepBounds(memory(), 0, least_step_gain));
    }
    if (iteration_) require(CVodeSetNonlinearSolver(memory(), iteration_.get()));
    if (sensitivities_ != nullptr) add_sensitivities(method);
  }

  void reinitialise(double first_step) override {
    require(CVodeReInit(memory(), 0, state_.get()));
    if (sensitivities_ != nullptr) require(CVodeSensReInit(memory(), CV_STAGGERED, sensitivity_values()));
    require(CVodeSetInitStep(memory(), first_step));
  }

  Outcome advance(double stop, double longest) override {
    CVodeSetStopTime(memory(), stop);
    CVodeSetMaxStep(memory(), longest);
    if (sensitivities_ != nullptr)
      require(CVodeSensSVtolerances(memory(), sensitivities_->rtol(), sensitivity_errors()));
    const int status = CVode(memory(), stop, state_.get(), &clock_, CV_ONE_STEP);
    rethrow();
    if (status >= 0) return Outcome::stepped;
    return status == CV_ERR_FAILURE || status == CV_TOO_MUCH_ACC ? Outcome::error_test_failed
                                                                 : Outcome::iteration_failed;
  }

  std::span<const double> interpolate(double clock, bool derivative) override {
    CVodeGetDky(memory(), within_step(clock), derivative ? 1 : 0, scratch_.get());
    return used(scratch_.get());
  }

  void interpolate_sensitivity(std::size_t which, double clock, bool derivative, std::vector<double>& out) override {
    N_Vector result = sensitivity_vectors_.handles[which];
    CVodeGetSensDky1(memory(), within_step(clock), derivative ? 1 : 0, static_cast<int>(which), result);
    out.assign(used(result).begin(), used(result).end());
  }

  std::vector<double> weighted_errors() override {
    const Vector weights = new_vector();
    CVodeGetEstLocalErrors(memory(), scratch_.get());
    CVodeGetErrWeights(memory(), weights.get());
    return product(scratch_.get(), weights.get());
  }

  [[nodiscard]] StepReport totals() const override {
    int order = 0;
    CVodeGetLastOrder(memory(), &order);

    long errors = 0;
    long iterations = 0;
    CVodeGetNumErrTestFails(memory(), &errors);
    CVodeGetNumStepSolveFails(memory(), &iterations);
    return {0, order, static_cast<std::size_t>(errors + iterations), static_cast<std::size_t>(iterations)};
  }

  [[nodiscard]] bool assumes_smooth_history(int order) const override { return !matrix_ && order > 1; }

 private:
  struct Deleter {
    void operator()(void* memory) const { CVodeFree(&memory); }
  };

  static Cvode& of(void* self) { return *static_cast<Cvode*>(self); }
  [[nodiscard]] void* memory() const { return memory_.get(); }

  /// It refuses a time that rounding has put outside the step.
  [[nodiscard]] double within_step(double clock) const {
    double end = 0;
    double length = 0;
    CVodeGetCurrentTime(memory(), &end);
    CVodeGetLastStep(memory(), &length);
    return std::clamp(clock, end - length, end);
  }

  /// Staggered: the sensitivities' iteration begins once that of the coordinates is done, and uses its matrix.
  void add_sensitivities(Method method) {
    require(CVodeSensInit(memory(), sensitivity_count(), CV_STAGGERED, sensitivity_rates,
                          sensitivity_vectors_.handles.data()));
    require(CVodeSetSensErrCon(memory(), SUNTRUE));
    if (method == Method::bdf) return;
    sensitivity_iteration_.reset(SUNNonlinSol_FixedPointSens(sensitivity_count(), state_.get(), 0, sundials_.get()));
    require(sensitivity_iteration_ ? CVodeSetNonlinearSolverSensStg(memory(), sensitivity_iteration_.get()) : -1);
  }

  static int sensitivity_rates(int /*count*/, double clock, N_Vector x, N_Vector /*rates*/, N_Vector* s, N_Vector* out,
                               void* user, N_Vector /*scratch*/, N_Vector /*scratch*/) {
    Cvode& self = of(user);
    return self.guarded([&] { return self.evaluate_sensitivities(clock, x, s, out); });
  }

  static int rates(double clock, N_Vector x, N_Vector out, void* user) {
    Cvode& self = of(user);
    return self.guarded([&] { return self.evaluate(clock, x, out); });
  }

  static int prepare_matrix(double clock, N_Vector x, N_Vector /*rates*/, SUNMatrix /*placeholder*/,
                            sunbooleantype /*may_reuse*/, sunbooleantype* is_fresh, double gamma, void* user,
                            N_Vector /*scratch*/, N_Vector /*scratch*/, N_Vector /*scratch*/) {
    Cvode& self = of(user);
    *is_fresh = SUNTRUE;
    return self.guarded([&] {
      self.problem_.linearise(self.origin() + clock, self.used(x), *self.matrix_);
      return self.matrix_->factor(gamma);
    });
  }

  Iteration sensitivity_iteration_;
  std::unique_ptr<void, Deleter> memory_;
};

}  // namespace

std::unique_ptr<StepMethod> make_cvode(Method method, InitialValueProblem& problem) {
  return std::make_unique<Cvode>(method, problem);
}

}  // namespace bondsim::solvers

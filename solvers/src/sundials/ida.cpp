#include <idas/idas.h>

#include "solvers/src/sundials/sundials_method.hpp"

namespace bondsim::solvers {
namespace {

/// The residual is x' − f in the rows of the states, and g in those of the algebraic coordinates.
class Ida final : public SundialsMethod {
 public:
  explicit Ida(InitialValueProblem& problem)
      : SundialsMethod(problem),
        states_(mode_->mode().coordinates.size()),
        slope_(new_vector()),
        sensitivity_slopes_(new_array()),
        memory_(IDACreate(sundials_.get())) {
    require(memory_ ? 0 : -1);
    BONDSIM_SILENCE(IDA, memory());
    require(IDAInit(memory(), residual, 0, state_.get(), slope_.get()));
    require(IDASetUserData(memory(), this));
    require(IDAWFtolerances(
        memory(), [](N_Vector x, N_Vector weights, void* self) { return of(self).fill_weights(x, weights); }));
    require(IDASetMaxErrTestFails(memory(), max_failures));
    require(IDASetMaxConvFails(memory(), max_failures));
    make_linear_solver();
    require(IDASetLinearSolver(memory(), linear_solver_.get(), placeholder_.get()));
    require(IDASetJacFn(memory(), prepare_matrix));
    if (iteration_) require(IDASetNonlinConvCoef(memory(), damped_tolerance));
    if (iteration_) require(IDASetNonlinearSolver(memory(), iteration_.get()));
    if (sensitivities_ != nullptr) {
      require(IDASensInit(memory(), sensitivity_count(), IDA_STAGGERED, sensitivity_residuals,
                          sensitivity_vectors_.handles.data(), sensitivity_slopes_.handles.data()));
      require(IDASetSensErrCon(memory(), SUNTRUE));
    }
    if (mode_->size() == states_) return;
    // An algebraic coordinate may all but jump, as a diode's voltage does when an inductor's current ends. It is left
    // out of the error test, and whoever reads it solves for it again.
    std::fill_n(entries(scratch_.get()).begin(), states_, 1.0);
    require(IDASetId(memory(), scratch_.get()));
    require(IDASetSuppressAlg(memory(), SUNTRUE));
  }

  void reinitialise(double first_step) override {
    keep_rates(slope_.get(), problem_.rates(origin(), end_point(), used(slope_.get())));
    require(IDAReInit(memory(), 0, state_.get(), slope_.get()));
    if (sensitivities_ != nullptr) restart_sensitivities();
    require(IDASetInitStep(memory(), first_step));
  }

  Outcome advance(double stop, double longest) override {
    IDASetStopTime(memory(), stop);
    IDASetMaxStep(memory(), longest);
    if (sensitivities_ != nullptr) require(IDASensSVtolerances(memory(), sensitivities_->rtol(), sensitivity_errors()));
    const int status = IDASolve(memory(), stop, &clock_, state_.get(), slope_.get(), IDA_ONE_STEP);
    rethrow();
    if (status >= 0) return Outcome::stepped;
    return status == IDA_ERR_FAIL || status == IDA_TOO_MUCH_ACC ? Outcome::error_test_failed
                                                                : Outcome::iteration_failed;
  }

  std::span<const double> interpolate(double clock, bool derivative) override {
    IDAGetDky(memory(), within_step(clock), derivative ? 1 : 0, scratch_.get());
    return used(scratch_.get());
  }

  void interpolate_sensitivity(std::size_t which, double clock, bool derivative, std::vector<double>& out) override {
    N_Vector result = sensitivity_vectors_.handles[which];
    IDAGetSensDky1(memory(), within_step(clock), derivative ? 1 : 0, static_cast<int>(which), result);
    out.assign(used(result).begin(), used(result).end());
  }

  std::vector<double> weighted_errors() override {
    const Vector weights = new_vector();
    IDAGetEstLocalErrors(memory(), scratch_.get());
    IDAGetErrWeights(memory(), weights.get());
    return product(scratch_.get(), weights.get());
  }

  [[nodiscard]] StepReport totals() const override {
    int order = 0;
    IDAGetLastOrder(memory(), &order);

    long errors = 0;
    long iterations = 0;
    IDAGetNumErrTestFails(memory(), &errors);
    IDAGetNumStepSolveFails(memory(), &iterations);
    return {0, order, static_cast<std::size_t>(errors + iterations), static_cast<std::size_t>(iterations)};
  }

  [[nodiscard]] bool assumes_smooth_history(int order) const override { return order == 1; }

 private:
  struct Deleter {
    void operator()(void* memory) const { IDAFree(&memory); }
  };

  static Ida& of(void* self) { return *static_cast<Ida*>(self); }
  [[nodiscard]] void* memory() const { return memory_.get(); }

  [[nodiscard]] double within_step(double clock) const {
    double end = 0;
    double length = 0;
    IDAGetCurrentTime(memory(), &end);
    IDAGetLastStep(memory(), &length);
    return std::max(clock, end - length);
  }

  void restart_sensitivities() {
    N_Vector* values = sensitivity_values();
    const bool is_finite = evaluate_sensitivities(0, state_.get(), values, sensitivity_slopes_.handles.data());
    for (N_Vector slope : sensitivity_slopes_.handles) keep_rates(slope, is_finite);
    require(IDASensReInit(memory(), IDA_STAGGERED, values, sensitivity_slopes_.handles.data()));
  }

  /// What is in the rows of the algebraic coordinates is no slope.
  void keep_rates(N_Vector slope, bool is_finite) const {
    std::fill(used(slope).begin() + (is_finite ? static_cast<std::ptrdiff_t>(states_) : 0), used(slope).end(), 0.0);
  }

  /// Turns the rates in `out` into residuals.
  void subtract_from(N_Vector slope, N_Vector out) const {
    for (std::size_t i = 0; i < states_; ++i) entries(out)[i] = entries(slope)[i] - entries(out)[i];
  }

  static int sensitivity_residuals(int count, double clock, N_Vector x, N_Vector /*slope*/, N_Vector /*residual*/,
                                   N_Vector* s, N_Vector* slopes, N_Vector* out, void* user, N_Vector /*scratch*/,
                                   N_Vector /*scratch*/, N_Vector /*scratch*/) {
    Ida& self = of(user);
    return self.guarded([&] {
      if (!self.evaluate_sensitivities(clock, x, s, out)) return false;
      for (int k = 0; k < count; ++k) self.subtract_from(slopes[k], out[k]);
      return true;
    });
  }

  static int residual(double clock, N_Vector x, N_Vector slope, N_Vector out, void* user) {
    Ida& self = of(user);
    return self.guarded([&] {
      if (!self.evaluate(clock, x, out)) return false;
      self.subtract_from(slope, out);
      return true;
    });
  }

  /// IDA's matrix has c I − J in the rows of the states, which is c (I − J / c).
  static int prepare_matrix(double clock, double c, N_Vector x, N_Vector /*slope*/, N_Vector /*residual*/,
                            SUNMatrix /*placeholder*/, void* user, N_Vector /*scratch*/, N_Vector /*scratch*/,
                            N_Vector /*scratch*/) {
    Ida& self = of(user);
    self.row_scale_ = 1 / c;
    return self.guarded([&] {
      self.problem_.linearise(self.origin() + clock, self.used(x), *self.matrix_);
      return self.matrix_->factor(1 / c);
    });
  }

  std::size_t states_;
  Vector slope_;
  VectorArray sensitivity_slopes_;
  std::unique_ptr<void, Deleter> memory_;
};

}  // namespace

std::unique_ptr<StepMethod> make_ida(InitialValueProblem& problem) { return std::make_unique<Ida>(problem); }

}  // namespace bondsim::solvers

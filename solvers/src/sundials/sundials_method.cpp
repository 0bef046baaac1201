#include "solvers/src/sundials/sundials_method.hpp"

#include <set>

#include "core/src/equations/analysis.hpp"
#include "core/src/support/invariant.hpp"
#include "core/src/system/roots.hpp"

namespace bondsim::solvers {

namespace {

/// A step below this share of the clock moves it by a few dozen roundings. After this many, the method has failed,
/// though SUNDIALS would go on for ever.
constexpr double frozen_step = 1e-14;
constexpr int most_frozen_steps = 10;
/// The error estimates of Adams's method, and of IDA at order 1, shrink with a step's share of those before it, as
/// suits a smooth motion. Below this share, a step is judged as if it had a corner, and may err by this many
/// tolerances.
constexpr double sudden_cut = 0.01;
constexpr double most_corner_error = 100;
/// Up to this many rows, new factors cost about as much as an evaluation, so old ones are not worth their risk.
constexpr std::size_t cheap_to_factor = 40;
/// Above this many states, solves take most of a step's time. Radiation has the highest power that is common.
constexpr std::size_t least_for_plain_newton = 500;
constexpr double highest_plain_power = 4;

/// SUNDIALS's own iteration mostly ends after one solve, where the damped one confirms it with a second. That counts in
/// a large model, and is safe where the rates are polynomials, whose slopes change no faster than the states.
bool suits_plain_newton(const core::CompiledMode& mode, const Amounts& amounts) {
  const core::Equations& equations = mode.equations();
  if (mode.size() <= least_for_plain_newton || !amounts.empty() || !mode.sorted().blocks.empty() ||
      mode.size() > mode.mode().coordinates.size())
    return false;
  const core::IndexedVector<core::Var, core::Variability> variabilities = core::variability(equations);
  std::set<core::ExpressionId> examined;
  return std::ranges::all_of(
      core::evaluation_order(equations, mode.targets(core::Purpose::rates)), [&](core::Var each) {
        if (equations.kind(each) != core::Kind::law || variabilities[each] <= core::Variability::timed ||
            !examined.insert(equations.law_id(each)).second)
          return true;
        const core::Expression& law = equations.law(equations.law_id(each));
        return std::ranges::all_of(law.instructions, [&](const core::Instruction& step) {
          using enum core::Op;
          if (step.op != power)
            return step.op == literal || step.op == argument || step.op == add || step.op == subtract ||
                   step.op == multiply || step.op == negate;
          const double exponent = law.instructions[step.operands[1]].literal;
          return exponent >= 1 && exponent <= highest_plain_power && exponent == std::floor(exponent);
        });
      });
}

}  // namespace

SundialsMethod::SundialsMethod(InitialValueProblem& problem)
    : problem_(problem),
      mode_(problem.context().mode_handle()),
      amounts_(*mode_),
      sundials_(make_context()),
      state_(make_vector(std::max<std::size_t>(mode_->size(), 1), sundials_.get())),
      scratch_(new_vector()),
      sensitivities_(problem.sensitivities()),
      sensitivity_vectors_(new_array()) {}

void SundialsMethod::restart(double first_step) {
  core::Context& context = problem_.context();
  core::invariant(context.mode_handle() == mode_, "a method runs in the mode that it was made for");
  if (sensitivities_ != nullptr) sensitivities_->restart(context, *this);
  std::ranges::copy(context.state().coordinates, used(state_.get()).begin());
  origin_ = context.state().time;
  clock_ = 0;
  totals_ = {};
  frozen_steps_ = 0;
  // A tank that is held at 0+ has an outflow of infinite slope there, and so no sensitivities.
  if (sensitivities_ == nullptr || mode_->has_mass_action()) amounts_.find(context.state());
  reinitialise(first_step);
}

StepMethod::Result SundialsMethod::step(double stop, double longest) {
  const double from = clock_;
  const double target = stop - origin_;
  // Rounding may leave the time short of a stop that the clock has reached.
  if (target <= from) return {.origin = origin_, .from = from, .to = from, .has_arrived = true};
  if (projection_) projection_->begin_step();
  if (const Outcome outcome = advance(target, longest); outcome != Outcome::stepped) return {outcome};
  frozen_steps_ = clock_ - from < frozen_step * clock_ ? frozen_steps_ + 1 : 0;
  if (frozen_steps_ > most_frozen_steps || !core::all_finite(end_point())) return {Outcome::error_test_failed};
  // A step too short to move the clock cannot be tested for consistency.
  if (clock_ == from && mode_->size() > mode_->mode().coordinates.size()) return {Outcome::needs_restart};
  if (is_misjudged(clock_ - from)) return {Outcome::needs_restart};

  if (!mode_->unfloored_amounts().empty()) problem_.require_amounts(origin_ + clock_, end_point());
  if (mode_->size() > mode_->mode().coordinates.size()) matrix_->remember_slopes();
  const StepReport before = std::exchange(totals_, totals());
  totals_.length = clock_ - from;
  return {.origin = origin_,
          .from = from,
          .to = clock_,
          .has_arrived = clock_ >= target,
          .report = {clock_ - from, totals_.order, totals_.rejections - before.rejections,
                     totals_.unconverged - before.unconverged}};
}

bool SundialsMethod::is_misjudged(double length) {
  if (length <= 0 || length >= sudden_cut * totals_.length || !assumes_smooth_history(totals().order)) return false;
  const std::vector<double> errors = weighted_errors();
  const std::size_t states = mode_->mode().coordinates.size();
  double squares = 0;
  for (std::size_t i = 0; i < states; ++i) squares += errors[i] * errors[i];
  const double most = most_corner_error * length / totals_.length;
  return squares > most * most * static_cast<double>(states);
}

std::span<const double> SundialsMethod::dense_output(double clock) {
  const std::span<const double> x = projection_ ? projection_->at(clock) : point_at(clock);
  if (amounts_.empty()) return x;
  constrained_.assign(x.begin(), x.end());
  amounts_.constrain(constrained_);
  return constrained_;
}

void SundialsMethod::respond(double length, std::span<double> errors) {
  const std::size_t states = mode_->mode().coordinates.size();
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] *= i >= states ? -1 : gamma() != 0 ? gamma() : length;
  if (gamma() != 0 && core::all_finite(errors)) matrix_->solve(errors);
}

void SundialsMethod::rethrow() {
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void SundialsMethod::require(int status) const {
  // With the arguments that it is given here, setting up can only fail for lack of memory.
  if (status != 0 || has_run_out(state_.get())) throw std::bad_alloc();
}

int SundialsMethod::fill_weights(N_Vector x, N_Vector weights) {
  entries(weights)[0] = 1;

  return guarded([&] {
    problem_.scales().weights(used(x), used(weights));
    return true;
  });
}

bool SundialsMethod::evaluate(double clock, N_Vector x, N_Vector out) {
  entries(out)[0] = 0;
  return problem_.rates(origin_ + clock, used(x), used(out));
}

SundialsMethod::VectorArray SundialsMethod::new_array() const {
  VectorArray array;
  while (sensitivities_ != nullptr && array.owned.size() < sensitivities_->count()) {
    array.handles.push_back(array.owned.emplace_back(new_vector()).get());
  }
  return array;
}

N_Vector* SundialsMethod::sensitivity_values() {
  for (std::size_t k = 0; k < sensitivities_->count(); ++k) {
    const std::span<const double> values = sensitivities_->values(k);
    entries(sensitivity_vectors_.handles[k])[0] = 0;
    std::copy(values.begin(), values.end(), used(sensitivity_vectors_.handles[k]).begin());
  }
  return sensitivity_vectors_.handles.data();
}

N_Vector* SundialsMethod::sensitivity_errors() {
  const std::vector<double> allowed = problem_.scales().allowed(problem_.context().state().coordinates);
  for (std::size_t k = 0; k < sensitivities_->count(); ++k) {
    entries(sensitivity_vectors_.handles[k])[0] = 1;
    sensitivities_->errors(k, allowed, used(sensitivity_vectors_.handles[k]));
  }
  return sensitivity_vectors_.handles.data();
}

bool SundialsMethod::evaluate_sensitivities(double clock, N_Vector x, N_Vector* s, N_Vector* out) {
  const core::Point point = problem_.context().at(origin_ + clock, used(x));
  for (std::size_t k = 0; k < sensitivities_->count(); ++k) {
    entries(out[k])[0] = 0;
    if (!sensitivities_->rates(k, point, used(s[k]), used(out[k]))) return false;
  }
  return true;
}

void SundialsMethod::make_linear_solver() {
  matrix_.emplace(mode_);
  projection_.emplace(*this, problem_);
  const std::size_t states = mode_->mode().coordinates.size();
  if ((!mode_->jacobian().is_constant() || mode_->size() > states) && !suits_plain_newton(*mode_, amounts_)) {
    const bool has_roots = core::has_unbounded_slope(mode_->sorted(), mode_->targets(core::Purpose::rates));
    const bool has_kinks = std::ranges::any_of(
        mode_->timing().features, [](const core::StateFeature& feature) { return feature.shape == core::Shape::kink; });
    const StepTraits traits{mode_->jacobian().size <= cheap_to_factor, has_kinks, has_roots ? &row_scale_ : nullptr};
    iteration_ = make_damped_newton(state_.get(), states, traits, amounts_, sundials_.get());
  }
  placeholder_.reset(SUNMatNewEmpty(sundials_.get()));
  linear_solver_.reset(SUNLinSolNewEmpty(sundials_.get()));
  require(placeholder_ && linear_solver_ ? 0 : -1);
  placeholder_->ops->getid = [](SUNMatrix) { return SUNMATRIX_CUSTOM; };
  placeholder_->ops->zero = [](SUNMatrix) { return 0; };
  linear_solver_->content = this;
  linear_solver_->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  linear_solver_->ops->solve = [](SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, double) {
    SundialsMethod& self = *static_cast<SundialsMethod*>(solver->content);
    N_VScale(1, b, x);
    const std::span<double> solution = self.used(x);
    if (self.matrix_->gamma() == 0) return 1;
    if (self.row_scale_ != 1) {
      for (double& entry : solution.first(self.mode_->mode().coordinates.size())) entry *= self.row_scale_;
    }
    self.matrix_->solve(solution);

    return core::all_finite(solution) ? 0 : 1;
  };
}

std::vector<double> SundialsMethod::product(N_Vector errors, N_Vector weights) const {
  N_VProd(errors, weights, errors);
  return {used(errors).begin(), used(errors).end()};
}

}  // namespace bondsim::solvers

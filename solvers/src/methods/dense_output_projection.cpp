#include "solvers/src/methods/dense_output_projection.hpp"

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::solvers {
namespace {

// Sizes are in tolerances.

/// A larger ODE pays for the projection only where it is asked to be more accurate than by default.
constexpr std::size_t largest_projected = 500;
constexpr double default_rtol = 1e-8;
/// An ODE's point gets at most this many corrections with the integrator's factors. They end at this size, or if the
/// first is above this one, as the factors are then too old.
constexpr int most_cheap_corrections = 3;
constexpr double finest_cheap_correction = 1e-6;
constexpr double largest_cheap_correction = 100;
/// Where the matrix damps the residual by less than this, nothing is stiff, and the interpolant is left continuous.
constexpr double least_stiff_damping = 4;

/// The rates of a stiff state are as accurate as the interpolant's slope once the residual is below this. An
/// interpolant in which nothing is stiff has a residual below the second.
constexpr double resolved_defect = 1;
constexpr double largest_plain_defect = 100;
/// Corrections with a new Jacobian converge quadratically from within a few tolerances.
constexpr int most_fresh_corrections = 4;
/// The first may be this large, as the tolerances are those of the step's end, where a state may be passing through 0.
constexpr double largest_fresh_correction = 1e5;

/// A correction of this size needs no other after it.
constexpr double negligible_correction = 1e-3;
/// Rounding may keep an algebraic coordinate from the accuracy that its weight asks for, above all near 0. These shares
/// of its own size over the step, and of the largest one's, are then enough.
constexpr double own_rounding = 1e-6;
constexpr double shared_rounding = 1e-9;
/// A diode that turns off within the step goes down its exponential by a factor of e an iteration.
constexpr int max_projection_iterations = 60;
/// A step whose end moves by more than this was not solved. The error test bounds a mean, so one state may be over 1.
constexpr double largest_end_correction = 30;
/// No motion makes the largest algebraic coordinate grow by more than this in one step. It counts as at least 1, as
/// growth from rounding says nothing.
constexpr double most_algebraic_growth = 1e6;

}  // namespace

bool has_run_away(std::span<const double> from, std::span<const double> to, std::size_t states) {
  const auto largest = [&](std::span<const double> x) {
    double size = 0;
    for (const double value : x.subspan(states)) size = std::max(size, std::abs(value));
    return size;
  };
  return largest(to) > most_algebraic_growth * std::max(largest(from), 1.0);
}

DenseOutputProjection::DenseOutputProjection(ImplicitInterpolant& method, InitialValueProblem& problem)
    : method_(method),
      context_(problem.context()),
      scales_(problem.scales()),
      states_(context_.mode().mode().coordinates.size()),
      is_dae_(context_.mode().size() > states_),
      uses_dae_form_(is_dae_ || context_.mode().needs_dae_form()) {}

void DenseOutputProjection::begin_step() {
  clock_ = core::not_a_number;
  if (!uses_dae_form_) return;
  start_clock_ = method_.clock();
  step_start_.assign(method_.end_point().begin(), method_.end_point().end());
  step_end_.clear();
}

std::span<const double> DenseOutputProjection::at(double clock) {
  if (!uses_dae_form_ && states_ > largest_projected && scales_.rtol() >= default_rtol) return method_.point_at(clock);
  if (clock == std::exchange(clock_, clock)) return projected_;
  const std::span<const double> slope = method_.interpolate(clock, true);
  slope_.assign(slope.begin(), slope.end());
  const std::span<const double> x = method_.interpolate(clock, false);
  interpolated_.assign(x.begin(), x.end());
  projected_ = interpolated_;
  is_rough_ = false;
  if (x.empty()) return projected_;
  if (uses_dae_form_) {
    project_all();
    projected_.resize(interpolated_.size());
  } else {
    project_states();
  }
  return projected_;
}

std::span<const double> DenseOutputProjection::refined_at(double clock) {
  const std::span<const double> x = at(clock);
  if (!std::exchange(is_rough_, false)) return x;
  refine_states();
  return projected_;
}

core::Context& DenseOutputProjection::form(bool is_dae) {
  if (is_dae == is_dae_) return context_;
  if (!other_form_) other_form_.emplace(context_.system(), core::in_form(context_.state(), is_dae));
  return *other_form_;
}

core::Point DenseOutputProjection::point_of(core::Context& context, double clock, std::span<const double> x) {
  core::Point point = context_.at(method_.origin() + clock, x);
  point.guesses = context.here().guesses;
  return point;
}

std::vector<double> DenseOutputProjection::solved_from_states(double clock, std::span<const double> x) {
  core::Context& ode = form(false);
  // An inverted law stays on the branch where the step began.
  for (std::size_t i = states_; i < step_start_.size(); ++i) {
    if (std::isfinite(step_start_[i])) ode.guess(form(true).mode().coordinate(i)) = step_start_[i];
  }
  const std::span<const double> states = x.first(states_);
  const std::span<const double> unknowns = ode.evaluator(core::Purpose::algebraic)(point_of(ode, clock, states));
  std::vector<double> result(states.begin(), states.end());
  result.insert(result.end(), unknowns.begin(), unknowns.end());
  return result;
}

double DenseOutputProjection::in_tolerances(std::span<const double> change) const {
  double largest = 0;
  for (std::size_t i = 0; i < change.size(); ++i) largest = std::max(largest, std::abs(change[i]) * weights_[i]);
  return largest;
}

bool DenseOutputProjection::find_residual(core::Context& context, double gamma, std::span<const double> x) {
  residual_.resize(x.size());
  context.evaluator(core::Purpose::rates).run(point_of(context, clock_, x), residual_);
  for (std::size_t i = 0; i < x.size(); ++i)
    residual_[i] = i < states_ ? gamma * (residual_[i] - slope_[i]) - (x[i] - interpolated_[i]) : -residual_[i];
  defect_ = in_tolerances(std::span(residual_).first(states_));
  if (core::all_finite(residual_)) return true;
  note_worst(residual_);
  return false;
}

void DenseOutputProjection::note_worst(std::span<const double> values) {
  double largest = 0;
  for (std::size_t i = states_; i < values.size(); ++i) {
    const double size = std::isnan(values[i]) ? core::infinity : std::abs(values[i]) * weights_[i];
    if (size > largest) worst_ = i - states_;
    largest = std::max(largest, size);
  }
}

double DenseOutputProjection::find_cheap_correction() {
  if (method_.gamma() == 0 || !find_residual(context_, method_.gamma(), projected_)) return core::infinity;
  method_.solve(residual_);
  return core::all_finite(residual_) ? in_tolerances(residual_) : core::infinity;
}

void DenseOutputProjection::apply_cheap_correction() {
  std::transform(projected_.begin(), projected_.end(), residual_.begin(), projected_.begin(), std::plus{});
}

void DenseOutputProjection::project_states() {
  weights_.resize(states_);
  scales_.weights(method_.end_point(), weights_);
  double last_size = largest_cheap_correction;
  for (int round = 0; round < most_cheap_corrections && last_size > finest_cheap_correction; ++round) {
    const double size = find_cheap_correction();
    const bool is_plain = round == 0 && defect_ < least_stiff_damping * size;
    is_rough_ = defect_ > (is_plain ? largest_plain_defect : resolved_defect);
    if (size > last_size || is_plain) return;
    apply_cheap_correction();
    last_size = size;
  }
}

void DenseOutputProjection::refine_states() {
  // The factors of a linear model are exact, so what they have left is rounding.
  if (method_.gamma() == 0 || (context_.mode().jacobian().is_constant() && projected_ != interpolated_)) return;
  if (!fresh_matrix_) fresh_matrix_.emplace(context_.mode_handle());
  double last_size = largest_fresh_correction;
  for (int round = 0; round < most_fresh_corrections && last_size > finest_cheap_correction; ++round) {
    if (!find_residual(context_, gamma(), projected_) || defect_ <= resolved_defect) return;
    fresh_matrix_->update(point_of(context_, clock_, projected_));
    if (!fresh_matrix_->factor(gamma()) || !solve(residual_)) return;
    const double size = in_tolerances(residual_);
    if (size > std::exchange(last_size, size) || (round == 0 && defect_ < least_stiff_damping * size)) return;
    apply_cheap_correction();
  }
}

void DenseOutputProjection::find_ends() {
  step_end_.assign(method_.end_point().begin(), method_.end_point().end());
  if (!is_dae_) {
    step_start_ = solved_from_states(start_clock_, step_start_);
    step_end_ = solved_from_states(method_.clock(), step_end_);
  }
  weights_.resize(step_end_.size());
  if (!fresh_matrix_) fresh_matrix_.emplace(form(true).mode_handle());
}

void DenseOutputProjection::project_all() {
  if (step_end_.empty()) find_ends();
  scales_.weights(step_end_, weights_);
  if (is_dae_) {
    // The integrator's own factors have just led it to the step's end.
    if (clock_ == method_.clock() && find_cheap_correction() < negligible_correction) return apply_cheap_correction();
    // Across a corner, a polynomial overshoots, and a diode's law overflows.
    std::vector<double> clamped = interpolated_;
    for (std::size_t i = states_; i < clamped.size(); ++i) {
      const auto [low, high] = std::minmax(step_start_[i], step_end_[i]);
      clamped[i] = std::clamp(clamped[i], low, high);
    }
    if (converges_from(clamped)) return;
  }
  // Each side of a corner is near one end of the step.
  if (converges_from(step_end_) || converges_from(step_start_)) return;
  std::vector<double> solved = solved_from_states(clock_, interpolated_);
  if (converges_from(solved)) return;
  // Rounding may defeat the iteration. The ODE form's point solves g = 0; for a step that was taken in that form, its
  // rates must also be the interpolant's.
  projected_ = std::move(solved);
  if (!core::all_finite(projected_) || (!is_dae_ && !(evaluate(projected_) && defect_ <= 1))) give_up();
}

bool DenseOutputProjection::converges_from(std::span<const double> start) {
  projected_.assign(start.begin(), start.end());
  std::copy_n(interpolated_.begin(), states_, projected_.begin());
  return newton_.solve(*this, projected_,
                       {.max_iterations = max_projection_iterations,
                        .least_damping = least_step_damping,
                        .max_growth = most_step_growth});
}

double DenseOutputProjection::gamma() const {
  return method_.gamma() != 0 ? method_.gamma() : method_.clock() - start_clock_;
}

bool DenseOutputProjection::evaluate(std::span<const double> x) { return find_residual(form(true), gamma(), x); }

bool DenseOutputProjection::linearise(std::span<const double> x) {
  fresh_matrix_->update(point_of(form(true), clock_, x));
  return fresh_matrix_->factor(gamma());
}

bool DenseOutputProjection::solve(std::span<double> correction) {
  std::copy(residual_.begin(), residual_.end(), correction.begin());
  fresh_matrix_->solve(correction);
  note_worst(correction);
  return core::all_finite(correction);
}

void DenseOutputProjection::weigh(std::span<const double> /*x*/, std::span<const double> /*correction*/,
                                  std::span<double> weights) {
  std::copy(weights_.begin(), weights_.end(), weights.begin());
}

bool DenseOutputProjection::is_converged(std::span<const double> /*x*/, std::span<const double> correction) {
  return in_tolerances(correction) < negligible_correction;
}

bool DenseOutputProjection::is_rounding(std::span<const double> /*x*/, std::span<const double> correction,
                                        int /*stalls*/) {
  const auto extent = [&](std::size_t i) { return std::abs(step_start_[i]) + std::abs(step_end_[i]); };
  double largest = 0;
  for (std::size_t i = states_; i < correction.size(); ++i) largest = std::max(largest, extent(i));
  for (std::size_t i = 0; i < correction.size(); ++i) {
    const double rounding = i < states_ ? 0 : own_rounding * extent(i) + shared_rounding * largest;
    if (!(std::abs(correction[i]) <= 1 / weights_[i] + rounding)) return false;
  }
  return true;
}

bool DenseOutputProjection::is_end_consistent() {
  if (!uses_dae_form_) return true;
  at(method_.clock());
  if (is_dae_ && (has_run_away(step_start_, step_end_, states_) || has_run_away(step_start_, projected_, states_)))
    return false;
  for (std::size_t i = 0; i < states_; ++i) {
    if (std::abs(projected_[i] - interpolated_[i]) * weights_[i] > largest_end_correction) return false;
  }
  return true;
}

void DenseOutputProjection::give_up() {
  const double time = method_.origin() + std::exchange(clock_, core::not_a_number);
  const core::CompiledMode& mode = form(true).mode();
  const core::Structure& structure = context_.system().structure();
  const std::vector<core::Owner> owners{mode.equations().owner(mode.coordinate(states_ + worst_))};
  Finding finding =
      structure.finding(Severity::error, Code::solver_failure, owners,
                        "at t = " + core::number_text(time) +
                            " s, the solver cannot go on: within its step, it finds no solution of the equations of " +
                            structure.quoted_names(owners) + ". " +
                            (is_dae_ ? "Look for a law that levels off, and give it some slope, such as a leakage"
                                     : "For an exponential law, use the method auto or ida"));
  finding.time = time;
  throw Error(std::move(finding));
}

}  // namespace bondsim::solvers

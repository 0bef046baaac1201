#include "solvers/src/stepping/integrator_driver.hpp"

#include <bit>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/invariant.hpp"
#include "core/src/system/roots.hpp"
#include "solvers/src/discrete/discrete_gradient.hpp"
#include "solvers/src/policies/initial_scales.hpp"
#include "solvers/src/policies/rate_noise.hpp"
#include "solvers/src/runge_kutta/dormand_prince.hpp"
#include "solvers/src/runge_kutta/radau.hpp"
#include "solvers/src/stepping/solver_failure.hpp"
#include "solvers/src/stepping/trial_steps.hpp"
#include "solvers/src/sundials/methods.hpp"

namespace bondsim::solvers {
namespace {

using core::Purpose;

/// A linear block that has a solution in this many steps after a restart has one throughout.
constexpr std::size_t checked_linear_steps = 3;
/// A step with no rejection, and longer than this share of its clock, shows that a law which had no value is behind.
constexpr double healthy_step = 1e-9;
/// A jump within this share of a step after the last is placed by the precision of root finding, and not by the motion.
/// Adams's method starts with far shorter steps.
constexpr double unresolved_gap = 1e-12;

std::unique_ptr<StepMethod> make_method(Method method, InitialValueProblem& problem, const RunSettings& settings) {
  if (method == Method::discrete_gradient) return make_discrete_gradient(problem, settings.start, settings.step);
  if (method == Method::dop853) return make_dormand_prince(problem);
  if (method == Method::radau) return make_radau(problem);
  return method == Method::ida ? make_ida(problem) : make_cvode(method, problem);
}

}  // namespace

IntegratorDriver::IntegratorDriver(core::HybridModel& model, const RunSettings& settings, RunState& state)
    : context_(model.context()),
      settings_(settings),
      state_(state.integration),
      scales_(state.scales),
      problem_(model, state.scales, state.summary, settings.sensitivities, state.integration.ignores_rounding),
      scale_control_(context_, state, settings.stop, [this] { return longest(); }),
      division_(problem_) {}

void IntegratorDriver::start_at_rest() {
  if (settings_.sensitivities == nullptr) switch_at_edge_of_domain();
  if (state_.method != Method::ida || settings_.sensitivities != nullptr || !context_.mode().needs_dae_form()) return;
  method();
  scales_.follow_mode(context_);
  make_consistent(context_, scales_, longest(), Sources::held);
  is_stuck_ = true;
}

StepMethod& IntegratorDriver::method() {
  if (method_ != nullptr) return *method_;
  const bool is_dae =
      state_.method == Method::ida ||
      (state_.method == Method::radau && (context_.state().key.is_dae || context_.mode().needs_dae_form()));
  if (context_.state().key.is_dae != is_dae) context_.enter_form(is_dae);
  if (may_leave_radau() && !methods_.contains(context_.mode_handle()) && !may_take_radau())
    leave_radau("the mode does not suit radau");
  if (methods_.size() > core::mode_cache_size(context_.description())) methods_.clear();
  std::unique_ptr<StepMethod>& method = methods_[context_.mode_handle()];
  if (!method) method = make_method(state_.method, problem_, settings_);
  needs_restart_ = true;
  return *(method_ = method.get());
}

void IntegratorDriver::on_jump() {
  method_ = nullptr;
  needs_restart_ = true;
  const double gap = context_.state().time - std::exchange(state_.last_jump, context_.state().time);
  if (settings_.method == Method::automatic && state_.method == Method::dop853 && gap > 0 &&
      gap < unresolved_gap * state_.last_step)
    switch_to({Method::adams, "jumps come too close together for long steps"});
  division_.forget();
}

void IntegratorDriver::release() {
  method_ = nullptr;
  needs_restart_ = true;
  division_.restart();
  methods_.clear();
}

void IntegratorDriver::restart(double stop) {
  StepMethod& restarted = method();
  scales_.follow_mode(context_);
  const double now = context_.state().time;
  const double time_scale = scales_.lacks_scale() ? scale_control_.find_scales() : state_.last_step;
  const bool is_retry = std::exchange(is_stuck_, false) || state_.retries.has_failed_at(now);
  const double length = is_retry && restarted.error_control() != nullptr ? scale_control_.prepare_retry() : 0;
  restarted.restart(length > 0 ? length : first_step(stop - now, time_scale, is_retry));
  needs_restart_ = false;
  steps_since_restart_ = 0;
  clock_ = 0;
  division_.restart();
}

StepMethod::Result IntegratorDriver::step(double stop) {
  core::invariant(stop > context_.state().time, "a step goes forwards");
  if (division_.has_piece()) return division_.next_piece(stop);
  if (division_.has_missed()) needs_restart_ = true;
  const bool is_new_stop = scale_control_.aim_at(stop);
  review(stop);
  if (is_new_stop && !needs_restart_ && scales_.lacks_scale()) scale_control_.find_scales();
  while (true) {
    if (needs_restart_) restart(stop);
    const double target = division_.stop_before(stop);
    StepMethod::Result step = try_step(target);
    if (step.outcome != Outcome::stepped) {
      recover(step.outcome);
      continue;
    }
    division_.divide(*method_, step, target);
    if (step.has_arrived) state_.last_arrival = target;
    if (division_.has_missed()) ++step.report.rejections;
    if (step.to > step.from) take_note(step);
    if (division_.has_piece()) return division_.next_piece(stop);
    needs_restart_ = true;
  }
}

double IntegratorDriver::longest() {
  return longest_step(context_, state_.last_step, division_.fastest_phase(), settings_.horizon(context_.state().time),
                      has_stages(state_.method));
}

StepMethod::Result IntegratorDriver::try_step(double stop) {
  StepMethod::ErrorControl* control = method_->error_control();
  StepMethod::Result step = method_->step(stop, control != nullptr ? longest() : core::infinity);
  if (control == nullptr || step.outcome != Outcome::stepped || step.to == step.from) return step;
  // An iteration accepts its last iterate without evaluating it, and an implicit law may have no solution there.
  core::Evaluator& rates = context_.evaluator(Purpose::rates);
  const auto rates_at_end = [&] { return rates(context_.at(step.origin + step.to, control->end_point())); };
  if (!has_stages(state_.method) && (steps_since_restart_ < checked_linear_steps || !rates.is_linear()) &&
      may_take_dae_form() && !core::all_finite(rates_at_end())) {
    problem_.note_left_domain();
    step.outcome = Outcome::iteration_failed;
  } else if (!is_end_consistent()) {
    step.outcome = Outcome::iteration_failed;
  } else if (scale_control_.is_singular(step, rates_at_end)) {
    give_up("a state or its rate grows without bound");
  }
  return step;
}

bool IntegratorDriver::is_end_consistent() {
  try {
    return method_->error_control()->is_end_consistent();
  } catch (const Error&) {
    // A restart from a consistent point may well get past it.
    if (!context_.state().key.is_dae || state_.retries.has_failed_at(context_.state().time)) throw;
    return false;
  }
}

void IntegratorDriver::take_note(const StepMethod::Result& step) {
  if (step.report.rejections == 0 && step.report.length > healthy_step * step.to) problem_.forget_domain_error();
  state_.last_step = step.report.length;
  clock_ = step.to;
  ++problem_.summary().steps;
  if (method_->error_control() != nullptr) state_.window.add(step.report);
  if (state_.method == Method::radau) {
    state_.handover.add(step.report);
    // Failed iterations are how that method finds its step, and no sign of a stall.
    state_.window.unconverged = 0;
  }
  // The scales change fastest in the first steps.
  if (std::has_single_bit(++steps_since_restart_)) scales_.refresh(context_.state().time);
}

void IntegratorDriver::review(double stop) {
  if (!switch_after_domain_error()) switch_at_edge_of_domain();
  if (may_leave_radau() && state_.handover.is_due()) leave_radau("the motion is not smooth");
  if (needs_restart_ || state_.window.steps < StepWindow::length) return;
  const StepWindow window = std::exchange(state_.window, {});
  const double now = context_.state().time;
  const double time_left = std::max(settings_.stop, stop) - now;
  scale_control_.review(window, clock_, *method_->error_control());
  if (state_.progress.is_hopeless(window, now, time_left)) {
    if (may_leave_radau()) return leave_radau("radau stalls");
    give_up("its steps are only " + core::number_text(state_.last_step) + " s long, so it would all but never end" +
            (settings_.method == state_.method && is_explicit(state_.method)
                 ? ". For a stiff model, use the method auto or bdf"
                 : ""));
  }
  if (!review_stall(window) || settings_.method != Method::automatic) return;

  if (is_explicit(state_.method)) {
    review_explicit(window, time_left);
  } else if (!resume_radau(window) && state_.method == Method::bdf && window.has_many_rejections() &&
             may_take_dae_form() && !context_.mode().jacobian().is_constant()) {
    // The DAE form of pipes at rest is singular, and their blocks are solved well as they are.
    const core::CompiledMode& mode = context_.mode();
    if (mode.needs_dae_form() || !core::has_unbounded_slope(mode.sorted(), mode.targets(Purpose::rates)))
      switch_to({Method::ida, "an implicit law is too steep"});
  }
}

void IntegratorDriver::review_explicit(const StepWindow& window, double time_left) {
  // Moments of sliding at a point of rest have all but singular equations, which is no stiffness.
  if (state_.is_restless) return;
  const double now = context_.state().time;
  // A run that its caller has stepped past the stop is likely to go on as long again.
  const Motion motion{.time_left = now < settings_.stop ? time_left : std::max(time_left, now - settings_.start),
                      .speed = scales_.relative_speed(context_.evaluate(Purpose::rates), true).value,
                      .has_jumped = steps_since_restart_ < window.steps,
                      .spectral_radius = [&](bool is_careful) {
                        return spectral_radius(context_, scales_.allowed(context_.state().coordinates),
                                               is_careful ? careful_rounds : rough_rounds);
                      }};
  std::optional<MethodChange> change = change_after_window(state_.method, window, motion);
  if (!change) return;
  if (change->method == Method::bdf && may_take_radau()) change->method = Method::radau;
  switch_to(*change);
}

bool IntegratorDriver::resume_radau(const StepWindow& window) {
  if (state_.ignores_rounding || !state_.handover.is_over(problem_.summary().steps, window) || !may_take_radau())
    return false;
  switch_to({Method::radau, "the motion is smooth"});
  return true;
}

void IntegratorDriver::leave_radau(std::string_view why) {
  state_.window = {};
  switch_to({context_.state().key.is_dae ? Method::ida : Method::bdf, why});
}

bool IntegratorDriver::review_stall(const StepWindow& window) {
  if (is_explicit(state_.method)) return true;
  const auto is_noise = [&] {
    // Steps near their upper bound are short for that reason.
    return state_.last_step <= longest() / 2 &&
           follows_noise(context_.evaluate(Purpose::rates), method_->error_control()->weighted_errors(),
                         scales_.allowed(context_.state().coordinates), state_.last_step, settings_.rtol);
  };
  const double now = context_.state().time;
  const StallDetector::Advice advice = state_.stall.review(window, clock_, steps_since_restart_, is_noise);
  if (advice == StallDetector::Advice::loosen) {
    if (may_leave_radau()) {
      leave_radau("radau stalls");
      return false;
    }
    // In steps that move no state, the algebraic coordinates follow only rounding, and shorter steps are no cure.
    is_stuck_ = context_.state().key.is_dae &&
                scales_.relative_speed(context_.evaluate(Purpose::rates), true).value * window.longest < settings_.rtol;
    needs_restart_ = is_stuck_;
    if (scales_.loosen(now)) return false;
    state_.ignores_rounding = state_.method == Method::ida;
  } else if (advice == StallDetector::Advice::tighten &&
             (std::exchange(state_.ignores_rounding, false) || scales_.tighten(now))) {
    state_.stall.on_tightened();
  }
  return true;
}

void IntegratorDriver::recover(Outcome outcome) {
  needs_restart_ = true;
  if (outcome == Outcome::needs_restart) return;
  if (switch_after_domain_error() || scales_.release_amplifiers() || scale_control_.absorbs_time_noise()) return;
  if (may_leave_radau()) return leave_radau("radau fails");
  if (const auto change = change_after_failure(state_.method); change && settings_.method == Method::automatic)
    return switch_to(*change);
  if (state_.retries.on_failure(context_.state().time, settings_.span()) > 0 && state_.method == Method::ida)
    state_.ignores_rounding = true;
  if (!state_.retries.is_exhausted()) return;
  if (!may_take_dae_form()) {
    give_up(outcome == Outcome::error_test_failed ? "no step is short enough to be accurate"
                                                  : "its iteration does not converge, however short the step");
  }
  state_.retries.forgive();
  switch_to({Method::ida, "bdf fails"});
}

bool IntegratorDriver::may_take_radau() const {
  return suits_radau(context_.mode(), settings_.sensitivities != nullptr || settings_.needs_short_steps);
}

bool IntegratorDriver::may_leave_radau() const {
  return settings_.method == Method::automatic && state_.method == Method::radau;
}

bool IntegratorDriver::may_take_dae_form() const {
  return settings_.method == Method::automatic && state_.method != Method::ida && !context_.state().key.is_dae &&
         context_.mode().program(Purpose::algebraic)->target_count > 0;
}

void IntegratorDriver::switch_at_edge_of_domain() {
  if (state_.method != Method::adams || !context_.mode().needs_dae_form() || !may_take_dae_form()) return;
  // After a jump, the scales are still those of the old mode.
  if (needs_restart_) scales_.follow_mode(context_);
  if (is_at_edge_of_domain(context_, scales_.allowed(context_.state().coordinates)))
    switch_to({Method::ida, "an implicit law is at the end of its range"});
}

bool IntegratorDriver::switch_after_domain_error() {
  if (!problem_.has_left_domain() || !may_take_dae_form()) return false;
  switch_to(change_after_domain_error(state_.method));
  return true;
}

void IntegratorDriver::switch_to(MethodChange change) {
  const auto [method, why] = change;
  // The voltage of a blocking diode cannot be had from an inductor's current, whose error is far above the leakage.
  state_.method = method == Method::bdf && context_.mode().needs_dae_form() ? Method::ida : method;
  if (settings_.log) {
    settings_.log("at t = " + core::number_text(context_.state().time) + " s, " + std::string(why) +
                  ": going on with " + std::string(to_string(state_.method)));
  }
  if (method == Method::bdf || method == Method::ida) state_.handover.begin(problem_.summary().steps);
  release();
}

void IntegratorDriver::give_up(const std::string& why) {
  throw Error(solver_failure(problem_, method_->error_control()->weighted_errors(), state_.method, why));
}

}  // namespace bondsim::solvers

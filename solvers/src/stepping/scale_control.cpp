#include "solvers/src/stepping/scale_control.hpp"

#include "solvers/src/policies/initial_scales.hpp"
#include "solvers/src/policies/rate_noise.hpp"
#include "solvers/src/stepping/trial_steps.hpp"

namespace bondsim::solvers {
namespace {

/// Steps that are rejected though they are below this share of the way ahead may lack the scale of the motion to come.
constexpr double unscaled_step = 1e-15;
/// A pole that shortens the steps is within this many of them.
constexpr double steps_to_pole = 1e3;

}  // namespace

double ScaleControl::find_scales() {
  const double duration = stop_ - context_.state().time;
  const double time_scale = predict_scales(context_, scales_, duration);
  if (time_scale == 0) expect_motion(context_, scales_, duration);
  return time_scale;
}

double ScaleControl::prepare_retry() {
  expect_motion(context_, scales_, trial_reach());
  return make_consistent(context_, scales_, trial_reach(), Sources::moving);
}

void ScaleControl::review(const StepWindow& window, double clock, StepMethod::ErrorControl& method) {
  scales_.review(context_.state());
  // Noise that has raised the floors is measured again, as it may have gone.
  if (window.has_rejections() || scales_.is_set_by_noise(context_.state().coordinates)) measure_noise(clock, method);
  if (window.has_rejections() && window.longest < unscaled_step * (stop_ - context_.state().time))
    expect_motion(context_, scales_, trial_reach());
}

void ScaleControl::measure_noise(double clock, StepMethod::ErrorControl& method) {
  const double now = context_.state().time;
  const double step = state_.last_step;
  std::vector<double> noise = is_resolved(step, now) ? std::vector<double>() : noise_near_event(step);
  if (is_resolved(step, clock)) {
    const std::vector<double> of_states =
        step_noise(context_, step, [&](std::span<double> errors) { method.respond(step, errors); });
    noise.resize(of_states.size());
    std::ranges::transform(noise, of_states, noise.begin(), std::plus{});
  }
  if (!noise.empty()) scales_.accept_noise(noise, now);
}

bool ScaleControl::absorbs_time_noise() {
  const std::vector<double> noise = noise_near_event(0);
  if (noise.empty()) return false;
  const std::vector<double> before = scales_.allowed(context_.state().coordinates);
  if (std::ranges::equal(noise, before, [](double own, double allowed) { return !(own > 2 * allowed); })) return false;
  scales_.accept_noise(noise, context_.state().time);
  return scales_.allowed(context_.state().coordinates) != before;
}

bool ScaleControl::is_singular(const StepMethod::Result& step,
                               const std::function<std::span<const double>()>& rates_at_end) {
  const double time = step.origin + step.to;
  const auto looks_singular = [&] {
    return state_.singularity.is_singular(step.report.length, time, distance_to_event(time, step.report.length),
                                          [&] { return scales_.relative_speed(rates_at_end(), false); });
  };
  if (!looks_singular()) return false;
  // A current that leaves a diode's leakage behind looks the same, until it is measured against what it will be.
  if (context_.mode().needs_dae_form()) expect_motion(context_, scales_, trial_reach());
  return looks_singular();
}

double ScaleControl::distance_to_event(double time, double length) const {
  const double furthest = std::max(std::abs(time), time - state_.last_jump);
  if (!SingularityDetector::is_watched(length, furthest)) return furthest;
  // The end of the run explains nothing, and may well be where a law has its pole.
  const double ahead = stop_ < end_ ? stop_ - time : core::infinity;
  const double nearest = std::min({time - state_.last_jump, time - state_.last_arrival, ahead});
  if (SingularityDetector::is_watched(length, nearest)) return nearest;
  return has_pole_in_time(context_, 2 * nearest + steps_to_pole * length) ? furthest : nearest;
}

std::vector<double> ScaleControl::noise_near_event(double step) {
  const double now = context_.state().time;
  const double length = std::max(step, shortest_smooth_step(now));
  if (length == 0 || SingularityDetector::is_watched(length, distance_to_event(now, length))) return {};
  return time_noise(context_, length);
}

double ScaleControl::trial_reach() const { return std::min((stop_ - context_.state().time) / 2, longest_()); }

}  // namespace bondsim::solvers

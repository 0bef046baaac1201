#include "solvers/src/stepping/step_division.hpp"

#include "core/src/support/rounding_error.hpp"

namespace bondsim::solvers {

StepDivision::StepDivision(InitialValueProblem& problem) : problem_(problem) {
  path_.at = [this](double clock, std::vector<double>& values) {
    values.resize(path_.features.size());
    problem_.context().evaluator(core::Purpose::features).run(point_at(clock), values);
  };
  path_.uncertainty = [this] {
    core::Evaluator& features = problem_.context().evaluator(core::Purpose::features);
    const core::Point end = point_at(step_.to);
    return core::propagated_error(
        features(end), end.coordinates, problem_.scales().uncertainty(end.coordinates),
        [&](std::span<const double> x) { return features(problem_.context().at(end.time, x)); });
  };
  path_.defect = [this](double clock, double width) { return defect(clock, width); };
}

core::Point StepDivision::point_at(double clock) {
  StepMethod::ErrorControl& control = *method_->error_control();
  return problem_.context().at(step_.origin + clock,
                               clock == step_.to ? control.end_point() : control.interpolate(clock, false));
}

double StepDivision::defect(double clock, double width) {
  StepMethod::ErrorControl& control = *method_->error_control();
  core::Context& context = problem_.context();
  const double length = step_.to - step_.from;
  const std::span<const double> interpolated = control.interpolate(clock, false);
  const std::vector<double> x(interpolated.begin(), interpolated.end());
  std::vector<double> allowed = problem_.scales().allowed(x);
  std::vector<double> errors(x.size());
  if (x.size() > allowed.size()) {
    // In DAE form, only a point that solves the algebraic equations has rates. Solving them moves it by its defect.
    std::ranges::transform(method_->dense_output(clock), x, errors.begin(), std::minus{});
  } else {
    ++problem_.summary().rhs_evaluations;
    context.evaluator(core::Purpose::rates).run(context.at(step_.origin + clock, x), errors);
    const std::span<const double> slopes = control.interpolate(clock, true);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      errors[i] -= slopes[i];
      // As in the method's own error test.
      if (step_.is_long) allowed[i] = std::max(allowed[i], problem_.scales().rtol() * length * std::abs(slopes[i]));
    }
    control.respond(length, errors);
  }
  double sum = 0;
  for (std::size_t i = 0; i < allowed.size(); ++i) sum += std::pow(errors[i] / allowed[i], 2);
  // A law may be 0 / 0 at a single point. Where it has no value in a whole band, the band's edges show that.
  return sum > 0 && std::isfinite(sum) ? width / length * std::sqrt(sum / static_cast<double>(allowed.size())) : 0;
}

void StepDivision::divide(StepMethod& method, const StepMethod::Result& step, double stop) {
  method_ = &method;
  step_ = step;
  stop_ = stop;
  next_ = 0;
  has_missed_ = false;
  if (step.has_arrived && stop == feature_time_) feature_time_ = -core::infinity;
  path_.features = problem_.context().mode().timing().features;
  if (path_.features.empty() || method.error_control() == nullptr || step.to == step.from) {
    ends_.assign(1, step.to);
    return;
  }
  const FeatureLocator::Division& division = locator_.divide(step.from, step.to, path_);
  ends_ = division.ends;
  if (!division.missed) return;
  // No step can end at a feature that is within the rounding of time.
  const double time = step.origin + *division.missed;
  has_missed_ = time > step.origin + (ends_.empty() ? step.from : ends_.back()) && time < stop;
  if (has_missed_) {
    feature_time_ = time;
  } else {
    ends_.push_back(step.to);
  }
}

StepMethod::Result StepDivision::next_piece(double stop) {
  StepMethod::Result piece = step_;
  piece.from = next_ == 0 ? step_.from : ends_[next_ - 1];
  piece.to = ends_[next_++];
  piece.has_arrived = step_.has_arrived && piece.to == step_.to && stop == stop_;
  return piece;
}

double StepDivision::stop_before(double stop) const {
  return feature_time_ > problem_.context().state().time ? std::min(stop, feature_time_) : stop;
}

void StepDivision::restart() {
  locator_.restart();
  ends_.clear();
  has_missed_ = false;
}

void StepDivision::forget() {
  restart();
  feature_time_ = -core::infinity;
}

}  // namespace bondsim::solvers

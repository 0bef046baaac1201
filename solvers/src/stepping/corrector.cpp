#include "solvers/src/stepping/corrector.hpp"

namespace bondsim::solvers {

void Corrector::begin_step(Integrator& integrator, double origin) {
  integrator_ = &integrator;
  origin_ = origin;
  clock_ = core::not_a_number;
  if (machine_.now().key.is_dae) step_start_.assign(integrator.state().begin(), integrator.state().end());
}

std::span<const double> Corrector::at(double clock) {
  if (clock == std::exchange(clock_, clock)) return corrected_;
  const std::span<const double> slope = integrator_->interpolate(clock, true);
  slope_.assign(slope.begin(), slope.end());
  const std::span<const double> x = integrator_->interpolate(clock, false);
  interpolated_.assign(x.begin(), x.end());
  corrected_ = interpolated_;
  if (x.empty() || integrator_->matrix()->gamma() == 0) return corrected_;
  correction_.resize(x.size());
  weights_.resize(x.size());
  tolerances_.weights(integrator_->state(), weights_);
  x.size() > machine_.mode().mode().coordinates.size() ? correct_all() : correct_states();
  return corrected_;
}

double Corrector::find_correction(core::NewtonMatrix& matrix, double gamma, bool refresh) {
  const auto size = [&] {
    double largest = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i)
      largest = std::max(largest, std::abs(correction_[i]) * weights_[i]);
    return largest;
  };
  const std::size_t states = machine_.mode().mode().coordinates.size();
  const core::Point point = machine_.at(origin_ + clock_, corrected_);
  machine_.evaluator(core::Purpose::rates).run(point, correction_);
  for (std::size_t i = 0; i < correction_.size(); ++i) {
    correction_[i] =
        i < states ? gamma * (correction_[i] - slope_[i]) - (corrected_[i] - interpolated_[i]) : -correction_[i];
  }
  defect_ = size();
  if (refresh) matrix.update(point);
  if (!core::all_finite(correction_) || (refresh && !matrix.factor(gamma))) return core::infinity;
  matrix.solve(correction_);
  return core::all_finite(correction_) ? size() : core::infinity;
}

void Corrector::correct_states() {
  core::NewtonMatrix& matrix = *integrator_->matrix();
  double last_size = 100;
  for (int round = 0; round < 3 && last_size > 1e-6; ++round) {
    const double size = find_correction(matrix, matrix.gamma(), false);
    // Where the matrix damps nothing, nothing is stiff, and the interpolant is better left continuous.
    if (size > last_size || (round == 0 && defect_ < 4 * size)) return;
    std::transform(corrected_.begin(), corrected_.end(), correction_.begin(), corrected_.begin(), std::plus{});
    last_size = size;
  }
}

void Corrector::correct_all() {
  if (mode_ != machine_.mode_handle()) fresh_matrix_.emplace(mode_ = machine_.mode_handle());
  // Across a corner, a polynomial overshoots, and a diode's law overflows.
  const std::span<const double> step_end = integrator_->state();
  for (std::size_t i = machine_.mode().mode().coordinates.size(); i < corrected_.size(); ++i) {
    corrected_[i] =
        std::clamp(corrected_[i], std::min(step_start_[i], step_end[i]), std::max(step_start_[i], step_end[i]));
  }
  const double gamma = integrator_->matrix()->gamma();
  double best_size = core::infinity;
  best_ = corrected_;
  for (int round = 0; round < 30; ++round) {
    const double size = find_correction(*fresh_matrix_, gamma, true);
    if (size > 1.1 * best_size && best_size < 1e-2) break;
    if (size == core::infinity || size > 1.1 * best_size) {
      for (std::size_t i = 0; i < corrected_.size(); ++i) corrected_[i] = (corrected_[i] + 3 * best_[i]) / 4;
      continue;
    }
    best_size = size;
    best_ = corrected_;
    std::transform(corrected_.begin(), corrected_.end(), correction_.begin(), corrected_.begin(), std::plus{});
    if (size < 1e-3) return;
  }
  corrected_ = best_;
}

}  // namespace bondsim::solvers

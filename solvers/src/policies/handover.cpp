#include "solvers/src/policies/handover.hpp"

namespace bondsim::solvers {
namespace {

/// Each failed iteration halves the step. After this many, with no easy step among them, the steps are closing in on a
/// corner, which a damped iteration passes best from a distance.
constexpr std::size_t creeping_iterations = 8;
/// A strained step adds the first to the strain and any other takes 1 off, so it grows if over a third are strained.
constexpr std::size_t strain_of_step = 2;
constexpr std::size_t most_strain = 24;

/// The first wait, in steps, and its growth. It starts anew if Radau's method has lasted for `worthwhile_steps`, which
/// have saved more than a struggle costs.
constexpr std::size_t first_wait = 2 * StepWindow::length;
constexpr std::size_t wait_growth = 4;
constexpr std::size_t worthwhile_steps = 200;

}  // namespace

void Handover::add(const StepReport& step) {
  unconverged_in_row_ = step.unconverged > 0 ? unconverged_in_row_ + step.unconverged : 0;
  strain_ = step.is_strained ? strain_ + strain_of_step : std::max<std::size_t>(strain_, 1) - 1;
}

bool Handover::is_due() const { return unconverged_in_row_ >= creeping_iterations || strain_ >= most_strain; }

void Handover::begin(std::size_t steps) {
  if (!is_on_) wait_ = wait_ == 0 || steps > ends_at_ + worthwhile_steps ? first_wait : wait_growth * wait_;
  ends_at_ = steps + wait_;
  is_on_ = true;
  unconverged_in_row_ = strain_ = 0;
}

bool Handover::is_over(std::size_t steps, const StepWindow& window) {
  if (!is_on_ || steps < ends_at_ || window.has_many_rejections()) return false;
  is_on_ = false;
  ends_at_ = steps;
  return true;
}

}  // namespace bondsim::solvers

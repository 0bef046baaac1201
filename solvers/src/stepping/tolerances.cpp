#include "solvers/src/stepping/tolerances.hpp"

#include "solvers/src/stepping/time_scales.hpp"

namespace bondsim::solvers {
namespace {

constexpr double share_of_peak = 0.01;
/// Its square must not overflow in a norm.
constexpr double least_floor = 1e-100;

BONDSIM_VECTORISED void weigh(const double* __restrict x, double* __restrict peaks, const double* __restrict floors,
                              double* __restrict out, std::size_t count, double rtol, double share) {
  for (std::size_t i = 0; i < count; ++i) {
    const double size = std::abs(x[i]);
    peaks[i] = size > peaks[i] ? size : peaks[i];
    out[i] = 1 / (rtol * (size + share * peaks[i]) + floors[i]);
  }
}

}  // namespace

Tolerances::Tolerances(core::Machine& machine, const RunSettings& settings)
    : machine_(machine), rtol_(settings.rtol), atol_(settings.atol), levels_(machine.outline().island_count + 1) {
  for (const core::State& state : machine.outline().states) {
    scales_.add({.root_capacity = std::sqrt(std::abs(machine.system().constant(state.capacity)))});
  }
}

void Tolerances::follow_mode() {
  for (std::size_t i = 0; i < states_.size(); ++i) scales_[states_[i]].peak = peaks_[i];
  const std::vector<double>& x = machine_.now().coordinates;
  states_.clear();
  peaks_.assign(x.size(), 0);
  for (const core::Coordinate& coordinate : machine_.mode().mode().coordinates) {
    peaks_[states_.size()] = std::max(scales_[coordinate.state].peak, std::abs(x[states_.size()]));
    states_.push_back(coordinate.state);
  }
  refresh();
}

void Tolerances::refresh() {
  const auto& states = machine_.outline().states;
  double overall = 0;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Scale& scale = scales_[states_[i]];
    double& level = levels_[states[states_[i]].island];
    level = std::max(level, std::max(peaks_[i], scale.expected) / scale.root_capacity);
    overall = std::max(overall, level);
  }
  const double share = std::max(1e-5 * rtol_, 1e-16);
  lacks_scale_ = false;
  floors_.resize(peaks_.size());
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Scale& scale = scales_[states_[i]];
    const double level = levels_[states[states_[i]].island];
    lacks_scale_ = lacks_scale_ || level == 0;
    floors_[i] = atol_.value_or(
        std::max({share * scale.root_capacity * std::max(level, 1e-8 * overall), scale.noise, least_floor}));
  }
  // Algebraic coordinates are in no error test; their weights only say when Newton's iteration may end.
  const auto algebraic = std::span(peaks_).subspan(states_.size());
  const double largest = algebraic.empty() ? 0 : *std::max_element(algebraic.begin(), algebraic.end());
  for (std::size_t i = states_.size(); i < peaks_.size(); ++i) {
    floors_[i] = peaks_[i] > 0 ? 1e-6 * peaks_[i] + 1e-12 * largest : 1e100;
  }
}

void Tolerances::weights(std::span<const double> x, std::span<double> out) {
  weigh(x.data(), peaks_.data(), floors_.data(), out.data(), x.size(), rtol_, atol_ ? 0 : share_of_peak);
}

std::vector<double> Tolerances::allowed() const {
  std::vector<double> errors(peaks_.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] =
        rtol_ * (std::abs(machine_.now().coordinates[i]) + (atol_ ? 0 : share_of_peak * peaks_[i])) + floors_[i];
  }
  return errors;
}

void Tolerances::publish() {
  const std::vector<double> errors = allowed();
  for (std::size_t i = 0; i < states_.size(); ++i) machine_.resolution()[states_[i]] = errors[i];
}

void Tolerances::look_ahead(double duration) {
  const double now = machine_.now().time;
  std::vector<double> drive(states_.size());
  for (const double part : {0.0, 0.001, 0.381966, 1.0}) {
    const auto point = machine_.at(now + part * duration, machine_.now().coordinates);
    const std::span<const double> rates = machine_.evaluator(core::Purpose::rates)(point);
    for (std::size_t i = 0; i < drive.size(); ++i) {
      if (std::isfinite(rates[i])) drive[i] = std::max(drive[i], std::abs(rates[i]));
    }
  }
  double strongest = 0;
  for (std::size_t i = 0; i < drive.size(); ++i)
    strongest = std::max(strongest, drive[i] / scales_[states_[i]].root_capacity);
  if (strongest == 0) return;
  // Too small a scale costs a few steps, and too large a one costs accuracy: so each rate acts for the shortest time.
  double time = std::min(duration, 1 / fastest_wave(machine_, now));
  std::vector<double> sizes = allowed();
  for (std::size_t i = 0; i < states_.size(); ++i) {
    sizes[i] = std::max(sizes[i], 1e-12 * time * strongest * scales_[states_[i]].root_capacity);
  }
  time = std::clamp(1 / fastest_rate(machine_, sizes), 1e-18 * time, time);
  for (std::size_t i = 0; i < drive.size(); ++i) {
    Scale& scale = scales_[states_[i]];
    scale.expected = std::max(scale.expected, drive[i] * time);
  }
  refresh();
}

void Tolerances::accept_noise(std::span<const double> noise) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (std::isfinite(noise[i]))
      scales_[states_[i]].noise = std::max(scales_[states_[i]].noise / 2, std::abs(noise[i]));
  }
  refresh();
}

}  // namespace bondsim::solvers

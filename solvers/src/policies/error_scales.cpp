#include "solvers/src/policies/error_scales.hpp"

#include "core/src/support/invariant.hpp"
#include "core/src/support/rounding_error.hpp"
#include "solvers/src/policies/amplifiers.hpp"

namespace bondsim::solvers {
namespace {

/// The absolute tolerance, over rtol · peak. It keeps the steps from shrinking where a state passes through 0.
constexpr double peak_share = 0.01;
/// A state beside an offset is allowed this many rtol of its range. At 1, the rule would also bind any ordinary state
/// early in its rise.
constexpr double range_multiple = 10;
/// It is also allowed this many rtol of the offset, but no less than some hundreds of roundings.
constexpr double offset_share = 1e-5;
constexpr double least_offset_accuracy = 1e-13;

/// Peaks fade at most once in this share of the time so far. Over too short a time, a state that passes through 0 would
/// look small, and the steps would shrink after it.
constexpr double fading_interval = 0.03;
/// What follows a transient may be smaller by many decades, and is still wanted. So a peak counts as at most this many
/// times the recent size, but as no less than this share of itself.
constexpr double peak_over_recent = 1e3;
constexpr double least_faded_share = 1e-6;
/// A state that has reached this share of its expected size has begun to move, so that its own peak means something.
constexpr double begun_share = 1e-9;

/// The floor is a share of the value at which a state would hold as much energy as the fullest on its island. In units
/// of rtol, it grows with the island's members, between two bounds: on a large island, a front passes storage after
/// storage, and none need be followed from its faintest trace.
constexpr double floor_per_member = 1e-6;
constexpr double least_floor_share = 1e-5;
constexpr double most_floor_share = 1e-3;
/// Whatever rtol is, a state carries the rounding of its neighbours, present and past.
constexpr double rounding_of_level = 1e-16;
constexpr double rounding_of_highest_level = 1e-15;
/// An island at rest counts as having this share of the highest level anywhere.
constexpr double background_share = 1e-8;
/// The square of its reciprocal must not overflow in a norm.
constexpr double least_floor = 1e-100;
/// Within this share of the run, scales are still looked for: a jump just after the start leaves the first look nothing
/// to see.
constexpr double opening_share = 1e-15;

/// A state near 0, which is allowed less than this many rtol of its range, needs no refinement.
constexpr double least_refined_share = 0.03;

/// Each loosening multiplies the floors by this, up to a limit at which a floor reaches the peak's share.
constexpr double slack_factor = 10;
constexpr double most_slack = 1e4;

/// Noise is forgotten by half at each measurement, as one may be low by chance. It is hardly low by four decades, so
/// then the noise has gone, and is forgotten faster.
constexpr double slow_forgetting = 2;
constexpr double fast_forgetting = 30;
constexpr double vanished_noise = 1e-4;

/// Algebraic coordinates are in no error test. Their weights only say when Newton's iteration may end: within these
/// shares of the coordinate, of the largest one, and for each unit of slack, of the coordinate's peak.
constexpr double algebraic_accuracy = 1e-7;
constexpr double algebraic_rounding = 1e-12;
constexpr double algebraic_slack = 1e-9;

/// Switches can make thousands of modes, and the first few show a model's laws.
constexpr std::size_t most_examined_modes = 8;
/// Enough for a sudden inflow to give an amplifier a size of its own.
constexpr int steps_of_release = 8;
/// An amplifier that is exactly 0 keeps this share of its floor, as the first of an inflow is a seed too.
constexpr double unseeded_share = 1e-12;

BONDSIM_VECTORISED void weigh(const double* __restrict x, double* __restrict lowest, double* __restrict highest,
                              const double* __restrict peaks, const double* __restrict ranges,
                              const double* __restrict floors, double* __restrict out, std::size_t count,
                              const ErrorScales::Rule rule) {
  for (std::size_t i = 0; i < count; ++i) {
    lowest[i] = x[i] < lowest[i] ? x[i] : lowest[i];
    highest[i] = x[i] > highest[i] ? x[i] : highest[i];
    const double recent = highest[i] - lowest[i];
    out[i] = 1 / (rule.allowed(std::abs(x[i]), peaks[i] > recent ? peaks[i] : recent, ranges[i] + recent) + floors[i]);
  }
}

}  // namespace

ErrorScales::ErrorScales(const core::Context& context, double rtol, std::optional<double> atol, double span)
    : rtol_(rtol),
      atol_(atol),
      start_(context.state().time),
      span_(span),
      opening_ends_(start_ + opening_share * span),
      islands_(context.description().island_count + 1) {
  const auto& states = context.description().states;
  scales_.reserve(states.size());
  for (const core::StateId id : states.ids()) {
    ++islands_[states[id].island].members;
    scales_.add({context.system().root_capacity(id), states[id].island, states[id].is_signal});
  }
  follow_mode(context);
}

ErrorScales::Rule ErrorScales::rule() const {
  if (atol_) return {rtol_, 0, 1, 1};
  return {rtol_, peak_share * rtol_, range_multiple * rtol_,
          slack_ * std::max(offset_share * rtol_, least_offset_accuracy)};
}

void ErrorScales::follow_mode(const core::Context& context) {
  if (!states_.empty()) refresh(context.state().time);
  states_.clear();
  for (const core::Coordinate& coordinate : context.mode().mode().coordinates) states_.push_back(coordinate.state);
  if (!atol_ && examined_.size() < most_examined_modes && std::ranges::count(examined_, context.state().key) == 0) {
    examined_.push_back(context.state().key);
    for (const core::StateId id : find_amplifiers(context, start_, span_)) scales_[id].is_amplifier = true;
  }
  amplifiers_.clear();
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (scales_[states_[i]].is_amplifier) amplifiers_.push_back(i);
  }
  lowest_ = highest_ = context.state().coordinates;
  for (std::vector<double>* array : {&peaks_, &ranges_, &floors_, &quiet_floors_}) array->resize(states_.size());
  refresh(context.state().time);
}

void ErrorScales::review(const core::ModelState& state) {
  if (state.time - faded_at_ > fading_interval * (state.time - start_)) {
    faded_at_ = state.time;
    fade(state.coordinates);
  }
  refresh(state.time);
}

void ErrorScales::fade(std::span<const double> x) {
  for (Island& island : islands_) island.level = 0;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    Scale& scale = scales_[states_[i]];
    scale.lowest = std::min(scale.lowest, lowest_[i]);
    scale.highest = std::max(scale.highest, highest_[i]);
    const double peak = std::max(-scale.lowest, scale.highest);
    const double recent = std::max(-lowest_[i], highest_[i]);
    scale.faded_peak =
        std::clamp(peak_over_recent * recent, std::min(least_faded_share * slack_ * slack_, 1.0) * peak, peak);
    if (peak > begun_share * scale.expected)
      scale.expected = peak > scale.expected ? 0 : std::min(scale.expected, peak_over_recent * peak);
    lowest_[i] = highest_[i] = x[i];
  }
}

void ErrorScales::refresh(double time) {
  double overall = 0;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    Scale& scale = scales_[states_[i]];
    scale.lowest = std::min(scale.lowest, lowest_[i]);
    scale.highest = std::max(scale.highest, highest_[i]);
    peaks_[i] = scale.faded_peak = std::max({scale.faded_peak, -lowest_[i], highest_[i]});
    ranges_[i] = scale.highest - scale.lowest;
    Island& island = islands_[scale.island];
    island.level = std::max(island.level, std::max(peaks_[i], scale.expected) / scale.root_capacity);
    island.highest_level = std::max(island.highest_level, std::max(-scale.lowest, scale.highest) / scale.root_capacity);
    overall = std::max({overall, island.level, island.highest_level});
  }

  lacks_scale_ = time < opening_ends_;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Scale& scale = scales_[states_[i]];
    const Island& island = islands_[scale.island];
    lacks_scale_ = lacks_scale_ || island.level == 0;
    const double share = std::max(
        std::clamp(floor_per_member * island.members, least_floor_share, most_floor_share) * rtol_, rounding_of_level);
    // A signal is in any unit, so energy says nothing about it once it has a size of its own.
    const double background = scale.is_signal && island.level > 0 ? 0 : background_share * overall;
    const double floor = std::max(share * std::max(island.level, background),
                                  std::min(share, rounding_of_highest_level) * island.highest_level);
    quiet_floors_[i] = atol_.value_or(std::max(slack_ * floor * scale.root_capacity, least_floor));
    floors_[i] = atol_.value_or(std::max(quiet_floors_[i], scale.noise));
  }
}

void ErrorScales::weights(std::span<const double> x, std::span<double> out) {
  core::invariant(x.size() >= states_.size() && out.size() == x.size(), "the error scales have followed the mode");
  weigh(x.data(), lowest_.data(), highest_.data(), peaks_.data(), ranges_.data(), floors_.data(), out.data(),
        states_.size(), rule());
  for (std::size_t i = 0; refinement_ > 1 && slack_ == 1 && i < states_.size(); ++i) {
    if (1 / out[i] < least_refined_share * rtol_ * ranges_[i]) continue;
    const double rounding = core::input_rounding * std::abs(x[i]) + scales_[states_[i]].noise;
    out[i] = std::max(out[i], 1 / (1 / (refinement_ * out[i]) + rounding));
  }
  weigh_amplifiers(x, out);
  double largest = 0;
  for (const double value : x.subspan(states_.size())) largest = std::max(largest, std::abs(value));
  algebraic_peaks_.resize(x.size() - states_.size());
  for (std::size_t i = states_.size(); i < x.size(); ++i) {
    double& peak = algebraic_peaks_[i - states_.size()];
    peak = std::max(peak, std::abs(x[i]));
    out[i] = 1 / (algebraic_accuracy * std::abs(x[i]) + algebraic_rounding * largest +
                  algebraic_slack * (slack_ - 1) * peak + least_floor);
  }
}

void ErrorScales::weigh_amplifiers(std::span<const double> x, std::span<double> out) {
  holds_amplifier_ = false;
  released_steps_ = std::max(released_steps_ - 1, 0);
  if (released_steps_ > 0 || slack_ >= most_slack) return;
  for (const std::size_t i : amplifiers_) {
    const Scale& scale = scales_[states_[i]];
    // What has passed through 0 is no amount.
    if (std::min(scale.lowest, lowest_[i]) < -floors_[i] && std::max(scale.highest, highest_[i]) > floors_[i]) continue;
    const double own = x[i] != 0 ? rtol_ * std::abs(x[i]) : unseeded_share * floors_[i];
    const double weight = 1 / (own + least_floor);
    holds_amplifier_ = holds_amplifier_ || weight > slack_factor * out[i];
    out[i] = std::max(out[i], weight);
  }
}

bool ErrorScales::release_amplifiers() {
  if (!std::exchange(holds_amplifier_, false)) return false;
  released_steps_ = steps_of_release;
  return true;
}

std::vector<double> ErrorScales::allowed(std::span<const double> x) const {
  core::invariant(x.size() >= states_.size(), "the error scales have followed the mode");
  const Rule formula = rule();
  std::vector<double> errors(states_.size());
  for (std::size_t i = 0; i < errors.size(); ++i)
    errors[i] = formula.allowed(std::abs(x[i]), peaks_[i], range(i)) + floors_[i];
  return errors;
}

std::vector<double> ErrorScales::uncertainty(std::span<const double> x) const {
  std::vector<double> errors = allowed(x);
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] += rule().of_peak * ranges_[i];
  return errors;
}

ErrorScales::Speed ErrorScales::relative_speed(std::span<const double> rates, bool with_noise) const {
  Speed fastest;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const double least_range = (with_noise ? floors_ : quiet_floors_)[i] / rtol_;
    const double speed = std::abs(rates[i]) / (range(i) + least_range);
    if (speed > fastest.value) fastest = {speed, range(i) > least_range};
  }
  return fastest;
}

void ErrorScales::expect(std::span<const double> sizes, double time) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    double& expected = scales_[states_[i]].expected;
    expected = std::max(expected, sizes[i]);
  }
  refresh(time);
}

bool ErrorScales::loosen(double time) {
  if (slack_ >= most_slack || atol_) return false;
  slack_ *= slack_factor;
  refresh(time);
  return true;
}

bool ErrorScales::tighten(double time) {
  if (slack_ == 1) return false;
  slack_ /= slack_factor;
  refresh(time);
  return true;
}

void ErrorScales::accept_noise(std::span<const double> noise, double time) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (!std::isfinite(noise[i])) continue;
    double& kept = scales_[states_[i]].noise;
    kept = std::max(kept / (noise[i] < vanished_noise * kept ? fast_forgetting : slow_forgetting), noise[i]);
  }
  refresh(time);
}

bool ErrorScales::is_set_by_noise(std::span<const double> x) const {
  if (atol_) return false;
  const std::vector<double> errors = allowed(x);
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (scales_[states_[i]].noise > errors[i] / 2) return true;
  }
  return false;
}

}  // namespace bondsim::solvers

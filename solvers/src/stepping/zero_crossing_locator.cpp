#include "solvers/src/stepping/zero_crossing_locator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/support/invariant.hpp"
#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

/// A stretch is resolved if each indicator leaves its chord by less than this share of its distance from crossing, or,
/// where it does cross, of its change.
constexpr double bend_over_distance = 1.0 / 3;
constexpr double bend_over_change = 3e-3;
/// What this many divisions of one step do not resolve is noise.
constexpr std::size_t max_divisions = 300;

/// The first stride, over the span of the run. It doubles at most from one stretch to the next.
constexpr double first_stride_share = 1e-6;
constexpr double stride_growth = 2;
/// The bend goes with the square of the width, and the next stride aims this far below the limit, as a step size does.
constexpr double stride_safety = 0.8;
/// A stretch below this coarseness, which the step cut short, says nothing against the stride. One that had to be
/// divided shortens it by at most this factor.
constexpr double easy_coarseness = 0.5;
constexpr double stride_decay = 1.2;
/// No stride is below these shares of the step, which bounds the work, and of the clock, which must move.
constexpr double least_share_of_step = 1e-4;
constexpr double least_share_of_clock = 1e-12;

/// A crossing is located to within this share of the step, and a few roundings of the clock.
constexpr double located_share = 1e-13;
constexpr double clock_rounding = 4 * core::epsilon;
/// The Illinois method needs fewer rounds than this on a smooth indicator. After them, the bracket is halved.
constexpr int secant_rounds = 20;
/// Rounding may hold a relation's argument at exactly 0 for this share of a step. For longer, it is meant to be 0.
constexpr double longest_tie = 1e-2;

}  // namespace

double ZeroCrossingLocator::first_stride(double span) { return first_stride_share * span; }

void ZeroCrossingLocator::take(Sample& sample, double clock) {
  sample.clock = clock;
  indicators_->at(clock, sample.values);
  core::invariant(sample.values.size() == start_.values.size(), "the event indicators are taken anew after a jump");
}

bool ZeroCrossingLocator::has_crossed(const Sample& sample) const {
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    if (sample.values[i] < level(i)) return true;
  }
  return false;
}

double ZeroCrossingLocator::coarseness(const Sample& left, const Sample& middle, const Sample& right) const {
  double worst = 0;
  for (std::size_t i = 0; i < left.values.size(); ++i) {
    const double change = right.values[i] - left.values[i];
    const double bend = std::abs(middle.values[i] - left.values[i] - core::golden_section * change);
    const double distance = std::min({left.values[i], middle.values[i], right.values[i]}) - level(i);
    if (bend > 0)
      worst = std::max(worst, bend / std::max(bend_over_distance * distance, bend_over_change * std::abs(change)));
  }
  return worst;
}

/// True if it has put the first crossing between before_ and after_. `left` has not crossed.
bool ZeroCrossingLocator::scan(const Sample& left, const Sample& right, std::size_t depth) {
  Sample& middle = middles_.at(depth);
  const double width = right.clock - left.clock;
  take(middle, left.clock + core::golden_section * width);
  const double coarse = coarseness(left, middle, right);
  if (coarse > 1 && depth < max_depth && ++divisions_ < max_divisions)
    return scan(left, middle, depth + 1) || scan(middle, right, depth + 1);
  const double fitting =
      width * (coarse > 1 ? stride_growth : std::min(stride_growth, stride_safety / std::sqrt(coarse)));
  stride_ = std::max(fitting, depth > 0 ? stride_ / stride_decay : coarse < easy_coarseness ? stride_ : 0);
  const bool is_early = has_crossed(middle);
  if (!is_early && !has_crossed(right)) return false;
  before_ = is_early ? left : middle;
  after_ = is_early ? middle : right;
  return true;
}

ZeroCrossingLocator::Crossing ZeroCrossingLocator::locate(double step) {
  std::vector<double> levels(after_.values.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const bool passes_zero = after_.values[i] < level(i) && before_.values[i] > 0;
    levels[i] =
        passes_zero && (indicators_->locates_all_at_zero || i >= indicators_->first_located_at_zero) ? 0 : level(i);
  }
  const double precision = located_share * step + clock_rounding * after_.clock;
  Sample& trial = middles_[0];
  // Regula falsi, in which an end that stays counts for half as much each time.
  std::array<double, 2> weights{1, 1};
  std::optional<std::size_t> last_moved;
  for (int round = 0; after_.clock - before_.clock > precision; ++round) {
    double part = 1;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (!(after_.values[i] < levels[i])) continue;
      const double above = weights[0] * (before_.values[i] - levels[i]);
      part = std::min(part, above / (above + weights[1] * (levels[i] - after_.values[i])));
    }
    const double width = after_.clock - before_.clock;
    const double advance = round < secant_rounds && part >= 0 ? part * width : width / 2;
    take(trial, before_.clock + std::clamp(advance, precision / 2, width - precision / 2));
    const bool is_past = !std::equal(levels.begin(), levels.end(), trial.values.begin(),
                                     [](double level, double value) { return !(value < level); });
    std::swap(is_past ? after_ : before_, trial);
    const std::size_t moved = is_past ? 1 : 0;
    weights.at(moved) = 1;
    if (moved == std::exchange(last_moved, moved)) weights.at(1 - moved) /= 2;
  }
  // Right on their threshold, x < 0 has changed and x > 0 has not yet. Just past it, they change together.
  const auto has_tie = [&](const Sample& sample) {
    for (std::size_t i = 0; i < indicators_->first_located_at_zero; ++i) {
      if (sample.values[i] == 0 && levels[i] == 0 && before_.values[i] > 0) return true;
    }
    return false;
  };
  for (double delay = precision; has_tie(after_) && delay <= longest_tie * step && after_.clock + delay <= end_.clock;
       delay *= 2) {
    take(trial, after_.clock + delay);
    if (!has_tie(trial) && has_crossed(trial)) std::swap(after_, trial);
  }
  Crossing crossing{after_.clock, {}};
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (after_.values[i] < levels[i]) crossing.indicators.push_back(i);
  }
  return crossing;
}

std::optional<ZeroCrossingLocator::Crossing> ZeroCrossingLocator::first_crossing(double from, double to,
                                                                                 const Indicators& indicators) {
  if (start_.values.empty()) return std::nullopt;
  indicators_ = &indicators;
  start_.clock = from;
  divisions_ = 0;
  while (start_.clock < to) {
    const double stride = std::max({stride_, least_share_of_step * (to - from), least_share_of_clock * to});
    const double end = std::min(to, start_.clock + stride);
    stops_.clear();
    if (indicators.kinks) indicators.kinks(start_.clock, end, stops_);
    stops_.push_back(end);
    for (const double stop : stops_) {
      if (stop <= start_.clock) continue;
      take(end_, stop);
      if (scan(start_, end_, 0)) return locate(to - from);
      std::swap(start_, end_);
    }
  }
  return std::nullopt;
}

}  // namespace bondsim::solvers

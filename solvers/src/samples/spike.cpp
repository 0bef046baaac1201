#include "solvers/src/samples/spike.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace bondsim::solvers {
namespace {

/// How often the values go up or down by more than `least`, in turn.
int swings(std::span<const double> values, double least) {
  if (values.empty()) return 0;
  int count = 0;
  int direction = 0;
  double low = values[0];
  double high = values[0];
  for (const double value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
    const bool rises = direction <= 0 && value - low > least;
    const bool falls = direction >= 0 && high - value > least;
    if (!rises && !falls) continue;
    direction = rises ? 1 : -1;
    low = high = value;
    ++count;
  }
  return count;
}

}  // namespace

Rows largest_rise(std::span<const double> times, std::span<const double> values, double sign, double window) {
  Rows best;
  std::deque<std::size_t> lows;  // Rising in time and in value, so that the first is the lowest of the window.
  for (std::size_t row = 1; row < times.size(); ++row) {
    while (!lows.empty() && (sign * values[lows.back()] >= sign * values[row - 1])) lows.pop_back();
    lows.push_back(row - 1);
    while (lows.size() > 1 && times[row] - times[lows.front()] > window) lows.pop_front();
    if (sign * (values[row] - values[lows.front()]) > sign * (values[best.to] - values[best.from])) {
      best = {lows.front(), row};
    }
  }
  return best;
}

std::optional<Rows> find_spike(std::span<const double> times, std::span<const double> residuals) {
  const double span = times.back() - times.front();
  const double peak = std::ranges::max(residuals, {}, [](double value) { return std::abs(value); });
  const Rows rows = largest_rise(times, residuals, peak < 0 ? -1 : 1, brief_share * span * (1 + 1e-9));
  const double step = std::abs(residuals[rows.to] - residuals[rows.from]);
  const double start = times[rows.from];
  const double end = times[rows.to];
  // Where the rows are far apart, a step is a spike only if it is well above its share of the time.
  if (step <= std::abs(peak) / 2 || end - start >= span / 4) return std::nullopt;
  const auto swings_between = [&](double from, double to) {
    const auto first = std::ranges::lower_bound(times, from) - times.begin();
    const auto last = std::ranges::upper_bound(times, to) - times.begin();
    return swings({residuals.begin() + first, residuals.begin() + last}, step / 3);
  };
  // Right beside it, a spike may fall back.
  const double width = std::max(brief_share * span, end - start);
  const bool is_calm = swings_between(start - 3 * width, start - width) == 0 &&
                       swings_between(end + width, end + 3 * width) == 0 &&
                       swings_between(start - width, end + width) <= 3;
  return is_calm ? std::optional(rows) : std::nullopt;
}

}  // namespace bondsim::solvers

#include "core/src/program/slope_limiter.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/support/numbers.hpp"

namespace bondsim::core {

void SlopeLimiter::begin(std::span<double> z, std::span<const double> step, std::span<const double> slopes) {
  slopes_.assign(slopes.begin(), slopes.end());
  moves_.clear();
  for (std::size_t i = 0; i < z.size(); ++i) {
    moves_.push_back({z[i], step[i]});
    z[i] += step[i];
  }
  trials_ = 0;
}

bool SlopeLimiter::accepts(std::span<double> z, std::span<const double> slopes) {
  constexpr int max_trials = 80;
  if (++trials_ > max_trials) return true;
  for (Move& move : moves_) move.growth = 0;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (places_[i].column >= moves_.size()) continue;
    const double growth = !std::isfinite(slopes[i]) ? infinity : slopes_[i] == 0 ? 0 : std::abs(slopes[i] / slopes_[i]);
    moves_[places_[i].column].growth = std::max(moves_[places_[i].column].growth, growth);
  }
  bool is_settled = true;
  for (std::size_t i = 0; i < moves_.size(); ++i) {
    Move& move = moves_[i];
    const bool is_too_far = move.growth > 1e3;
    if (!is_too_far && (move.share == 1 || move.growth > 10)) continue;
    (is_too_far ? move.unsafe : move.safe) = move.share;
    move.share = move.safe == 0 ? move.unsafe / 8 : (move.safe + move.unsafe) / 2;
    z[i] = move.base + move.share * move.step;
    is_settled = false;
  }
  return is_settled;
}

}  // namespace bondsim::core

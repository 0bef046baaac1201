#include "solvers/src/policies/sliding_detector.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bondsim::solvers {
namespace {

/// A period below this share of the run is quick: that is the pace at which ZenoDetector ends a run.
constexpr double quick_period = 2e-6;
/// One above this share is no chatter, even where hysteresis spaces the changes.
constexpr double slow_period = 1e-2;
/// A motion may be converging on a surface once its period is below this share of its longest. It is asked again each
/// time that the period has shrunk by this factor.
constexpr double converging_period = 1.0 / 16;
constexpr double period_shrinkage = 0.7;
/// One that began so, or that the solver's error keeps from converging, is asked after this many periods that are not
/// slow, and at each double of that.
constexpr std::size_t least_lasting_periods = 256;
/// Each question makes the next wait for one more change, up to this many, so that an irregular pace costs little.
constexpr std::size_t longest_wait = 100;
/// A relation is restless if this many changes, more than a transient brings, are on average less than this share of
/// the run apart. A run at that pace would take seconds.
constexpr std::size_t restless_changes = 100;
constexpr double restless_gap = 1e-5;
/// It stays so until they are this far apart, since hysteresis slows them.
constexpr double calm_gap = 1e-4;

bool is_brief_burst(double duration, double gap) { return duration < static_cast<double>(restless_changes) * gap; }

}  // namespace

bool SlidingDetector::on_crossing(std::span<const std::size_t> relations, double time, double horizon,
                                  bool has_hysteresis) {
  bool is_due = false;
  for (const std::size_t relation : relations) {
    Pace& pace = paces_[relation];
    if (pace.unrest) {
      Unrest& unrest = *pace.unrest;
      const double gap = unrest.was_fast ? calm_gap : restless_gap;
      if (unrest.changes++ == 0) unrest.since = time;
      if (unrest.changes == restless_changes)
        unrest = {.since = time, .was_fast = is_brief_burst(time - unrest.since, gap * horizon)};
      if (unrest.was_fast) {
        // Sliding brings no rest, but may do so later: it is asked once from each side in a burst.
        pace.times = {time, pace.times[0]};
        is_due = is_due || unrest.changes + 2 >= restless_changes;
        continue;
      }
    }
    const double period = time - pace.times[1];
    pace.times = {time, pace.times[0]};
    if (!std::isfinite(period)) continue;
    pace.longest = std::max(pace.longest, period);
    pace.reference = std::max(pace.reference, period);
    pace.quick = period < (has_hysteresis ? slow_period : quick_period) * horizon ? pace.quick + 1 : 0;
    pace.brief = period < slow_period * horizon ? pace.brief + 1 : 0;
    pace.is_oscillating = pace.is_oscillating && pace.brief > 0;
    const bool lasts = pace.brief >= least_lasting_periods && std::has_single_bit(pace.brief);
    const bool converges =
        ++pace.waited > std::min(pace.asked, longest_wait) &&
        period < std::min({slow_period * horizon, converging_period * pace.longest, period_shrinkage * pace.reference});
    // Twice in a row, so that it is asked from both sides.
    if (!converges && !lasts && !std::has_single_bit(pace.quick) && !std::has_single_bit(pace.quick - 1)) continue;
    pace.reference = period;
    pace.waited = 0;
    ++pace.asked;
    is_due = true;
  }
  return is_due;
}

void SlidingDetector::on_sliding(std::size_t relation) {
  Pace& pace = paces_[relation];
  pace = {.unrest = pace.unrest.value_or(Unrest{})};
}

void SlidingDetector::on_oscillating(std::size_t relation) {
  Pace& pace = paces_[relation];
  pace.is_oscillating = true;
  pace.unrest.reset();
}

bool SlidingDetector::is_oscillating(double time, double horizon) const {
  return std::ranges::any_of(paces_, [&](const auto& entry) {
    return entry.second.is_oscillating && time - entry.second.times[0] < slow_period * horizon;
  });
}

bool SlidingDetector::is_restless(double time, double horizon) const {
  return std::ranges::any_of(paces_, [&](const auto& entry) {
    const std::optional<Unrest>& unrest = entry.second.unrest;
    return unrest && unrest->was_fast && is_brief_burst(time - unrest->since, calm_gap * horizon);
  });
}

std::vector<std::size_t> SlidingDetector::suspects(double time, double horizon) const {
  std::vector<std::size_t> relations;
  for (const auto& [relation, pace] : paces_) {
    if (time - pace.times[0] < slow_period * horizon) relations.push_back(relation);
  }
  std::ranges::stable_sort(relations, std::greater{}, [&](std::size_t each) { return paces_.at(each).times[0]; });
  return relations;
}

}  // namespace bondsim::solvers

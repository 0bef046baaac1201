#pragma once

#include <optional>
#include <span>

namespace bondsim::solvers {

/// A spike lies within this part of the run.
constexpr double brief_share = 0.05;

struct Rows {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// The two rows, at most `window` apart or else neighbours, between which `sign · values` rises most.
Rows largest_rise(std::span<const double> times, std::span<const double> values, double sign, double window);

/// The brief stretch in which over half of the largest residual arises, if the residual is calm on both sides of it.
/// One that swings, or goes on changing, has none.
std::optional<Rows> find_spike(std::span<const double> times, std::span<const double> residuals);

}  // namespace bondsim::solvers

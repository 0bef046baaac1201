#include "solvers/src/policies/residual_control.hpp"

#include <algorithm>
#include <cmath>

namespace bondsim::solvers {
namespace {

/// The residual is about proportional to rtol, but not reliably. So a new rtol aims at this share of what is allowed,
/// and differs by a factor within these bounds. All three are empirical.
constexpr double aim_below_goal = 0.2;
constexpr double least_rtol_factor = 1e-3;
constexpr double greatest_rtol_factor = 0.1;
/// A drift counts as this much faster, so that a slight rise does not take the residual past the goal at the end.
constexpr double drift_margin = 1.25;

}  // namespace

double rtol_for_excess(double rtol, double excess) {
  const double factor = std::clamp(aim_below_goal / excess, least_rtol_factor, greatest_rtol_factor);
  return std::pow(10.0, std::round(std::log10(rtol * factor)));
}

double ResidualControl::review(double time, double residual) {
  const double drift = (residual - residual_) / (time - time_);
  // What grows between two reviews only is a transient.
  const double lasting = std::max(0.0, std::min(drift, drift_));
  const double excess = residual < 1 ? drift_margin * lasting * (stop_ - time) / (1 - residual) : 0;
  time_ = time;
  residual_ = residual;
  drift_ = excess > 1 ? 0 : drift;
  return excess;
}

}  // namespace bondsim::solvers

#pragma once

#include <functional>

#include "core/src/system/context.hpp"

// Rounding in the rates, which no step size can get below.
namespace bondsim::solvers {

/// Whether a step is long enough, beside the rounding of the time or clock at which it ends, to measure noise over.
bool is_resolved(double step, double time);

/// What rounding in the rates does to each coordinate in a step of this length, with a margin. `respond` turns errors
/// of the rates into those of the coordinates, in place.
std::vector<double> step_noise(core::Context& context, double step,
                               const std::function<void(std::span<double>)>& respond);

/// The length of step below which the rounding of time shows the laws as a staircase.
double shortest_smooth_step(double time);

/// What the rounding of time alone does to each coordinate in a step of this length, or of the shortest smooth one.
/// Empty if the rates do not change with time.
std::vector<double> time_noise(core::Context& context, double step);

/// Whether a function of time that some law divides by may be 0 within `reach` of now.
bool has_pole_in_time(const core::Context& context, double reach);

/// Whether the coordinate with the largest error hardly moves in a step by more than it is allowed to err. The steps
/// then follow no motion, but rounding, or an oscillation that has long died away and that the method keeps alive.
bool follows_noise(std::span<const double> rates, std::span<const double> weighted_errors,
                   std::span<const double> allowed, double step, double rtol);

}  // namespace bondsim::solvers

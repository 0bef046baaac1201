#pragma once

#include "solvers/src/policies/error_scales.hpp"

// Backward Euler steps that are only tried, to help a method that has failed. Their iteration limits each unknown by
// itself, and so converges among exponential diodes where a method's own does not.
namespace bondsim::solvers {

/// Gives the states the sizes that they are about to reach within `duration`. Behind diodes that still block, the
/// present rates say nothing about those.
void expect_motion(const core::Context& context, ErrorScales& scales, double duration);

enum class Sources : std::uint8_t { moving, held };

/// In DAE form, gives the algebraic coordinates the values that they have after a step in which the states hardly move,
/// and returns its length: at most `longest`, and 0 if there is no such step. Where a blocking diode holds an
/// inductor's current, only the voltage that keeps it so is consistent, and the states alone do not tell it. Brenan,
/// Campbell and Petzold, "Numerical Solution of Initial-Value Problems in DAEs", section 5.3.4.
double make_consistent(core::Context& context, const ErrorScales& scales, double longest, Sources sources);

}  // namespace bondsim::solvers

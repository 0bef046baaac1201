#pragma once

#include "solvers/src/policies/error_scales.hpp"

namespace bondsim::solvers {

/// Whether the rates have no value if the states are moved by about these `probes`, one way or the other.
bool is_at_edge_of_domain(core::Context& context, std::span<const double> probes);

/// Gives states at rest a scale: how far the rates that the sources cause between now and `duration` ahead would move
/// them. Gives about how long those rates last, which is the time scale of the first step. Gives 0 and
/// no scales where no time constant can be measured, as a diode that blocks holds an inductor's current.
double predict_scales(core::Context& context, ErrorScales& scales, double duration);

}  // namespace bondsim::solvers

#pragma once

#include "core/src/system/machine.hpp"

namespace bondsim::solvers {

/// About the largest magnitude among the eigenvalues of ∂f/∂x here, by power iteration on differences.
/// `sizes` gives a change of each coordinate that is small, but well above its rounding.
double fastest_rate(core::Machine& machine, std::span<const double> sizes);

/// The highest angular frequency among the sines and cosines of time.
double fastest_wave(core::Machine& machine, double time);

}  // namespace bondsim::solvers

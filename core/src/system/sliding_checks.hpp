#pragma once

#include "core/src/system/context.hpp"

// What a sliding mode must be checked for after each step.
namespace bondsim::core {

/// The sides agree to within this share of the terms.
constexpr double agreement_share = 1e-9;
/// Beside a flat side, the motion slides this many errors off the surface. It is put back once it is within one, or
/// more than one beyond this.
constexpr double flat_offset_in_errors = 2;

/// Whether the sides of the context's sliding mode still agree on all that they must.
bool sides_agree(Context& context, std::span<const double> errors);
/// Whether the solver's error has carried the motion so far from a surface that it should be put back.
bool has_drifted(Context& context, std::span<const double> errors);

}  // namespace bondsim::core

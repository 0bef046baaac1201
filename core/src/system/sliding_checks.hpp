#pragma once

#include "core/src/system/context.hpp"

// What a sliding mode must be checked for after each step.
namespace bondsim::core {

/// The sides agree to within this share of the terms.
constexpr double agreement_share = 1e-9;
/// Beside a flat side, the motion slides this many errors off the surface. The flat side may begin as far
/// off on the other, so the motion is put back once it is within one error, or more than one beyond both.
constexpr double flat_offset_in_errors = 2;

/// Whether the sides of the context's sliding mode still agree on all that they must.
bool sides_agree(Context& context, std::span<const double> errors);
/// Whether the solver's error has carried the motion so far from a surface that it should be put back.
bool has_drifted(Context& context, std::span<const double> errors);
/// Whether the sides of some surface approach it alike, to within the solver's error, as they do at a point of rest.
bool has_lost_gain(Context& context, std::span<const double> errors);

}  // namespace bondsim::core

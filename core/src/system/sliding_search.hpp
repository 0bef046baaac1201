#pragma once

#include "core/src/system/context.hpp"

// Whether a motion slides, and on which surfaces.
namespace bondsim::core {

struct SlidingQuestion {
  std::vector<std::size_t> relations;  ///< Those on whose surfaces it may slide.
  /// On the first of them it slid until this instant, and was this far from each.
  std::vector<double> drifts;
  std::vector<double> errors{};  ///< How far each state's coordinate may be off.
  double horizon = 0;            ///< The length of the run.
};

/// With the surfaces of the context's mode, before the jumps of an instant.
SlidingQuestion present_surfaces(Context& context);

struct SlidingAnswer {
  /// To go on from, in ODE form: in a sliding mode, or on the side to which a sliding motion leaves. None if the
  /// context's own will do.
  std::optional<ModelState> state{};
  /// The relations about whose surfaces the motion oscillates, too widely to come to rest yet.
  std::vector<std::size_t> oscillating{};
};

/// The context is in no sliding mode, and is not changed.
SlidingAnswer find_sliding(Context& context, const SlidingQuestion& question);

}  // namespace bondsim::core

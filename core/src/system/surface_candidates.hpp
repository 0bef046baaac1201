#pragma once

#include "core/src/system/sliding_search.hpp"

// The surfaces that a state is on, and the relations and frictions that share each.
namespace bondsim::core {

struct SurfaceCandidate {
  /// Dry friction whose flow is 0 on the surface.
  struct Friction {
    SwitchId id;
    std::array<Conduction, 2> positions;  ///< On each side.
  };

  Surface surface;  ///< With only the relations that have it.
  double level;
  double error;  ///< Of its argument.
  bool is_retained;
  double drift;
  int flat_side;  ///< −1 or 1 if the argument stays at its level below or above the surface, as max(x, 0) does.
  std::vector<Friction> frictions{};
};

/// Those of the question's relations, in their order. The state is in ODE form.
std::vector<SurfaceCandidate> surface_candidates(const SystemData& system, const ModelState& state,
                                                 const SlidingQuestion& question);

/// The value of a relation's argument on the nearest surface.
inline double level_of(const Relation& relation, double argument) {
  return relation.op == Op::floor ? std::round(argument) : 0;
}

}  // namespace bondsim::core

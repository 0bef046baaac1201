#pragma once

#include "core/src/system/system_data.hpp"

// The equations of a motion that slides on surfaces, after Filippov. Each variable is a convex combination of its
// values on the sides, with the weights that keep the motion on the surfaces.
namespace bondsim::core {

/// What a sliding mode adds. A *corner* is a choice of sides: corner 0 has side 0 of every surface, and corner j + 1
/// differs from it in surface j alone.
struct Sliding {
  /// The unknown `own` is a copy of the unknown `there` of a corner's mode.
  struct Copy {
    std::size_t own;
    std::size_t corner;
    std::size_t there;
  };

  /// None is negative while the mode is right. First, for each surface, how fast side 0 and side 1 lead back to it.
  /// The rest are those of the relations and commanded switches that differ between the corners.
  std::vector<Var> margins;
  /// For each surface: its argument, the speed of that, and the derivative of Surface::order in corner 0 and on side 1
  /// of each surface.
  std::vector<Var> approaches;
  /// The speeds of the surfaces of order 2 whose sides agree only while the speed is 0.
  std::vector<Var> rest_speeds;
  /// For each surface, what side 1 adds to each coordinate's rate.
  std::vector<Var> pushes;
  /// Pairs of what must be 0 for the motion to be unique and free of jumps, and the size of its terms.
  std::vector<Var> agreements;
  std::vector<Copy> copies;
};

/// The mode of a key that has surfaces, in ODE form. It has a conflict if the sides have different states.
SystemData::Outcome sliding_mode(const SystemData& system, const ModeKey& key);

/// The context's state on side 0 of its surfaces, in ODE form.
ModelState without_surfaces(Context& context);

/// The solver-failure of a sliding motion that cannot be followed, for the reason `why`.
Finding sliding_failure(const SystemData& system, const ModeKey& key, double time, std::string_view why);

}  // namespace bondsim::core

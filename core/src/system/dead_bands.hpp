#pragma once

#include <optional>

#include "core/src/expression/expression.hpp"

namespace bondsim::core {

/// A range of one argument over which a law is 0, as that of a check valve is while it is shut.
struct DeadBand {
  struct Edge {
    double inside;   ///< The last argument at which the law is 0.
    double outside;  ///< The first at which it is not.
    double slope;    ///< Of a short chord from here outwards; 0 where the band has no end.
  };

  Edge low;
  Edge high;
  double modulation;  ///< What stood for the arguments that vary, in those slopes.
};

/// The band nearest to 0. `arguments` are NaN where they vary, and the law must be 0 in the band whatever those are.
/// None if the law jumps at an edge, or has one sign beyond both.
std::optional<DeadBand> find_dead_band(const Expression& law, std::vector<double> arguments, std::size_t argument);

}  // namespace bondsim::core

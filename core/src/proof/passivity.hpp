#pragma once

#include "core/src/system/system_data.hpp"

namespace bondsim::core {

/// What the laws show about every trajectory, for one set of parameter values.
struct Proofs {
  std::vector<std::pair<Owner, Proof>> elements;  ///< At least one for each element that should be passive.
  std::vector<Finding> findings;                  ///< A point for each refuted law.
  bool has_gap = false;                           ///< Something besides those elements is not shown to be passive.
};

Proofs prove_passivity(const SystemData& system);

}  // namespace bondsim::core

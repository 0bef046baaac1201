#pragma once

#include "core/src/system/system_data.hpp"

namespace bondsim::core {

/// What the laws show about every trajectory, for one set of parameter values.
struct Proofs {
  std::vector<std::pair<Owner, Proof>> elements;  ///< At least one for each element that should be passive.
  std::vector<Finding> findings;                  ///< A point for each refuted law.
};

Proofs prove_passivity(const SystemData& system);

}  // namespace bondsim::core

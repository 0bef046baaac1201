#include "core/src/proof/passivity.hpp"

namespace bondsim::core {

Proofs prove_passivity(const SystemData& system) {
  const Ledger& ledger = system.outline().ledger;
  return {ledger.proofs, {}, ledger.has_modulated_ratio};
}

}  // namespace bondsim::core

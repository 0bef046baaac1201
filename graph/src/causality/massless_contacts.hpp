#pragma once

#include "graph/src/causality/causal_graph.hpp"

namespace bondsim::graph {

/// Where a source or a spring sets a contact's force, the contact must give its speed. Its law fixes none in the gap,
/// nor at the first touch. So such a contact also gets a faint drag, whose power it dissipates.
void define_massless_contacts(const CausalGraph& causal, Equations& equations);

}  // namespace bondsim::graph

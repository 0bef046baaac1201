#pragma once

#include "graph/src/causality/causal_graph.hpp"

// Causality in the modeller's terms.
namespace bondsim::graph {

/// The ports whose values fix a wire.
std::vector<PortId> ports_behind(const CausalGraph& causal, WireId wire);

/// The conflicts of the sources that were overruled, hop by hop. Sources of 0 contradict nothing among themselves.
core::Conflict explain_conflicts(const CausalGraph& causal, const core::Structure& structure);

/// A warning for the levels that nothing fixes, but for those that open switches leave.
std::vector<Finding> floating_warnings(const CausalGraph& causal, const core::Structure& structure);

std::vector<BondCausality> causal_strokes(const CausalGraph& causal);

}  // namespace bondsim::graph

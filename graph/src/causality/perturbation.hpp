#pragma once

#include "core/src/system/perturbation.hpp"
#include "graph/src/causality/causal_graph.hpp"

namespace bondsim::graph {

/// Adds a change to each source, and to each signal that the key names. The mode has its coordinates, and has taken
/// no derivative by time yet.
core::Perturbation perturb(const CausalGraph& causal, core::Mode& mode);

}  // namespace bondsim::graph

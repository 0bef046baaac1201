#pragma once

#include "graph/src/causality/junction_solution.hpp"

// The parts of a mode that concern switching: the conditions for leaving it, and the impulses on entering it.

namespace bondsim::graph {

/// Fills Mode::margins and Mode::positions. `shares` are those that share_loads() gives.
void define_margins(const CausalGraph& causal, const IndexedVector<SwitchId, Var>& shares, core::Mode& mode);
/// Fills Mode::impulses and Mode::works. `impulses` are each wire's integral over a jump; empty if all are 0.
void define_impulses(const CausalGraph& causal, const IndexedVector<WireId, Var>& impulses, core::Mode& mode);
/// Fills Mode::selection_pivots, once the mode has its coordinates. `dependents` are the ports of its dependent
/// storages.
void define_selection_pivots(const CausalGraph& causal, std::span<const PortId> dependents, core::Mode& mode);

/// The loss of each FlatLaw, and the claim that it can pass what the given initial values ask of it.
void define_flat_laws(const CausalGraph& causal, core::Mode& mode);

/// If given initial values and sources alone fix what a port's law should give, one of those states.
std::optional<StateId> given_state_through(const CausalGraph& causal, PortId id);

}  // namespace bondsim::graph

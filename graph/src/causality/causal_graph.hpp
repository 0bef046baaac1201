#pragma once

#include "graph/src/causality/assignment.hpp"
#include "graph/src/network/bond_graph.hpp"

namespace bondsim::graph {

/// A bond graph in one mode, with causality assigned.
struct CausalGraph {
  CausalGraph(const BondGraph& bond_graph, core::ModeKey mode_key);

  const BondGraph& graph;
  const Network& network;
  core::ModeKey key;
  /// In this mode a switch is a source of 0 or of the size of its force, and a yielding one is a resistor. A
  /// FlatLaw that does not block is a plain resistor.
  const IndexedVector<PortId, Port>& ports() const { return switched_.empty() ? network.ports : switched_; }

  Assignment assignment;

  [[nodiscard]] bool has_preferred_causality(PortId port) const { return assignment.sides[port] == ports()[port].sets; }

 private:
  IndexedVector<PortId, Port> switched_;
};

/// The equations of the mode, or why there are none.
std::variant<core::Mode, core::Conflict> derive_mode(const CausalGraph& causal, const core::Structure& structure);

}  // namespace bondsim::graph

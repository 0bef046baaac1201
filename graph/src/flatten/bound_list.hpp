#pragma once

#include "graph/src/network/bond_graph.hpp"

namespace bondsim::graph {

/// Adds bounds to a graph, once its discontinuities have become relations: those of a bound then cause no events.
class BoundList {
 public:
  explicit BoundList(BondGraph& graph) : graph_(graph) {}

  /// One of `valid`, or of the same rank: it ends the run unless the model says `invalid: warn`.
  void add_validity(Var margin, BoundOrigin origin, std::string_view label, bool is_intricate = false) {
    add({margin, !graph_.description.settings.goes_on_if_invalid, is_intricate}, origin, label);
  }
  void add(core::Bound bound, BoundOrigin origin, std::string_view label);

 private:
  BondGraph& graph_;
  std::map<std::string, std::uint32_t, std::less<>> labels_;
};

/// Where the user declared the element or, if it is part of a library component, that component.
Location own_location(const BondGraph& graph, Owner owner);

/// Warns once the pressure of a linear hydraulic C falls below vacuum. It is no error, as that pressure may be a
/// difference, or a small signal about an operating point.
void watch_pressures(BondGraph& graph, BoundList& bounds);

/// Ends a run in which a port's law takes the root of what is negative by more than the solver's error.
void watch_roots(BondGraph& graph, BoundList& bounds);

/// See core::Structure::breach().
Finding describe_breach(const BondGraph& graph, std::size_t bound, std::string_view when);

}  // namespace bondsim::graph

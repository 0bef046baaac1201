#include "graph/src/causality/causal_graph.hpp"

namespace bondsim::graph {
namespace {

void place_flat_law(Port& port, const FlatLaw& law, core::Conduction conduction) {
  port.role = conduction == core::Conduction::blocking ? Port::Role::source : Port::Role::resistor;
  port.relation.value = Equations::zero;
  if (conduction == core::Conduction::blocking || conduction == core::Conduction::yielding) return;
  port.relation.value = core::is_backwards(conduction) ? law.backwards : law.forwards;
  port.switch_id = none<SwitchId>;
}

}  // namespace

CausalGraph::CausalGraph(const BondGraph& bond_graph, core::ModeKey mode_key)
    : graph(bond_graph), network(graph.network), key(std::move(mode_key)) {
  if (!key.switches.empty()) switched_ = network.ports;
  for (Port& port : switched_) {
    if (port.role != Port::Role::switched) continue;
    const core::Conduction conduction = key.switches[port.switch_id];
    if (const auto flat = network.flat_laws.find(port.switch_id); flat != network.flat_laws.end()) {
      place_flat_law(port, flat->second, conduction);
      continue;
    }
    const bool conducts = conduction != core::Conduction::blocking && conduction != core::Conduction::yielding;
    port.role = conduction == core::Conduction::yielding ? Port::Role::resistor : Port::Role::source;
    port.sets = conducts ? Side::effort : Side::flow;
    const Var value =
        core::is_at_limit(conduction) ? graph.description.switches[port.switch_id].control : port.relation.value;
    port.relation = {.result = network.wires[port.wire(port.sets)], .value = conducts ? value : Equations::zero};
  }
  assignment = assign_causality(network, ports(), graph.description, graph.description.equations, key);
}

}  // namespace bondsim::graph

#include "graph/src/causality/load_sharing.hpp"

#include "core/src/expression/expression_builder.hpp"
#include "core/src/support/traversal.hpp"
#include "graph/src/causality/elimination.hpp"
#include "graph/src/causality/junction_solution.hpp"

namespace bondsim::graph {
namespace {

/// A friction's weight in the sharing is at least this share of all, so that a released brake leaves the equations
/// regular. Its limit still holds.
constexpr double least_friction_weight = 1e-6;

using Type = core::Switch::Type;

bool is_of_type(const CausalGraph& causal, const Port& port, Type type) {
  return port.switch_id != none<SwitchId> && causal.graph.description.switches[port.switch_id].type == type;
}

/// Those of these switches whose flow follows from sources of 0 alone.
std::vector<PortId> held_among(const CausalGraph& causal, std::span<const PortId> switches) {
  if (switches.empty()) return {};
  const Network& network = causal.network;
  const Assignment& assignment = causal.assignment;
  const Equations& equations = causal.graph.description.equations;
  Elimination elimination(network.wires.size());
  std::size_t rows = 0;
  IndexedVector<WireId, bool> is_seen(network.wires.size(), false);
  std::vector<WireId> waiting;
  for (const PortId id : switches) waiting.push_back(causal.ports()[id].flow);
  while (!waiting.empty()) {
    const WireId wire = waiting.back();
    waiting.pop_back();
    if (is_seen[wire]) continue;
    is_seen[wire] = true;
    std::vector<Elimination::Entry> entries;
    if (const RowId row = assignment.row_of[wire]; row != none<RowId>) {
      for (const RowTerm& term : network.rows[row]) {
        entries.push_back({term.wire, network.sample(term, equations)});
        waiting.push_back(term.wire);
      }
    } else if (const PortId port = assignment.port_of[wire]; port != none<PortId>) {
      if (causal.has_preferred_causality(port) && is_zero_source(causal.ports()[port], equations))
        entries.push_back({wire, 1});
    }
    if (entries.empty()) continue;
    elimination.add_row(std::move(entries));
    ++rows;
  }
  for (const PortId id : switches) elimination.add_row({{causal.ports()[id].flow, 1}});
  elimination.pivot_markowitz(rows);
  std::vector<PortId> held;
  for (std::size_t i = 0; i < switches.size(); ++i) {
    if (elimination.is_zero(rows + i)) held.push_back(switches[i]);
  }
  return held;
}

/// Each friction's static force over the sum of all. One that reads the bonds may depend on its own share, and has the
/// weight 1 instead.
IndexedVector<SwitchId, Var> friction_weights(const CausalGraph& causal, Equations& equations) {
  static const core::Expression weight = core::make_law(2, [](std::span<const core::Term> x) {
    const core::Term share = apply(core::Op::or_else, x[0] / x[1], x[0].literal(1));
    return apply(core::Op::max, share, x[0].literal(least_friction_weight));
  });
  static const core::Expression size =
      core::make_law(1, [](std::span<const core::Term> x) { return apply(core::Op::abs, x[0]); });
  const core::ModelDescription& description = causal.graph.description;
  const auto inputs = [&](Var variable) { return description.equations.inputs(variable); };
  IndexedVector<Var, bool> reads_bonds(description.equations.size(), false);
  for (const Var wire : causal.network.wires) reads_bonds[wire] = true;
  std::vector<Var> limits;
  for (const core::Switch& each : description.switches) limits.push_back(each.control);
  for (const Var variable : core::post_order<Var>(reads_bonds.size(), limits, inputs)) {
    for (const Var input : inputs(variable)) reads_bonds[variable] = reads_bonds[variable] || reads_bonds[input];
  }
  IndexedVector<SwitchId, Var> weights(description.switches.size(), Equations::one);
  std::vector<SwitchId> weighed;
  std::vector<Product> sizes;
  for (const SwitchId id : description.switches.ids()) {
    const core::Switch& each = description.switches[id];
    const std::span<const Var> read = inputs(each.control);
    const bool reads_own_flow_alone = !read.empty() && std::all_of(read.begin(), read.end(), [&](Var x) {
      return x == each.flow || !reads_bonds[x];
    });
    if (each.type != core::Switch::Type::friction || (reads_bonds[each.control] && !reads_own_flow_alone)) continue;
    equations.set_owner(each.owner);
    weighed.push_back(id);
    sizes.push_back({Equations::one, equations.apply(size, std::array{each.control})});
  }
  const Var total = equations.sum(sizes);
  for (std::size_t i = 0; i < weighed.size(); ++i)
    weights[weighed[i]] = equations.apply(weight, std::array{sizes[i].variable, total});
  return weights;
}

void share_among(const CausalGraph& causal, Type type, std::vector<PortId> redundant, Equations& equations,
                 IndexedVector<SwitchId, Var>& shares) {
  std::erase_if(redundant, [&](PortId id) { return !is_of_type(causal, causal.ports()[id], type); });
  std::vector<PortId> holding;
  std::vector<PortId> giving;
  for (const PortId id : causal.ports().ids()) {
    const Port& port = causal.ports()[id];
    if (port.sets == Side::effort && causal.network.flat_laws.contains(port.switch_id)) continue;
    if (!is_of_type(causal, port, type) || port.role != Port::Role::source || !causal.has_preferred_causality(id))
      continue;
    (port.sets == Side::flow ? holding : giving).push_back(id);
  }
  if (type == Type::commanded || (type == Type::diode && holding.empty())) giving.clear();
  const std::vector<PortId> held = held_among(causal, giving);
  if (redundant.empty() && held.empty()) return;

  const IndexedVector<SwitchId, Var> weights = type == Type::friction
                                                   ? friction_weights(causal, equations)
                                                   : IndexedVector<SwitchId, Var>(shares.size(), Equations::one);
  std::vector<JunctionSolution::Input> inputs;
  for (const PortId id : holding) {
    const Port& port = causal.ports()[id];
    equations.set_owner(port.owner);
    inputs.push_back({port.flow, equations.product(equations.reciprocal(weights[port.switch_id]),
                                                   causal.network.wires[port.effort])});
  }
  const IndexedVector<WireId, Var> creep = JunctionSolution(causal, equations).respond(inputs);
  const auto share_of = [&](const Port& port) {
    equations.set_owner(port.owner);
    return equations.product(weights[port.switch_id], creep[port.flow]);
  };
  for (const PortId id : redundant) {
    const Port& port = causal.ports()[id];
    const Var effort = causal.network.wires[port.effort];
    equations.define_unknown(effort, equations.difference(share_of(port), effort));
  }
  for (const PortId id : held) shares[causal.ports()[id].switch_id] = share_of(causal.ports()[id]);
}

}  // namespace

std::vector<PortId> redundant_switches(const CausalGraph& causal) {
  std::vector<PortId> ports = causal.assignment.non_preferred;
  std::erase_if(ports, [&](PortId id) {
    const SwitchId each = causal.ports()[id].switch_id;
    return each == none<SwitchId> || causal.key.switches[each] != core::Conduction::blocking ||
           causal.ports()[id].sets != Side::flow;
  });
  return ports;
}

IndexedVector<SwitchId, Var> share_loads(const CausalGraph& causal, std::span<const PortId> redundant,
                                         core::Mode& mode) {
  IndexedVector<SwitchId, Var> shares(causal.key.switches.size(), none<Var>);
  if (shares.empty()) return shares;
  for (const Type type : {Type::commanded, Type::diode, Type::friction})
    share_among(causal, type, {redundant.begin(), redundant.end()}, mode.equations, shares);
  return shares;
}

}  // namespace bondsim::graph

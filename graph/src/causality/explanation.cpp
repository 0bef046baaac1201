#include "graph/src/causality/explanation.hpp"

#include <unordered_map>

#include "core/src/support/traversal.hpp"

namespace bondsim::graph {
namespace {

std::string side_name(Side side) { return side == Side::effort ? "effort" : "flow"; }

/// The wires that `target` depends on, itself included. Paths whose gains cancel do not count: a branch voltage does
/// not depend on what shifts both of its node potentials.
IndexedVector<WireId, bool> dependencies(const CausalGraph& causal, WireId target) {
  const Network& network = causal.network;
  const Groups<WireId, WireId> inputs(network.wires.size(), [&](const auto& add) {
    for (const WireId wire : network.wires.ids()) {
      const RowId row = causal.assignment.row_of[wire];
      if (row == none<RowId>) continue;
      for (const RowTerm& term : network.rows[row]) {
        if (term.wire != wire) add(wire, term.wire);
      }
    }
  });
  bool has_loop = false;
  std::vector<WireId> order = core::post_order(
      network.wires.size(), std::span<const WireId>(&target, 1), [&](WireId wire) { return inputs[wire]; },
      [&](WireId /*unused*/) { has_loop = true; });
  IndexedVector<WireId, double> gain(network.wires.size(), 0);
  IndexedVector<WireId, double> size(network.wires.size(), 0);
  IndexedVector<WireId, bool> matters(network.wires.size(), false);
  const auto sample = [&](const RowTerm& term) { return network.sample(term, causal.graph.description.equations); };
  gain[target] = 1;
  std::reverse(order.begin(), order.end());
  for (const WireId next : order) {
    matters[next] = has_loop || std::abs(gain[next]) > 1e-10 * size[next];
    const RowId row = causal.assignment.row_of[next];
    if (row == none<RowId> || !matters[next]) continue;
    const std::span<const RowTerm> terms = network.rows[row];
    const RowTerm& own =
        *std::find_if(terms.begin(), terms.end(), [&](const RowTerm& term) { return term.wire == next; });
    const double scaled = gain[next] / sample(own);
    for (const RowTerm& term : terms) {
      gain[term.wire] -= scaled * sample(term);
      size[term.wire] += std::abs(scaled * sample(term));
    }
  }
  return matters;
}

std::vector<PortId> ports_of(const CausalGraph& causal, const IndexedVector<WireId, bool>& wires) {
  std::vector<PortId> ports;
  for (const WireId wire : wires.ids()) {
    if (wires[wire] && causal.assignment.port_of[wire] != none<PortId>)
      ports.push_back(causal.assignment.port_of[wire]);
  }
  std::sort(ports.begin(), ports.end());
  return ports;
}

/// The shortest path from `source` to `target` over bonds that carry one of these wires; empty if there is none.
std::vector<BondId> shortest_path(const BondGraph& graph, const IndexedVector<WireId, bool>& wires, Owner source,
                                  Owner target) {
  std::unordered_map<Owner, BondId> came_by{{target, none<BondId>}};
  std::vector<Owner> queue{target};
  for (std::size_t i = 0; i < queue.size() && !came_by.contains(source); ++i) {
    for (const BondId id : graph.bonds_at[queue[i]]) {
      const Bond& bond = graph.bonds[id];
      if ((wires[bond.effort] || wires[bond.flow]) && came_by.emplace(bond.other_end(queue[i]), id).second) {
        queue.push_back(bond.other_end(queue[i]));
      }
    }
  }
  std::vector<BondId> bonds;
  for (Owner at = source; came_by.contains(source) && at != target; at = graph.bonds[bonds.back()].other_end(at)) {
    bonds.push_back(came_by[at]);
  }
  return bonds;
}

/// One line of text for each bond on that path.
std::string describe_path(const BondGraph& graph, const IndexedVector<WireId, bool>& wires, Owner source,
                          Owner target) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> lines;
  Owner at = source;
  for (const BondId id : shortest_path(graph, wires, source, target)) {
    const Bond& bond = graph.bonds[id];
    const Owner next = bond.other_end(at);
    lines.push_back("\n  " + graph.name(at) + " (" + std::string(graph.signature(at).type) + ") " +
                    (at == source ? "sets" : "passes on") + " the " +
                    side_name(wires[bond.effort] ? Side::effort : Side::flow) + (at == source ? " of " : " to ") +
                    graph.name(next));
    at = next;
  }
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines.size() <= most_shown + 1 || i < most_shown / 2 || i + most_shown / 2 >= lines.size()) {
      text += lines[i];
    } else if (i == most_shown / 2) {
      text += "\n  … " + std::to_string(lines.size() - most_shown) + " more hops …";
    }
  }
  return text;
}

/// "'S' (closed)" for a switch, else just the name.
std::string describe_port(const CausalGraph& causal, PortId id) {
  const Port& port = causal.ports()[id];
  std::string name = in_quotes(causal.graph.name(port.owner));
  if (port.switch_id == none<SwitchId>) return name;
  if (causal.network.flat_laws.contains(port.switch_id)) return name + " (where its law gives 0)";
  constexpr std::array<std::array<std::string_view, 2>, 3> words{
      {{"closed", "open"}, {"conducting", "blocking"}, {"sliding", "stuck"}}};
  const auto type = causal.graph.description.switches[port.switch_id].type;
  return name + " (" + std::string(words.at(position(type)).at(position(port.sets))) + ")";
}

Finding conflict_of(const CausalGraph& causal, const core::Structure& structure, PortId id,
                    std::vector<SwitchId>& switches) {
  constexpr std::size_t most_paths = 3;
  const Port& port = causal.ports()[id];
  const IndexedVector<WireId, bool> wires = dependencies(causal, port.wire(port.sets));
  std::vector<PortId> involved = ports_of(causal, wires);
  std::erase(involved, id);
  std::vector<Owner> owners{port.owner};
  std::vector<std::string> others;
  std::string paths;
  for (const PortId other : involved) {
    owners.push_back(causal.ports()[other].owner);
    others.push_back(describe_port(causal, other));
    if (others.size() <= most_paths) paths += describe_path(causal.graph, wires, owners.back(), port.owner);
  }
  involved.push_back(id);
  const std::size_t switches_before = switches.size();
  for (const PortId each : involved) {
    if (causal.ports()[each].switch_id != none<SwitchId>) switches.push_back(causal.ports()[each].switch_id);
  }
  const auto is_contact = [&](PortId each) {
    const Port& other = causal.ports()[each];
    return other.switch_id != none<SwitchId> && causal.graph.signature(other.owner).type == "contact";
  };
  std::string message = describe_port(causal, id) + " sets its " + side_name(port.sets) + ", but ";
  if (others.empty()) {
    message +=
        "the junctions alone already fix that at 0.\nLook for a junction with a single bond, a missing bond, or a "
        "loop of transformers that locks.";
  } else if (const auto contact = std::ranges::find_if(involved, is_contact); contact != involved.end()) {
    message = "nothing holds the contact " + in_quotes(causal.graph.name(causal.ports()[*contact].owner)) +
              ", which has no mass and cannot pull against " + in_quotes(causal.graph.name(port.owner)) +
              ". Give it a mass, a spring or a damper that moves with it";
  } else {
    message += core::listed(others) + (others.size() == 1 ? " has" : " have") + " already fixed it:" + paths + "\n";
    message += switches.size() > switches_before ? "Keep the switches out of this position, or put an R "
                                                 : "Remove one of them, or put an R ";
    message += port.sets == Side::effort ? "in series (on a 1-junction)" : "in parallel (on a 0-junction)";
    message += " to take up the difference.";
  }
  Finding finding = structure.finding(Severity::error, Code::causal_conflict, owners, std::move(message));
  if (owners.size() > 1) finding.related.push_back(structure.locate(owners[1]));
  return finding;
}

/// Names a wire for a message: "a.e" by the junction that shares it, or else by one of its bonds.
std::pair<Owner, std::string> describe_wire(const BondGraph& graph, WireId wire) {
  for (const Bond& bond : graph.bonds) {
    if (bond.effort != wire && bond.flow != wire) continue;
    const auto sharing = bond.effort == wire ? Signature::Class::zero_junction : Signature::Class::one_junction;
    for (const Owner end : {bond.from, bond.to}) {
      if (graph.signature(end).kind == sharing)
        return {end, in_quotes(graph.name(end) + (bond.effort == wire ? ".e" : ".f"))};
    }
    return {bond.to, "the " + side_name(bond.effort == wire ? Side::effort : Side::flow) + " of " +
                         in_quotes(graph.name(bond.from) + " -> " + graph.name(bond.to))};
  }
  return {Owner{}, "an inner variable"};
}

}  // namespace

std::vector<PortId> determining_ports(const CausalGraph& causal, WireId wire) {
  return ports_of(causal, dependencies(causal, wire));
}

std::vector<PortId> conflicting_ports(const CausalGraph& causal) {
  std::vector<PortId> ports = causal.assignment.non_preferred;
  std::erase_if(ports, [&](PortId id) {
    const Port& port = causal.ports()[id];
    return port.role != Port::Role::source || is_zero_source(port, causal.graph.description.equations);
  });
  return ports;
}

std::vector<BondId> bonds_in_conflict(const CausalGraph& causal, PortId id) {
  constexpr std::size_t most_paths = 20;
  const Port& port = causal.ports()[id];
  const IndexedVector<WireId, bool> wires = dependencies(causal, port.wire(port.sets));
  const std::vector<PortId> others = ports_of(causal, wires);
  std::vector<BondId> bonds;
  for (const PortId other : std::span(others).first(std::min(others.size(), most_paths))) {
    const std::vector<BondId> found = shortest_path(causal.graph, wires, causal.ports()[other].owner, port.owner);
    bonds.insert(bonds.end(), found.begin(), found.end());
  }
  return bonds;
}

core::Conflict explain_conflicts(const CausalGraph& causal, const core::Structure& structure) {
  constexpr std::size_t most_conflicts = 5;
  core::Conflict conflict;
  for (const PortId id : conflicting_ports(causal)) {
    conflict.findings.push_back(conflict_of(causal, structure, id, conflict.switches));
    if (conflict.findings.size() == most_conflicts) break;
  }
  return conflict;
}

std::vector<Finding> floating_warnings(const CausalGraph& causal, const core::Structure& structure) {
  constexpr std::size_t most_named = 5;
  std::vector<WireId> open = causal.assignment.floating;
  for (const PortId id : causal.assignment.non_preferred) {
    const Port& port = causal.ports()[id];
    if (port.role == Port::Role::source && port.switch_id == none<SwitchId>)
      open.push_back(port.wire(opposite(port.sets)));
  }
  if (open.empty()) return {};
  std::vector<Owner> owners;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(open.size(), most_named); ++i) {
    auto [owner, name] = describe_wire(causal.graph, open[i]);
    owners.push_back(owner);
    names.push_back(std::move(name));
  }
  if (open.size() > most_named) names.push_back(std::to_string(open.size() - most_named) + " more");
  return {structure.finding(
      Severity::warning, Code::floating, owners,
      "nothing fixes " + core::listed(names) + ", so " + (open.size() == 1 ? "it was" : "they were") +
          " set to 0. No energy depends on that. In a circuit, ground a node with an Se of effort 0")};
}

IndexedVector<BondId, Owner> effort_setters(const CausalGraph& causal) {
  const BondGraph& graph = causal.graph;
  const Assignment& assignment = causal.assignment;
  IndexedVector<BondId, Owner> setter(graph.bonds.size(), none<Owner>);
  std::vector<BondId> reached;
  // An effort spreads from whatever computes it, through the 0-junctions that share it.
  const auto spread_from = [&](BondId first, Owner origin) {
    setter[first] = origin;
    for (reached.assign(1, first); !reached.empty();) {
      const Owner next = graph.bonds[reached.back()].other_end(setter[reached.back()]);
      reached.pop_back();
      if (graph.signature(next).kind != Signature::Class::zero_junction) continue;
      for (const BondId id : graph.bonds_at[next]) {
        if (setter[id] != none<Owner>) continue;
        setter[id] = next;
        reached.push_back(id);
      }
    }
  };
  for (const BondId id : graph.bonds.ids()) {
    const Bond& bond = graph.bonds[id];
    const RowId row = assignment.row_of[bond.effort];
    const PortId port = assignment.port_of[bond.effort];
    const Owner origin = port != none<PortId> ? causal.ports()[port].owner
                         : row != none<RowId> ? causal.network.row_owners[row]
                                              : none<Owner>;
    if (setter[id] == none<Owner> && (origin == bond.from || origin == bond.to)) spread_from(id, origin);
  }
  for (const BondId id : graph.bonds.ids()) {
    const Bond& bond = graph.bonds[id];
    // A floating effort starts at its junction.
    if (setter[id] == none<Owner>)
      setter[id] = graph.signature(bond.to).kind == Signature::Class::zero_junction ? bond.to : bond.from;
  }
  return setter;
}

std::vector<BondCausality> causal_strokes(const CausalGraph& causal) {
  const BondGraph& graph = causal.graph;
  const IndexedVector<BondId, Owner> setter = effort_setters(causal);
  std::vector<BondCausality> strokes;
  for (const BondId id : graph.bonds.ids()) {
    const Bond& bond = graph.bonds[id];
    strokes.push_back({graph.name(bond.from), graph.name(bond.to), graph.name(setter[id])});
  }
  return strokes;
}

}  // namespace bondsim::graph

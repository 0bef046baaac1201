#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/groups.hpp"
#include "graph/src/spice/circuit.hpp"

namespace bondsim::spice {
namespace {

using Kind = Part::Kind;

void charge_capacitors(Circuit& circuit) {
  const auto voltage = [&](NodeId node) {
    const auto found = circuit.initial_voltages.find(node);
    return found == circuit.initial_voltages.end() || node == NodeId::ground ? 0 : found->second.first;
  };
  for (Part& part : circuit.parts) {
    if (part.kind == Kind::capacitor && !part.initial) part.initial = voltage(part.plus) - voltage(part.minus);
  }
}

/// A source behind a switch that opens as the run begins.
void hold(NodeId node, const Formula& voltage, const Place& place, Circuit& circuit) {
  const std::string name = circuit.nodes[node].name;
  const PartId source = circuit.parts.add({.kind = Kind::voltage,
                                           .name = circuit.element_names.claim("ic_" + name),
                                           .place = place,
                                           .plus = node,
                                           .minus = NodeId::ground,
                                           .value = voltage});
  circuit.add_in_series(source, {.kind = Kind::hold, .name = circuit.element_names.claim("hold_" + name)});
}

void hold_nodes(Circuit& circuit, Findings& findings) {
  core::Partition<NodeId> driven(circuit.nodes.size());
  core::Partition<NodeId> shorted(circuit.nodes.size());
  for (const Part& part : circuit.parts) {
    if (part.kind == Kind::voltage) driven.join(part.plus, part.minus);
    if (part.kind == Kind::voltage || part.kind == Kind::inductor) shorted.join(part.plus, part.minus);
    if (part.initial && !part.initial->is(0)) findings.warn(part.place, "IC= has no effect unless .tran says 'uic'");
  }
  for (const auto& [node, given] : circuit.initial_voltages) {
    const auto& [voltage, place] = given;
    const std::string name = core::in_quotes(circuit.nodes[node].name);
    if (driven.find(node) == NodeId::ground) {
      findings.warn(place, "voltage sources set " + name + ", so its .ic has no effect");
      continue;
    }
    if (shorted.find(node) == NodeId::ground) {
      refuse(place, "at the operating point, inductors or voltage sources tie " + name +
                        " to ground or to another node with .ic, so holding it would short them. Add 'uic' to .tran, "
                        "or leave this out");
    }
    shorted.join(node, NodeId::ground);
    hold(node, voltage, place, circuit);
  }
}

}  // namespace

void apply_initial_voltages(Circuit& circuit, Findings& findings) {
  if (circuit.starts_from_given()) return charge_capacitors(circuit);
  hold_nodes(circuit, findings);
  for (Part& part : circuit.parts) part.initial.reset();
}

}  // namespace bondsim::spice

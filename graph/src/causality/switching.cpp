#include "graph/src/causality/switching.hpp"

#include <unordered_set>

#include "core/src/expression/expression_builder.hpp"
#include "graph/src/causality/explanation.hpp"

namespace bondsim::graph {

using core::Conduction;
using core::Term;

namespace {

/// A storage may follow the force of a contact with no damping. If that force waited for the touch to be located, the
/// storage would then jump.
void unfreeze_contact_springs(const CausalGraph& causal, core::Mode& mode) {
  static const core::Expression spring = core::make_law(3, [](std::span<const Term> x) {
    return x[0] * apply(core::Op::power, apply(core::Op::max, x[2], x[2].literal(0)), x[1]);
  });
  if (causal.network.contacts.empty()) return;
  std::unordered_set<PortId> leaders;
  for (const PortId id : causal.assignment.non_preferred) {
    const Port& port = causal.ports()[id];
    if (port.role != Port::Role::storage || port.sets != Side::effort) continue;
    for (const PortId leader : determining_ports(causal, port.effort)) leaders.insert(leader);
  }
  for (const ContactPort& contact : causal.network.contacts) {
    const Port& port = causal.network.ports[contact.port];
    if (port.role != Port::Role::source || !leaders.contains(contact.port)) continue;
    mode.equations.set_owner(port.owner);
    const auto state = std::ranges::find(causal.graph.description.states, contact.penetration, &core::State::value);
    mode.equations.define_as(
        state->law, mode.equations.apply(spring, std::array{contact.stiffness, contact.exponent, contact.penetration}));
  }
}

}  // namespace

void define_margins(const CausalGraph& causal, const IndexedVector<SwitchId, Var>& shares, core::Mode& mode) {
  const core::ModelDescription& description = causal.graph.description;
  static const core::Expression breakaway_margin =
      core::make_law(2, [](std::span<const Term> x) { return x[0] - apply(core::Op::abs, x[1]); });
  Equations& equations = mode.equations;
  mode.margins.assign(description.switches.size(), Equations::zero);
  mode.positions.resize(description.switches.size());
  for (const Port& port : causal.network.ports) {
    const SwitchId id = port.switch_id;
    if (id == none<SwitchId>) continue;
    const core::Switch& each = description.switches[id];
    const Conduction conduction = causal.key.switches[id];
    core::Mode::Position& place = mode.positions[id];
    place.has_breakaway = each.type == core::Switch::Type::friction && each.control != port.relation.value &&
                          !causal.network.flat_laws.contains(id);
    place.is_held = each.type == core::Switch::Type::friction && shares[id] != none<Var>;
    if (each.type == core::Switch::Type::commanded || conduction == Conduction::yielding) continue;
    equations.set_owner(each.owner);
    const Var direction = core::is_backwards(conduction) ? Equations::minus_one : Equations::one;
    if (place.is_held) {
      place.sides[0] = equations.sum({{direction, shares[id]}, {Equations::minus_one, each.control}});
    } else if (conduction != Conduction::blocking) {
      // A diode whose flow others keep at 0 conducts for as long as their leak would pass it forwards.
      place.sides[0] = equations.product(direction, shares[id] != none<Var> ? shares[id] : each.flow);
    } else if (each.type == core::Switch::Type::diode) {
      place.sides[0] = equations.negative(each.effort);
    } else {
      place.sides = {equations.difference(each.control, each.effort),
                     equations.sum({{Equations::one, each.control}, {Equations::one, each.effort}})};
    }
    mode.margins[id] = place.sides[1] == none<Var>
                           ? place.sides[0]
                           : equations.apply(breakaway_margin, std::array{each.control, each.effort});
  }
}

void define_flat_laws(const CausalGraph& causal, core::Mode& mode) {
  static const core::Expression passed = core::make_law(2, [](std::span<const Term> x) {
    return apply(core::Op::select, apply(core::Op::less, x[0] * x[1], x[0].literal(0)), x[0].literal(0), x[0]);
  });
  unfreeze_contact_springs(causal, mode);
  if (causal.network.flat_laws.empty()) return;
  for (const PortId id : causal.network.ports.ids()) {
    const Port& port = causal.network.ports[id];
    const auto found = causal.network.flat_laws.find(port.switch_id);
    if (found == causal.network.flat_laws.end()) continue;
    const FlatLaw& law = found->second;
    mode.equations.set_owner(port.owner);
    if (law.loss != none<Var> && causal.key.switches[port.switch_id] == Conduction::conducting)
      mode.equations.define_as(law.loss, law.loss_forwards);
    if (!causal.key.is_initial || law.backwards != none<Var>) continue;
    if (const std::optional<StateId> state = given_state_through(causal, id)) {
      const Var output = causal.network.wires[port.wire(port.sets)];
      mode.claims.push_back(
          {*state, output, mode.equations.apply(passed, std::array{output, law.output_sign}), Equations::one});
    }
  }
}

std::optional<StateId> given_state_through(const CausalGraph& causal, PortId id) {
  if (causal.has_preferred_causality(id)) return std::nullopt;
  std::optional<StateId> state;
  for (const PortId other : determining_ports(causal, causal.ports()[id].wire(causal.ports()[id].sets))) {
    const Port& port = causal.ports()[other];
    if (port.role == Port::Role::resistor || (port.role == Port::Role::storage && port.initial == none<Var>))
      return std::nullopt;
    if (port.role == Port::Role::storage) state = port.state;
  }
  return state;
}

void define_impulses(const CausalGraph& causal, const IndexedVector<WireId, Var>& impulses, core::Mode& mode) {
  mode.impulses.assign(causal.graph.description.switches.size(), Equations::zero);
  if (impulses.empty()) return;
  const auto value = [&](WireId wire) { return causal.network.wires[wire]; };
  for (const Port& port : causal.ports()) {
    const Var impulse = port.role == Port::Role::source ? impulses[port.wire(opposite(port.sets))] : Equations::zero;
    if (impulse == Equations::zero) continue;
    if (const auto flat = causal.network.flat_laws.find(port.switch_id); flat != causal.network.flat_laws.end()) {
      mode.impulses[port.switch_id] = mode.equations.product(flat->second.input_sign, impulse);
    } else if (port.switch_id != none<SwitchId>) {
      mode.impulses[port.switch_id] = impulse;
    }
    if (port.booked_to == none<core::PowerId>) continue;
    const Var work = port.is_thermal ? impulse : mode.equations.product(value(port.wire(port.sets)), impulse);
    mode.works.push_back({port.booked_to, mode.equations.product(port.work_sign, work)});
  }
  for (const BoundaryBond& bond : causal.network.boundary_bonds) {
    const Var charge = impulses[bond.flow];
    const Var momentum = impulses[bond.effort];
    if (charge == Equations::zero && momentum == Equations::zero) continue;
    const Var work =
        bond.is_thermal ? charge : mode.equations.sum({{value(bond.effort), charge}, {value(bond.flow), momentum}});
    mode.works.push_back({bond.booked_to, mode.equations.product(bond.sign, work)});
  }
}

void define_selection_pivots(const CausalGraph& causal, std::span<const PortId> dependents, core::Mode& mode) {
  static const core::Expression gain = core::make_law(
      3, [](std::span<const Term> x) { return x[0] * apply(core::Op::sqrt, apply(core::Op::abs, x[1] / x[2])); });
  if (!causal.assignment.may_be_singular || dependents.empty() || causal.key.is_initial) return;
  const core::ModelDescription& description = causal.graph.description;
  JunctionSolution junctions(causal, mode.equations);
  const auto capacity = [&](const Port& port) { return description.states[port.state].capacity; };
  IndexedVector<StateId, bool> carries(description.states.size(), false);
  for (const core::Coordinate& coordinate : mode.coordinates) {
    carries[coordinate.state] = coordinate.carried != Equations::zero;
  }
  for (const Port& port : causal.ports()) {
    if (port.role != Port::Role::storage || !carries[port.state]) continue;
    const IndexedVector<WireId, Var> response =
        junctions.respond(std::array{JunctionSolution::Input{port.wire(port.sets), Equations::one}});
    for (const PortId id : dependents) {
      const Port& dependent = causal.ports()[id];
      const Var ratio = response[dependent.wire(dependent.sets)];
      if (ratio == Equations::zero || capacity(dependent) == Equations::zero) continue;
      mode.selection_pivots.push_back(
          {dependent.state, port.state,
           mode.equations.apply(gain, std::array{ratio, capacity(dependent), capacity(port)})});
    }
  }
}

}  // namespace bondsim::graph

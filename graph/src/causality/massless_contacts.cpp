#include "graph/src/causality/massless_contacts.hpp"

#include "core/src/expression/expression_builder.hpp"

namespace bondsim::graph {
namespace {

/// The drag is this many seconds times the contact's stiffness at this penetration. With less, the rounding of the
/// force would show in the speed.
constexpr double drag_time = 1e-11;
constexpr double drag_penetration = 1e-6;
/// There is no drag in a gap wider than this, so that a contact that is pulled away for good has no solution.
constexpr double widest_dragged_gap = 1e3;

}  // namespace

void define_massless_contacts(const CausalGraph& causal, Equations& equations) {
  using core::Op;
  static const core::Expression drag = core::make_law(3, [](std::span<const core::Term> x) {
    const auto number = [&](double value) { return x[0].literal(value); };
    const core::Term stiffness = x[0] * apply(Op::power, number(drag_penetration), x[1] - number(1));
    return apply(Op::select, apply(Op::less, number(-widest_dragged_gap), x[2]), drag_time * stiffness, number(0));
  });
  static const core::Expression spring = core::make_law(3, [](std::span<const core::Term> x) {
    return x[0] * apply(Op::power, apply(Op::max, x[2], x[2].literal(0)), x[1]);
  });
  const auto gives_force = [&](const ContactPort& contact) { return causal.has_preferred_causality(contact.port); };
  if (std::ranges::all_of(causal.network.contacts, gives_force)) return;
  for (const ContactPort& contact : causal.network.contacts) {
    const Port& port = causal.ports()[contact.port];
    const Var flow = causal.network.wires[port.flow];
    equations.set_owner(port.owner);
    const std::array arguments{contact.stiffness, contact.exponent, contact.penetration};
    // No spring waits for the touch to be located, or a look ahead would find no end to the speed in the gap.
    const auto state = std::ranges::find(causal.graph.description.states, contact.penetration, &core::State::value);
    equations.define_as(state->law, equations.apply(spring, arguments));
    if (gives_force(contact)) continue;
    const Var force = equations.product(equations.apply(drag, arguments), flow);
    equations.define_unknown(flow, equations.sum({{Equations::one, port.relation.value},
                                                  {Equations::one, force},
                                                  {Equations::minus_one, causal.network.wires[port.effort]}}));
    equations.define_sum(contact.loss, std::array{Product{contact.viscous_force, flow}, Product{force, flow}});
  }
}

}  // namespace bondsim::graph

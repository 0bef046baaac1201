// Hunt and Crossley's contact: a spring that only pushes, with damping in proportion to its force.
#include "graph/src/elements/stored_energy.hpp"

namespace bondsim::graph {
namespace {

using core::Op;
using core::Term;
using Terms = std::span<const Term>;

struct Contact {
  ParsedExpression stiffness;
  ParsedExpression exponent;
  ParsedExpression damping;
  InitialValues initial;
};

/// stiffness · q^exponent for q > 0, from the arguments stiffness, exponent and q.
Term spring_force(Terms x) {
  const Term zero = x[0].literal(0);
  return x[0] * apply(Op::power, apply(Op::max, x[2], zero), x[1]);
}

void build(ElementBuilder& builder, const Contact& contact) {
  static const core::Expression is_touching =
      core::make_law(1, [](Terms x) { return apply(Op::less, x[0].literal(0), x[0]); });
  static const core::Expression spring =
      core::make_law(4, [](Terms x) { return apply(Op::select, x[3], spring_force(x), x[0].literal(0)); });
  static const core::Expression stored = core::make_law(3, [](Terms x) { return spring_force(x) * x[2] / (1 + x[1]); });
  // The damping force, limited so that the total force never pulls.
  static const core::Expression extra =
      core::make_law(3, [](Terms x) { return x[0] * apply(Op::max, x[1] * x[2], x[0].literal(-1)); });
  builder.refuse_thermal();
  Equations& equations = builder.equations();
  const auto positive = [&](const ParsedExpression& value, std::string_view key, bool may_be_zero) {
    const Var result = builder.instantiate_constant(value, "a contact's " + in_quotes(key));
    builder.mark_sign_structural(result);
    if (equations.value(result) < 0 || (equations.value(result) == 0 && !may_be_zero)) {
      fail(value.node, "the " + in_quotes(key) + " of " + builder.subject() +
                           (may_be_zero ? " cannot be negative" : " must be above 0"));
    }
    return result;
  };
  const Var stiffness = positive(contact.stiffness, "stiffness", false);
  const Var exponent = positive(contact.exponent, "exponent", false);
  const Var damping = positive(contact.damping, "damping", true);
  const StateId id = builder.state(0);
  const Var depth = builder.description().states[id].value;
  const Var flow = builder.value(0, Side::flow);
  const Var touching = builder.apply(is_touching, {depth});
  const Var elastic = builder.apply(spring, {stiffness, exponent, depth, touching});
  const Var viscous = equations.value(damping) == 0 ? Equations::zero : builder.apply(extra, {elastic, damping, flow});

  Port port = builder.port(0, viscous == Equations::zero ? Port::Role::source : Port::Role::resistor, Side::effort);
  port.relation.value = equations.sum({{Equations::one, elastic}, {Equations::one, viscous}});
  const Var loss = equations.declare();
  equations.define_product(loss, viscous, flow);
  const PortId port_id = builder.network().ports.add(port);
  builder.network().contacts.push_back({port_id, stiffness, exponent, damping, depth, loss});
  const Var initial = contact.initial[0] ? builder.instantiate(contact.initial[0]->value) : Equations::zero;
  builder.network().integrators.push_back({id, flow, initial});
  builder.description().states[id].initial = equations.is_constant(initial) ? initial : none<Var>;
  builder.description().states[id].co_variable = builder.description().states[id].law = elastic;
  builder.description().states[id].island = builder.own_island();

  builder.publish_power(builder.power(0));
  builder.book(core::PowerTerm::Booking::dissipated, loss);
  book_energy(builder, builder.apply(stored, {stiffness, exponent, depth}), equations.product(elastic, flow));
  builder.ledger().proofs.emplace_back(builder.owner(), core::Proof::holds);
  builder.ledger().contacts.push_back({builder.owner(), depth, touching});
}

}  // namespace

BuildFunction read_contact(ElementSpec& spec) {
  spec.allow({"stiffness", "exponent", "damping", "initial"});
  spec.signature.terminals.push_back({});
  spec.signature.add_state("q");
  spec.signature.stores_energy = true;
  Contact contact{spec.expression("stiffness"),
                  spec.optional_expression("exponent").value_or(ParsedExpression{spec.key, nullptr, 1}),
                  spec.optional_expression("damping").value_or(ParsedExpression{spec.key}),
                  read_initial_values(spec, {})};
  return [contact = std::move(contact)](ElementBuilder& builder) { build(builder, contact); };
}

}  // namespace bondsim::graph

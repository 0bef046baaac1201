#include "graph/src/flatten/bound_list.hpp"

#include "core/src/system/roots.hpp"

namespace bondsim::graph {
namespace {

/// In pascal: no pressure, absolute or gauge, is further below 0. It has the same allowance as in std/hydraulic.
constexpr double deepest_vacuum = 101325 + 1000;

/// The instance itself or, inside a library component, the one around it that the user wrote.
Location own_declaration(const BondGraph& graph, InstanceId id) {
  while (graph.node(graph.instances[id].declaration).is_built_in()) id = graph.instances[id].parent;
  return graph.node(graph.instances[id].declaration).locate();
}

Finding failed_condition(const BondGraph& graph, const BoundOrigin& origin, const std::string& when) {
  const Node condition = graph.node(origin.where);
  const std::string& name = graph.bound_labels[origin.label];
  const std::string_view text = condition.text().substr(0, condition.text().find_last_not_of('\n') + 1);
  const std::string fault = "condition " + in_quotes(name) + " fails, which is " + std::string(text);
  if (origin.instance == none<InstanceId>) {
    return {.message = "the model is not valid " + when + ": its " + fault,
            .elements = {name},
            .location = condition.locate()};
  }
  const Instance& instance = graph.instances[origin.instance];
  return {.message = in_quotes(instance.name) + " (" + std::string(instance.component) + ") is not valid " + when +
                     ": its " + fault,
          .elements = {instance.name},
          .location = own_declaration(graph, origin.instance),
          .related = {condition.locate()}};
}

/// A library condition may give its own, as the comment on its line.
std::string advice_of(const Node& condition) {
  const std::string line = condition.locate().source_line;
  const std::size_t mark = line.find(" # ");
  return condition.is_built_in() && mark != std::string::npos ? line.substr(mark + 3)
                                                              : "check the parameters, or stop earlier";
}

Finding about_element(const BondGraph& graph, Owner owner, std::string message) {
  return {.message = std::move(message), .elements = {graph.name(owner)}, .location = own_location(graph, owner)};
}

Finding below_vacuum(const BondGraph& graph, Owner owner, const std::string& when) {
  Finding finding = about_element(graph, owner,
                                  "the pressure of " + in_quotes(graph.name(owner)) + " is below vacuum " + when +
                                      ". Give it 'vapor_pressure: -1 bar', so that it cavitates. If its pressure is a "
                                      "difference or a small signal, give a 'vapor_pressure' that it never reaches");
  finding.code = Code::out_of_range;
  return finding;
}

Finding negative_root(const BondGraph& graph, Owner owner, const std::string& when) {
  const bool is_storage = std::ranges::count(graph.description.states, owner, &core::State::owner) > 0;
  Finding finding = about_element(
      graph, owner,
      "the law of " + in_quotes(graph.name(owner)) + " takes a root of a negative number " + when +
          (is_storage
               ? ". Look for a flow that goes on when the storage is empty or full"
               : ". For a flow that reverses, write sign(e) * sqrt(abs(e)); for one that stops, sqrt(max(e, 0))"));
  finding.code = Code::solver_failure;
  return finding;
}

Finding passed_table(const BondGraph& graph, const BoundOrigin& origin, bool is_fatal, const std::string& when) {
  // The label is the table's name, after a mark for the end.
  const std::string& label = graph.bound_labels[origin.label];
  Finding finding{.code = is_fatal ? Code::invalid_state : Code::out_of_range,
                  .elements = {label.substr(1)},
                  .location = graph.node(origin.where).locate()};
  if (origin.owner != none<Owner>) finding.elements.push_back(graph.name(origin.owner));
  finding.message = "the table " + in_quotes(label.substr(1)) + " is read " +
                    (label[0] == '<' ? "below its first x" : "above its last x") +
                    (origin.owner == none<Owner> ? "" : " by " + in_quotes(graph.name(origin.owner))) + " " + when +
                    (is_fatal ? ", and has 'beyond: error'. Add points, or keep the run within them"
                              : ", and its end value is held. Add points, or say what is meant, with 'beyond: hold', "
                                "'linear' or 'repeat'");
  return finding;
}

Finding invalid_state_of(const BondGraph& graph, const BoundOrigin& origin, const std::string& when) {
  if (origin.type == BoundOrigin::Type::condition) {
    Finding finding = failed_condition(graph, origin, when);
    finding.message += ". Its laws do not hold there; " + advice_of(graph.node(origin.where));
    return finding;
  }
  const std::string name = in_quotes(graph.name(origin.owner));
  if (origin.type == BoundOrigin::Type::absolute_zero) {
    return about_element(graph, origin.owner,
                         "the temperature of " + name + " is below 0 K " + when +
                             ". Check the heat that is drawn from it, and that all temperatures are absolute");
  }
  const bool is_surplus = origin.type == BoundOrigin::Type::stream_surplus;
  return about_element(graph, origin.owner,
                       std::string("the streams bring ") + (is_surplus ? "more" : "less") + " fluid to " + name +
                           " than they take away " + when + ", so its temperature would be wrong; see " +
                           graph.bound_labels[origin.label] +
                           ". Make the rates in and out add up to the same, or let the stream " +
                           (is_surplus ? "go on to" : "come from") + " an Se");
}

}  // namespace

void BoundList::add(core::Bound bound, BoundOrigin origin, std::string_view label) {
  auto found = labels_.find(label);
  if (found == labels_.end()) {
    found = labels_.emplace(label, narrow(graph_.bound_labels.size())).first;
    graph_.bound_labels.emplace_back(label);
  }
  origin.label = found->second;
  graph_.description.bounds.push_back(bound);
  graph_.bound_origins.push_back(origin);
}

Location own_location(const BondGraph& graph, Owner owner) {
  const bool is_built_in = graph.node(graph.declarations[owner]).is_built_in();
  return is_built_in ? own_declaration(graph, graph.enclosing(owner)) : graph.locate(owner);
}

void watch_pressures(BondGraph& graph, BoundList& bounds) {
  Equations& equations = graph.description.equations;
  for (const Port& port : graph.network.ports) {
    if (port.role != Port::Role::storage || port.sets != Side::effort ||
        port.relation.form != ConstitutiveRelation::Form::proportional || graph.bonds_at[port.owner].size() != 1)
      continue;
    const Bond& bond = graph.bonds[graph.bond_at(port.owner, 0)];
    if (bond.domain != Domain::hydraulic || graph.node(graph.declarations[port.owner]).is_built_in()) continue;
    // In series, as a membrane is, it has a difference of pressures.
    const Owner neighbour = bond.other_end(port.owner);
    if (graph.signature(neighbour).kind == Signature::Class::one_junction &&
        std::ranges::count_if(graph.bonds_at[neighbour], [&](BondId id) {
          return graph.bonds[id].from == neighbour &&
                 graph.signature(graph.bonds[id].to).kind == Signature::Class::zero_junction;
        }) > 0)
      continue;
    const Var margin = equations.difference(graph.network.wires[port.effort], equations.literal(-deepest_vacuum));
    bounds.add({margin, false, false}, {BoundOrigin::Type::condition, none<InstanceId>, port.owner}, "above_vacuum");
  }
}

void watch_roots(BondGraph& graph, BoundList& bounds) {
  Equations& equations = graph.description.equations;
  std::vector<Var> values;
  for (const Port& port : graph.network.ports) {
    if (port.role == Port::Role::resistor || port.role == Port::Role::source) values.push_back(port.relation.value);
  }
  for (const core::State& state : graph.description.states) {
    if (state.law != none<Var>) values.push_back(state.law);
  }
  for (const core::RootDomain& domain : core::root_domains(equations, values)) {
    const std::vector<Var> operands(equations.operands(domain.law).begin(), equations.operands(domain.law).end());
    const Owner owner = equations.owner(domain.law);
    equations.set_owner(owner);
    for (const core::Expression& margin : *domain.margins)
      bounds.add({equations.apply(margin, operands), true, false}, {BoundOrigin::Type::root, none<InstanceId>, owner},
                 "root");
  }
}

Finding describe_breach(const BondGraph& graph, std::size_t bound, std::string_view when) {
  const BoundOrigin& origin = graph.bound_origins[bound];
  if (origin.type == BoundOrigin::Type::root) return negative_root(graph, origin.owner, std::string(when));
  if (origin.type == BoundOrigin::Type::table)
    return passed_table(graph, origin, graph.description.bounds[bound].is_fatal, std::string(when));
  // The one condition that an element has of itself.
  if (origin.type == BoundOrigin::Type::condition && origin.owner != none<Owner>)
    return below_vacuum(graph, origin.owner, std::string(when));
  Finding finding = invalid_state_of(graph, origin, std::string(when));
  finding.code = Code::invalid_state;
  if (graph.description.bounds[bound].is_fatal) finding.message += ". 'simulation: {invalid: warn}' goes on regardless";
  return finding;
}

}  // namespace bondsim::graph

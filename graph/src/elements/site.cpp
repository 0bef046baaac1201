#include "graph/src/elements/site.hpp"

namespace bondsim::graph {

using Booking = core::Flow::Booking;

Site::Site(Workshop& workshop, const Domains& domains)
    : shop(workshop),
      equations(shop.equations),
      network(shop.graph.network),
      ledger(shop.outline.ledger),
      domains_(domains) {}

void Site::move_to(Owner element) {
  owner_ = shop.scope.element = element;
  equations.set_owner(element);
  terms_.clear();
  wires_.clear();
  for (std::size_t terminal = 0; terminal < shape().terminals.size(); ++terminal) {
    const BondId bond = shop.graph.bond_at(element, terminal);
    wires_.push_back(bond == none<BondId> ? std::array{add_wire(), add_wire()}
                                          : std::array{shop.graph.bonds[bond].effort, shop.graph.bonds[bond].flow});
  }
}

std::string Site::subject() const {
  return in_quotes(shop.graph.name(owner_)) + " (" + std::string(shape().type) + ")";
}

Domain Site::domain(std::size_t terminal) const {
  const BondId bond = shop.graph.bond_at(owner_, terminal);
  return bond == none<BondId> ? Domain::unknown : domains_.of(bond);
}

core::IslandId Site::island(std::size_t terminal) const {
  const BondId bond = shop.graph.bond_at(owner_, terminal);
  return bond == none<BondId> ? core::IslandId{} : domains_.region(bond);
}

bool Site::points_in(std::size_t terminal) const {
  const BondId bond = shop.graph.bond_at(owner_, terminal);
  return bond == none<BondId> || shop.graph.bonds[bond].to == owner_;
}

Var Site::power(std::size_t terminal) {
  const Var flow = value(terminal, Side::flow);
  return is_thermal(terminal) ? flow : equations.product(value(terminal, Side::effort), flow);
}

StateId Site::state(std::size_t which) const {
  return id_at<StateId>(position(shop.graph.elements[owner_].first_state) + which);
}

void Site::refuse_thermal() const {
  for (std::size_t terminal = 0; terminal < wires_.size(); ++terminal) {
    if (!is_thermal(terminal)) continue;
    fail(key(),
         subject() +
             " cannot be thermal: there the flow is a power itself, so e * f is none. Turn losses into heat with "
             "an RS, or use the domain 'entropic'");
  }
}

Port Site::port(std::size_t terminal, Port::Role role, Side sets) const {
  return {.owner = owner_,
          .role = role,
          .sets = sets,
          .effort = wire(terminal, Side::effort),
          .flow = wire(terminal, Side::flow),
          .relation = {.result = value(terminal, sets)},
          .is_thermal = is_thermal(terminal)};
}

void Site::add_row(std::initializer_list<RowTerm> terms) {
  terms_.assign(terms);
  finish_row();
}

void Site::finish_row() {
  for (const RowTerm& term : terms_)
    ledger.has_modulated_ratio = ledger.has_modulated_ratio || !equations.is_constant(term.coefficient);
  network.add_row(owner_, terms_, shop.outline);
  terms_.clear();
}

void Site::book_resistive(Port& port, Var absorbed, core::Proof proof) {
  ledger.proofs.emplace_back(owner_, proof);
  if (!port.is_thermal) {
    port.booked_to = book(Booking::dissipated, absorbed);
    port.work_sign = points_in(0) ? Equations::one : Equations::minus_one;
    return;
  }
  if (proof != core::Proof::holds) ledger.watches.push_back({owner_, core::Watch::Meaning::downhill, absorbed});
  book_heat(port);
}

void Site::book_heat(Port& port) {
  port.work_sign = equations.literal(domains_.ambient_share(owner_));
  if (port.work_sign == Equations::zero) return;
  port.booked_to = book(Booking::supplied, equations.product(port.work_sign, value(0, Side::flow)));
}

void Site::book_source(Port& port, Var absorbed) {
  port.work_sign = points_in(0) ? Equations::minus_one : Equations::one;
  port.booked_to = book(Booking::supplied, equations.negative(absorbed));
  const bool is_law = port.relation.form == Relation::Form::function;
  shop.supplies.push_back({port.booked_to, is_law ? port.relation.value : value(0, Side::flow)});
}

Var Site::magnitude(Var value) {
  static const core::Law law =
      core::make_law(1, [](std::span<const core::Term> x) { return core::apply(core::Op::abs, x[0]); });
  return apply(law, {value});
}

std::vector<Product> Site::rounding_of(std::span<const Product> terms) {
  std::vector<Product> result;
  for (const auto [coefficient, variable] : terms) {
    result.push_back({equations.literal(1e-12), magnitude(equations.product(coefficient, variable))});
  }
  return result;
}

void Site::book_sum_of_losses(std::span<const Product> powers) {
  const Var power = equations.sum(powers);
  ledger.flows[book(Booking::dissipated, power)].is_tested = false;
  std::vector<Product> allowed = rounding_of(powers);
  allowed.push_back({Equations::one, power});
  ledger.watches.push_back({owner_, core::Watch::Meaning::power, equations.sum(allowed)});
}

void Site::add_finding(Severity severity, Code code, Node where, std::string message) {
  std::vector<Finding>& findings = shop.outline.findings;
  // The copies of a repeated element share one finding.
  const auto [entry, is_new] = findings_.try_emplace({where.index(), code}, findings.size());
  if (is_new)
    findings.push_back({.severity = severity, .code = code, .message = std::move(message), .location = where.locate()});
  findings[entry->second].elements.push_back(shop.graph.name(owner_));
}

Var Site::apply(const core::Law& law, std::initializer_list<Var> arguments) {
  auto found = templates_.find(&law);
  if (found == templates_.end()) found = templates_.emplace(&law, equations.intern(law)).first;
  return equations.apply(found->second, std::span(arguments));
}

}  // namespace bondsim::graph

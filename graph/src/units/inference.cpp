#include "graph/src/units/inference.hpp"

namespace bondsim::graph {
namespace {

Measure required(const Requirement& requirement, Domain above, Domain below) {
  Measure measure = certainly(requirement.factor);
  if (requirement.above) measure = measure * measure_of(above, requirement.above->side);
  return requirement.below ? measure / measure_of(below, requirement.below->side) : measure;
}

std::string listed(DomainSet domains) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < domains.size(); ++i) {
    if (domains[i]) names.emplace_back(to_string(id_at<Domain>(i)));
  }
  return core::listed(names, "or");
}

}  // namespace

/// Those of `above` and `below`, where one stands in for the other that is missing; none for a fixed dimension.
std::array<BondId, 2> DomainInference::bonds_of(Owner owner, const Requirement& requirement) const {
  const std::optional<Requirement::Variable> above = requirement.above ? requirement.above : requirement.below;
  if (!above) return {none<BondId>, none<BondId>};
  return {shop_.graph.bond_at(owner, above->terminal),
          shop_.graph.bond_at(owner, requirement.below.value_or(*above).terminal)};
}

DomainInference::Fit DomainInference::fit(const Requirement& requirement, std::array<BondId, 2> bonds,
                                          core::Dimension dimension) {
  const DomainSet above = domains_.candidates(bonds[0]).domains;
  const DomainSet below = domains_.candidates(bonds[1]).domains;
  const bool is_one_region = domains_.region(bonds[0]) == domains_.region(bonds[1]);
  Fit fitting;
  for (std::size_t i = 0; i < above.size(); ++i) {
    for (std::size_t j = 0; above[i] && j < below.size(); ++j) {
      if (!below[j] || (is_one_region && i != j) ||
          required(requirement, id_at<Domain>(i), id_at<Domain>(j)).dimension != dimension)
        continue;
      fitting[0].set(i);
      fitting[1].set(j);
    }
  }
  return fitting;
}

std::vector<Var> DomainInference::operands_of(const Expression& value) {
  if (value.parsed == nullptr) return {value.quantity};
  const std::span<const Var> arguments = shop_.arguments_of(value);
  std::vector<Var> operands;
  for (const std::uint32_t argument : value.parsed->pattern.arguments) operands.push_back(arguments[argument]);
  return operands;
}

void DomainInference::apply(Owner owner, const Requirement& requirement) {
  const Expression& value = requirement.value;
  const std::vector<Var> operands = operands_of(value);
  const Measure measure = value.parsed == nullptr
                              ? measures_.of(value.quantity)
                              : measures_.of(shop_.equations.law(value.parsed->pattern.law), operands).measure;
  if (!measure.is_stated) return;
  if (!requirement.above && !requirement.below) {
    if (measure.is_certain() && measure.dimension != requirement.factor) refuse(owner, requirement, measure, false);
    return;
  }
  const std::array<BondId, 2> bonds = bonds_of(owner, requirement);
  if (bonds[0] == none<BondId> || bonds[1] == none<BondId>) return;
  const Fit fitting = fit(requirement, bonds, measure.dimension);
  const bool is_coefficient =
      requirement.above && requirement.below &&
      std::all_of(operands.begin(), operands.end(), [&](Var operand) { return shop_.equations.is_constant(operand); });
  if (fitting[0].none()) {
    // No plain factor turns a compliance into a stiffness.
    const bool fits_inverted = is_coefficient && fit(requirement, bonds, core::si::one / measure.dimension)[0].any();
    if (measure.is_certain() || (fits_inverted && !requirement.inverse_key.empty()))
      refuse(owner, requirement, measure, fits_inverted);
    return;
  }
  for (std::size_t i = 0; i < bonds.size(); ++i) {
    const Domains::Candidates narrowed{fitting.at(i), owner, value.node.index()};
    if (narrowed.domains == domains_.candidates(bonds.at(i)).domains) continue;
    if (measure.is_certain()) {
      domains_.candidates(bonds.at(i)) = narrowed;
    } else if (is_coefficient && bonds[0] == bonds[1] && narrowed.domains.count() == 1 &&
               !narrowed.domains[position(Domain::magnetic)]) {
      hints_.emplace_back(bonds.at(i), narrowed);
    }
  }
}

void DomainInference::follow_hints() {
  for (const auto& [bond, hint] : hints_) {
    Domains::Candidates& region = domains_.candidates(bond);
    if (region.domains.count() > 1 && (region.domains & hint.domains).any()) region = hint;
  }
}

void DomainInference::refuse(Owner owner, const Requirement& requirement, const Measure& measure, bool fits_inverted) {
  const BondGraph& graph = shop_.graph;
  Finding finding{
      .code = Code::unit_mismatch,
      .message = "the " + in_quotes(requirement.key) + " of " + in_quotes(graph.name(owner)) + " is " + measure.text(),
      .elements = {graph.name(owner)},
      .location = requirement.value.node.locate()};
  for (const Var operand : operands_of(requirement.value)) add_place(finding, measures_.origin(operand));

  const std::array<BondId, 2> bonds = bonds_of(owner, requirement);
  std::array<Domain, 2> known{Domain::unknown, Domain::unknown};
  std::vector<std::string> reasons;
  for (std::size_t i = 0; i < bonds.size() && bonds[0] != none<BondId>; ++i) {
    const Domains::Candidates& region = domains_.candidates(bonds.at(i));
    known.at(i) = only_one(region.domains);
    if (region.witness == none<Owner> || (i == 1 && bonds[0] == bonds[1])) continue;
    const std::string part = bonds[0] == bonds[1]         ? "its bond"
                             : requirement.key != "ratio" ? "a port"
                             : i == 0                     ? "its bond in"
                                                          : "its bond out";
    reasons.push_back(in_quotes(graph.name(region.witness)) + " makes " + part + " " + listed(region.domains));
    if (region.witness != owner) finding.elements.push_back(graph.name(region.witness));
    add_place(finding, graph.node(region.where));
  }
  const Measure wanted = required(requirement, known[0], known[1]);
  finding.message += wanted.is_certain() ? ", but must be " + wanted.text()
                     : reasons.empty()   ? ", which fits no domain"
                                         : ", which does not fit";
  if (!reasons.empty()) finding.message += ": " + core::listed(reasons);
  if (fits_inverted) {
    finding.message +=
        ". Take its reciprocal" +
        (requirement.inverse_key.empty() ? "" : ", or write it under " + in_quotes(requirement.inverse_key));
  } else if (measure.dimension == core::si::coulomb && wanted.dimension == core::si::kelvin) {
    finding.message += ". Degrees Celsius are degC";
  } else {
    finding.message += reasons.empty() ? ". Check the unit; docs/units.md lists each domain's"
                                       : ". Correct the unit, or join the two domains with a TF, a GY or an RS";
  }
  throw Error(std::move(finding));
}

}  // namespace bondsim::graph

#pragma once

#include "graph/src/flatten/domains.hpp"
#include "graph/src/units/measures.hpp"
#include "graph/src/units/requirements.hpp"

namespace bondsim::graph {

/// Narrows the domains down to those that the units of the elements' values fit, given the domains published so far.
class DomainInference {
 public:
  DomainInference(Workshop& shop, Domains& domains) : shop_(shop), domains_(domains), measures_(shop.graph) {}

  /// In the element's scope. Fails if the value fits no domain that is left.
  void apply(Owner owner, const Requirement& requirement);
  /// Where a domain is still open, takes the one that a coefficient such as `2 * C0` fits, if 2 is a pure number.
  void follow_hints();

 private:
  using Fit = std::array<DomainSet, 2>;

  [[nodiscard]] std::array<BondId, 2> bonds_of(Owner owner, const Requirement& requirement) const;
  Fit fit(const Requirement& requirement, std::array<BondId, 2> bonds, core::Dimension dimension);
  std::vector<Var> operands_of(const Expression& value);
  [[noreturn]] void refuse(Owner owner, const Requirement& requirement, const Measure& measure, bool fits_inverted);

  Workshop& shop_;
  Domains& domains_;
  Measures measures_;
  std::vector<std::pair<BondId, Domains::Candidates>> hints_;
};

}  // namespace bondsim::graph

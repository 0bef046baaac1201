#pragma once

#include <functional>

#include "core/src/expression/parser.hpp"
#include "graph/src/network/bond_graph.hpp"

namespace bondsim::graph {

/// Gives names their meaning at one place in a model. Its functions throw core::TextFault.
class Scope {
 public:
  /// Gives the variable for an element's `power` or `energy`, which may not exist yet.
  using Reader = std::function<Var(Owner element, Var Element::*quantity)>;

  explicit Scope(const BondGraph& graph) : graph_(graph) {}

  /// The indices of the enclosing `repeat`s, outermost first.
  std::vector<std::pair<std::string, double>> indices;
  /// The element whose own variables need no prefix.
  Owner element = none<Owner>;

  /// An index or a bound: a whole number from indices and parameters.
  double whole_number(const core::Formula& formula, std::size_t offset);
  /// "cell[3][4]". Valid until the next call.
  std::string_view spell(const core::NamePart& part, std::size_t offset);

  [[nodiscard]] std::optional<double> index(std::string_view name) const;
  /// None if there is no parameter of that name.
  Var parameter(const core::Reference& name);
  /// The element that the name starts with.
  Owner element_of(const core::Reference& name);
  /// Anything but an index. It is 1 for a part of an element that could not be read.
  Var variable(const core::Reference& name, const Reader& reader);

  /// The parameters that indices and bounds have read.
  [[nodiscard]] const std::vector<Var>& structural_parameters() const { return structural_; }

 private:
  Var plain_variable(const core::Reference& name);
  Var member(Owner owner, std::span<const core::NamePart> parts, const Reader& reader) const;
  [[nodiscard]] Var bond_variable(Owner owner, std::string_view terminal, std::string_view side) const;
  [[nodiscard]] std::vector<std::string> members(Owner owner) const;
  [[noreturn]] void refuse_plain(std::string_view name, std::size_t offset) const;

  const BondGraph& graph_;
  std::string spelling_;
  std::vector<Var> structural_;
};

/// An output, or anything that an expression may read. Throws Error.
Var find_variable(const BondGraph& graph, std::string_view name);

}  // namespace bondsim::graph

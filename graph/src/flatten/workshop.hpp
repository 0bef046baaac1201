#pragma once

#include "graph/src/flatten/expressions.hpp"
#include "graph/src/flatten/scope.hpp"

namespace bondsim::graph {

/// A source's entry in the ledger, and the value that it imposes.
struct Supply {
  core::FlowId flow;
  Var value;
};

/// A bond graph under construction, and the means that all stages of flattening share.
class Workshop {
 public:
  explicit Workshop(std::shared_ptr<const ModelData> model);

  BondGraph graph;
  core::Outline& outline;
  Equations& equations;
  Faults faults;
  Expressions expressions;
  Scope scope;
  std::vector<Supply> supplies;
  /// Work for when all laws are there, and their jumps have been latched. What it adds is evaluated as written.
  std::vector<std::function<void()>> finishing;

  /// Calls a function of the scope, and locates its fault in the node's text.
  template <typename Lookup>
  static auto at(Node node, const Lookup& lookup) {
    try {
      return lookup();
    } catch (core::TextFault& fault) {
      fail(node, std::move(fault.message), fault.code, fault.offset);
    }
  }

  /// The expression here, in the present scope. A constant must be finite.
  Var instantiate(const Expression& expression);
  /// The same, for what must not change during a run.
  Var instantiate_constant(const Expression& expression, std::string_view what);
  /// 1 where the expression is not 0, else 0.
  Var instantiate_condition(const Expression& expression);

  /// Adds an element, a signal or an event, whose key is `key`.
  Owner declare(NameTable::Space space, Node key, const core::Reference& name);
  Var add_held(Var initial);
  StateId add_state(Owner owner);
  /// The same island for every state that this node describes.
  core::IslandId island_of(Node description);
  /// Has the model compiled again if other parameter values change this constant, or only its sign.
  void pin(Var constant, bool only_sign);
  /// Sets an element's `power` or `energy`.
  void publish(Owner element, Var Element::*quantity, Var value);

 private:
  Scope::Reader reader_;
  std::vector<Var> arguments_;
  std::unordered_map<Node::Index, core::IslandId> islands_;
};

}  // namespace bondsim::graph

#include "graph/src/compile.hpp"

#include "bondsim/model.hpp"
#include "core/src/system/system_data.hpp"
#include "graph/src/causality/explanation.hpp"
#include "graph/src/causality/switching.hpp"
#include "graph/src/context/scope.hpp"
#include "graph/src/flatten/bound_list.hpp"
#include "graph/src/flatten/boundary.hpp"
#include "graph/src/flatten/flatten.hpp"
#include "graph/src/units/dimensions.hpp"

namespace bondsim {
namespace graph {
namespace {

/// A bond graph as the source of a system's equations.
class GraphStructure final : public core::Structure {
 public:
  GraphStructure(BondGraph graph, std::map<std::string, Value> parameters, core::SteadyStateSolver steady)
      : graph_(std::move(graph)), parameters_(std::move(parameters)), steady_(steady) {}

  [[nodiscard]] const core::ModelDescription& description() const override { return graph_.description; }

  [[nodiscard]] std::variant<core::Mode, core::Conflict> derive(const core::ModeKey& key) const override {
    return derive_mode(CausalGraph(graph_, key), *this);
  }

  [[nodiscard]] System recompile(const std::map<std::string, double>& parameters) const override {
    const std::string& instance = graph_.description.ledger.instance;
    return build(graph_.model, merged(parameters), steady_,
                 instance.empty() ? std::nullopt : std::optional<std::string_view>(instance));
  }

  [[nodiscard]] System recompile_within(std::string_view instance,
                                        const std::map<std::string, double>& parameters) const override {
    return build(graph_.model, merged(parameters), steady_, instance);
  }

  [[nodiscard]] std::string unit(Var variable) const override {
    const std::scoped_lock lock(mutex_);
    if (position(variable) >= graph_.description.equations.size()) return {};
    if (!dimensions_) dimensions_.emplace(graph_);
    const InferredDimension inferred = dimensions_->of(variable);
    return inferred.is_certain() ? core::unit_text(inferred.dimension, inferred.is_angular) : "";
  }

  [[nodiscard]] const BondGraph& graph() const { return graph_; }

  [[nodiscard]] Var variable(std::string_view name) const override { return find_variable(graph_, name); }
  [[nodiscard]] std::string name(Owner owner) const override { return graph_.name(owner); }

  [[nodiscard]] std::string name(StateId state) const override {
    const Owner owner = graph_.description.states[state].owner;
    if (!graph_.is_element(owner)) return name(owner);
    return name(owner) + "." +
           graph_.signature(owner).states[position(state) - position(graph_.elements[owner].first_state)];
  }

  [[nodiscard]] Location locate(Owner owner) const override { return own_location(graph_, owner); }

  [[nodiscard]] bool is_junction(Owner owner) const override {
    return graph_.is_element(owner) && graph_.signature(owner).is_junction();
  }

  [[nodiscard]] std::vector<BondCausality> bonds(const core::ModeKey& key) const override {
    return causal_strokes(CausalGraph(graph_, key));
  }

  [[nodiscard]] std::vector<Owner> leaders(const core::ModeKey& key, StateId state) const override {
    const CausalGraph causal(graph_, key);
    const Port& port = *std::find_if(causal.ports().begin(), causal.ports().end(),
                                     [&](const Port& each) { return each.state == state; });
    std::vector<Owner> owners;
    for (const PortId id : causal.ports().ids()) {
      // An independent state answers only to the laws that cannot pass it.
      if (graph_.network.flat_laws.contains(causal.ports()[id].switch_id) && given_state_through(causal, id) == state)
        owners.push_back(causal.ports()[id].owner);
    }
    if (!owners.empty()) return owners;
    for (const PortId id : determining_ports(causal, port.wire(port.sets))) owners.push_back(causal.ports()[id].owner);
    return owners;
  }

  [[nodiscard]] Finding breach(std::size_t bound, std::string_view when) const override {
    return describe_breach(graph_, bound, when);
  }

  [[nodiscard]] std::vector<core::PortRelation> port_relations() const override {
    using Gives = core::PortRelation::Gives;
    std::vector<core::PortRelation> relations;
    for (const Port& port : graph_.network.ports) {
      if (port.role != Port::Role::resistor && port.role != Port::Role::source) continue;
      const bool is_implicit = port.relation.form == ConstitutiveRelation::Form::implicit;
      relations.push_back({graph_.network.wires[port.effort], graph_.network.wires[port.flow], port.relation.value,
                           is_implicit                 ? Gives::zero
                           : port.sets == Side::effort ? Gives::effort
                                                       : Gives::flow});
    }
    return relations;
  }

  static System build(std::shared_ptr<const ModelData> model, std::map<std::string, Value> parameters,
                      core::SteadyStateSolver steady, std::optional<std::string_view> boundary = {}) {
    BondGraph graph = flatten(std::move(model), parameters);
    if (boundary) restrict_ledger(graph, *boundary);
    return core::SystemData::create(std::make_shared<GraphStructure>(std::move(graph), std::move(parameters), steady),
                                    steady);
  }

 private:
  [[nodiscard]] std::map<std::string, Value> merged(const std::map<std::string, double>& parameters) const {
    std::map<std::string, Value> all(parameters.begin(), parameters.end());
    all.insert(parameters_.begin(), parameters_.end());
    return all;
  }

  BondGraph graph_;
  std::map<std::string, Value> parameters_;
  core::SteadyStateSolver steady_;
  mutable std::mutex mutex_;
  mutable std::optional<DimensionAnalysis> dimensions_;
};

}  // namespace
}  // namespace graph

const graph::BondGraph& graph::graph_of(const System& system) {
  return dynamic_cast<const GraphStructure&>(system.data()->structure()).graph();
}

System graph::compile(const Model& model, const std::map<std::string, Value>& parameters,
                      core::SteadyStateSolver steady) {
  return GraphStructure::build(model.data(), parameters, steady);
}

}  // namespace bondsim

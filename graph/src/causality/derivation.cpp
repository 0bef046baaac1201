// The efforts of dependent storages obey e_d = T e_i + S u, and the coordinates are z = q_i + Tᵀ q_d. Their rates are
// the flows into the independent storages with the dependent flows set to 0, plus T'ᵀ q_d. So z needs no derivative of
// a source, and is continuous when q jumps.
#include "core/src/equations/derivatives.hpp"
#include "graph/src/causality/explanation.hpp"
#include "graph/src/causality/junction_solution.hpp"
#include "graph/src/causality/load_sharing.hpp"
#include "graph/src/causality/perturbation.hpp"
#include "graph/src/causality/switching.hpp"
#include "graph/src/causality/uptakes.hpp"

namespace bondsim::graph {
namespace {

using core::Kind;
using Inputs = std::vector<JunctionSolution::Input>;

class Derivation {
 public:
  explicit Derivation(const CausalGraph& causal)
      : causal_(causal),
        network_(causal.network),
        ports_(causal.ports()),
        description_(causal.graph.description),
        mode_{description_.equations},
        equations_(mode_.equations),
        junctions_(causal, equations_),
        rate_(equations_),
        frozen_rate_(equations_),
        redundant_(redundant_switches(causal)) {
    for (const PortId id : causal.assignment.non_preferred) {
      if (ports_[id].role != Port::Role::storage) continue;
      dependents_.push_back(id);
      mode_.dependents.push_back(ports_[id].state);
    }
  }

  /// Returns the variable that could not be differentiated, if there is one.
  std::optional<Var> run() {
    mode_.coordinates.reserve(description_.states.size() - dependents_.size());
    define_junctions();
    define_sources_and_resistors();
    define_flat_laws(causal_, mode_);
    define_independent_storages();
    define_dependent_storages();
    define_integrators();
    define_margins(causal_, share_loads(causal_, redundant_, mode_), mode_);
    define_impulses(causal_, impulses(), mode_);
    define_selection_pivots(causal_, dependents_, mode_);
    if (causal_.key.is_perturbed) define_perturbation();
    const std::optional<Var> fault = define_derivatives();
    if (!fault) define_uptakes(causal_, dependents_, mode_);
    return fault;
  }

  core::Mode& mode() { return mode_; }

 private:
  [[nodiscard]] Var value(WireId wire) const { return network_.wires[wire]; }
  [[nodiscard]] Var state(const Port& port) const { return description_.states[port.state].value; }
  [[nodiscard]] static WireId rate_wire(const Port& port) { return port.wire(opposite(port.sets)); }
  [[nodiscard]] bool is_independent_storage(PortId id) const {
    return ports_[id].role == Port::Role::storage && causal_.has_preferred_causality(id);
  }

  /// All wires' response to value_of(port, i) at the rate of each dependent storage; empty if there is no such storage.
  template <typename Value>
  IndexedVector<WireId, Var> respond_to_dependents(const Value& value_of) {
    Inputs inputs;
    for (std::size_t i = 0; i < dependents_.size(); ++i) {
      equations_.set_owner(ports_[dependents_[i]].owner);
      inputs.push_back({rate_wire(ports_[dependents_[i]]), value_of(ports_[dependents_[i]], i)});
    }
    return inputs.empty() ? IndexedVector<WireId, Var>() : junctions_.respond(inputs);
  }

  static Var at(const IndexedVector<WireId, Var>& response, WireId wire) {
    return response.empty() ? Equations::zero : response[wire];
  }

  /// The wires' response to the sources and independent storages alone, which gives e_d = T e_i + S u.
  IndexedVector<WireId, Var> constraints() {
    Inputs inputs;
    for (const PortId id : ports_.ids()) {
      if (ports_[id].role == Port::Role::resistor || !causal_.has_preferred_causality(id)) continue;
      const WireId wire = ports_[id].wire(ports_[id].sets);
      inputs.push_back({wire, value(wire)});
    }
    return junctions_.respond(inputs);
  }

  /// By superposition, a wire is its reduced value (with the dependent storages' flows and the redundant switches'
  /// efforts at 0) plus the response to those. Declares the reduced values, and returns the definition of each wire
  /// that differs from its own; none for the others.
  IndexedVector<WireId, Var> split_off_dependents() {
    Inputs inputs;
    for (const std::vector<PortId>* ids : {&dependents_, &redundant_}) {
      for (const PortId id : *ids) inputs.push_back({rate_wire(ports_[id]), value(rate_wire(ports_[id]))});
    }
    const IndexedVector<WireId, Var> added = junctions_.respond(inputs);
    IndexedVector<WireId, Var> overriding(added.size(), none<Var>);
    for (const WireId wire : added.ids()) {
      if (added[wire] == Equations::zero) continue;
      const bool is_set_by_port = causal_.assignment.port_of[wire] != none<PortId>;
      reduced_[wire] = is_set_by_port ? Equations::zero : equations_.declare();
      if (!is_set_by_port)
        overriding[wire] = equations_.sum({{Equations::one, reduced_[wire]}, {Equations::one, added[wire]}});
    }
    // In a loop of junctions, a dependent flow may reach a resistor by paths that cancel. Dropping it keeps the index
    // at 1.
    for (const PortId id : ports_.ids()) {
      const WireId input = ports_[id].wire(opposite(causal_.assignment.sides[id]));
      if (ports_[id].role == Port::Role::resistor && overriding[input] != none<Var>)
        overriding[input] = reduced_[input];
    }
    const IndexedVector<WireId, Var> constrained = constraints();
    for (const PortId id : dependents_) {
      const WireId wire = ports_[id].wire(ports_[id].sets);
      if (causal_.assignment.port_of[wire] != none<PortId>) continue;
      overriding[wire] = constrained[wire];
      if (reduced_[wire] == value(wire)) reduced_[wire] = equations_.declare();
    }
    return overriding;
  }

  void define_junctions() {
    reduced_ = network_.wires;
    const IndexedVector<WireId, Var> overriding =
        dependents_.empty() && redundant_.empty() ? IndexedVector<WireId, Var>() : split_off_dependents();
    for (const WireId wire : network_.wires.ids()) {
      if (causal_.assignment.row_of[wire] != none<RowId>) {
        junctions_.define(wire, reduced_);
      } else if (causal_.assignment.port_of[wire] == none<PortId>) {
        equations_.define_as(value(wire), Equations::zero);
      }
      if (!overriding.empty() && overriding[wire] != none<Var>) equations_.define_as(value(wire), overriding[wire]);
    }
  }

  void define_sources_and_resistors() {
    for (const PortId id : ports_.ids()) {
      const Port& port = ports_[id];
      if (port.role == Port::Role::storage || std::find(redundant_.begin(), redundant_.end(), id) != redundant_.end())
        continue;
      equations_.set_owner(port.owner);
      const Var target = value(port.wire(causal_.assignment.sides[id]));
      // The conjugate variable of a redundant zero source is undetermined, and set to 0. A yielding switch gives 0 on
      // either side.
      if (!causal_.has_preferred_causality(id) &&
          (port.role == Port::Role::source || port.switch_id != none<SwitchId>)) {
        equations_.define_as(target, Equations::zero);
      } else if (port.switch_id != none<SwitchId> && core::is_backwards(causal_.key.switches[port.switch_id])) {
        equations_.define_product(target, Equations::minus_one, port.relation.value);
      } else {
        port.relation.solve_for(target, equations_);
      }
    }
  }

  Var add_coordinate(StateId state, Var variable, Var rate, Var carried) {
    equations_.define_given(variable, Kind::coordinate, mode_.coordinates.size());
    mode_.coordinates.push_back({state, variable, rate, carried});
    return variable;
  }

  void define_independent_storages() {
    // The response at an independent storage is −Tᵀ q_d.
    const IndexedVector<WireId, Var> shares = respond_to_dependents([&](const Port& port, std::size_t) {
      const Var alias = equations_.declare();
      equations_.define_as(alias, state(port));
      frozen_rate_.assume(alias, Equations::zero);
      return alias;
    });
    const IndexedVector<WireId, Var> previous_shares = respond_to_dependents(
        [&](const Port& port, std::size_t) { return equations_.given(Kind::previous, position(port.state)); });
    for (const PortId id : ports_.ids()) {
      if (!is_independent_storage(id)) continue;
      const Port& port = ports_[id];
      const Var set = value(port.wire(port.sets));
      equations_.set_owner(port.owner);
      ++mode_.order;
      if (causal_.key.is_initial && port.initial != none<Var>) {
        equations_.define_as(port.is_initial_state ? state(port) : set, port.initial);
        port.relation.solve_for(port.is_initial_state ? set : state(port), equations_);
        continue;
      }
      port.relation.solve_for(set, equations_);
      const Var share = at(shares, rate_wire(port));
      Var rate = reduced_[rate_wire(port)];
      if (share == Equations::zero) {
        add_coordinate(port.state, state(port), rate, Equations::zero);
        continue;
      }
      if (description_.ledger.has_modulated_ratio) rate = equations_.difference(rate, frozen_rate_.of(share));
      const Var z =
          add_coordinate(port.state, equations_.declare(), rate, equations_.negative(previous_shares[rate_wire(port)]));
      equations_.define_unknown(
          state(port),
          equations_.sum({{Equations::one, z}, {Equations::one, share}, {Equations::minus_one, state(port)}}));
    }
  }

  void define_dependent_storages() {
    for (const PortId id : dependents_) {
      const Port& port = ports_[id];
      equations_.set_owner(port.owner);
      port.relation.solve_for(state(port), equations_);
      if (!causal_.key.is_initial || port.initial == none<Var>) continue;
      mode_.claims.push_back({port.state, port.initial,
                              port.is_initial_state ? state(port) : value(port.wire(port.sets)),
                              port.is_initial_state ? description_.states[port.state].capacity : Equations::one});
    }
  }

  void define_integrators() {
    for (const auto& [id, rate, initial] : network_.integrators) {
      const core::State& integrated = description_.states[id];
      equations_.set_owner(integrated.owner);
      mode_.order += causal_.graph.is_element(integrated.owner) ? 1U : 0U;
      if (causal_.key.is_initial) {
        equations_.define_as(integrated.value, initial);
      } else {
        add_coordinate(id, integrated.value, rate, Equations::zero);
      }
    }
  }

  /// Each wire's integral over a jump. The jumps of the dependent states are read after the `previous` states.
  IndexedVector<WireId, Var> impulses() {
    return respond_to_dependents(
        [&](const Port&, std::size_t i) { return equations_.given(Kind::previous, description_.states.size() + i); });
  }

  void define_perturbation() {
    mode_.perturbation = std::make_shared<core::Perturbation>(perturb(causal_, mode_));
    for (const core::Perturbation::Handle& handle : mode_.perturbation->handles) {
      for (std::size_t i = 1; i < handle.changes.size(); ++i) {
        rate_.assume(handle.changes[i - 1], handle.changes[i]);
        frozen_rate_.assume(handle.changes[i - 1], handle.changes[i]);
      }
    }
  }

  std::optional<Var> define_derivatives() {
    if (dependents_.empty() && network_.modulations.empty()) return std::nullopt;
    for (const core::Coordinate& coordinate : mode_.coordinates) {
      rate_.assume(coordinate.value, coordinate.rate);
      frozen_rate_.assume(coordinate.value, coordinate.rate);
    }
    for (const PortId id : dependents_) {
      equations_.set_owner(ports_[id].owner);
      equations_.define_as(value(rate_wire(ports_[id])), rate_.of(state(ports_[id])));
    }
    for (const Modulation& modulation : network_.modulations) {
      for (const Var alias : modulation.state_aliases) frozen_rate_.assume(alias, Equations::zero);
      equations_.set_owner(equations_.owner(modulation.power));
      equations_.define_as(modulation.power, frozen_rate_.of(modulation.energy));
    }
    const std::optional<Var> fault = rate_.finish();
    return fault ? fault : frozen_rate_.finish();
  }

  const CausalGraph& causal_;
  const Network& network_;
  const IndexedVector<PortId, Port>& ports_;
  const core::ModelDescription& description_;
  core::Mode mode_;
  Equations& equations_;
  JunctionSolution junctions_;
  core::TimeDerivative rate_;
  core::TimeDerivative frozen_rate_;  ///< With the aliases of states held constant.
  std::vector<PortId> redundant_;
  std::vector<PortId> dependents_;
  IndexedVector<WireId, Var> reduced_;
};

}  // namespace

std::variant<core::Mode, core::Conflict> derive_mode(const CausalGraph& causal, const core::Structure& structure) {
  core::Conflict conflict = explain_conflicts(causal, structure);
  if (!conflict.findings.empty()) return conflict;
  Derivation derivation(causal);
  if (const std::optional<Var> fault = derivation.run()) {
    std::vector<Owner> owners;
    for (const StateId state : derivation.mode().dependents)
      owners.push_back(causal.graph.description.states[state].owner);
    const Owner reader = derivation.mode().equations.owner(*fault);
    if (reader != none<Owner> && std::find(owners.begin(), owners.end(), reader) == owners.end())
      owners.push_back(reader);
    conflict.findings.push_back(structure.finding(
        Severity::error, Code::causal_conflict, owners,
        "a source or a ratio that fixes a storage's state reads that state's rate of change, around " +
            structure.quoted_names(owners) +
            ". These equations have a higher index than bondsim reduces. Write the controlled source as an R, or put "
            "an R between it and the storage"));
    return conflict;
  }
  derivation.mode().warnings = floating_warnings(causal, structure);
  return std::move(derivation.mode());
}

}  // namespace bondsim::graph

#pragma once

#include <unordered_map>

#include "graph/src/network/core_names.hpp"

// The input of causality assignment: a power-conserving junction structure, and the laws at its ports.
namespace bondsim::graph {

/// An effort or flow variable. All bonds that share it through junctions have the same wire.
enum class WireId : std::uint32_t {};
/// One equation of the junction structure: Σ coefficient · wire = 0.
enum class RowId : std::uint32_t {};
enum class PortId : std::uint32_t {};

enum class Side : std::uint8_t { effort, flow };

constexpr Side opposite(Side side) { return side == Side::effort ? Side::flow : Side::effort; }

struct RowTerm {
  Var coefficient;
  WireId wire;
};

/// A law between two variables, to be solved for either.
struct ConstitutiveRelation {
  enum class Form : std::uint8_t {
    proportional,  ///< result = value · argument.
    function,      ///< result = value.
    implicit,      ///< 0 = value.
  };

  Form form = Form::function;
  Var result = none<Var>;
  Var argument = none<Var>;
  Var value = Equations::zero;

  /// Solves the law for `target`. A modulated coefficient may pass through 0, so it is never divided by: the equation
  /// stays implicit.
  void solve_for(Var target, Equations& equations) const;
};

/// Connects a constitutive relation to the junction structure. The law computes one of the two wires from the other.
struct Port {
  enum class Role : std::uint8_t {
    source,    ///< Fixed causality: it must set the side `sets`.
    storage,   ///< Prefers integral causality: its state gives `sets`, and integrates the other side.
    resistor,  ///< Indifferent causality. Its law is written for the side `sets`.
    switched,  ///< The mode decides. While it conducts, its relation gives the effort.
  };

  Owner owner;
  Role role;
  Side sets;
  bool is_thermal = false;
  bool is_initial_state = true;  ///< `initial` gives the state, and not the co-variable.
  WireId effort;
  WireId flow;
  ConstitutiveRelation relation{};
  StateId state = none<StateId>;
  SwitchId switch_id = none<SwitchId>;
  Var initial = none<Var>;  ///< A storage's given initial value.
  /// The ledger entry for the work of an impulse through the port: `work_sign` · e ∫f dt, or its dual.
  core::PowerId booked_to = none<core::PowerId>;
  Var work_sign = Equations::one;

  [[nodiscard]] WireId wire(Side side) const { return side == Side::effort ? effort : flow; }
};

/// A state that takes no part in causality: an integrated signal, or a contact's penetration.
struct Integrator {
  StateId state;
  Var rate;
  Var initial;
};

/// What a contact with damping needs where it must be solved for its flow.
struct ContactPort {
  PortId port;
  Var stiffness;
  Var exponent;
  Var damping;
  Var penetration;
  Var loss;  ///< The power that it dissipates.
};

/// A resistor's law that is 0 over a range of its input, and must be solved for that input. Its port is a switch, which
/// blocks in that range: like a diode if the range has one edge, and like friction if it has two.
struct FlatLaw {
  Var forwards;  ///< The law beyond the only edge, or the upper one.
  Var backwards = none<Var>;
  Var input_sign = Equations::one;   ///< The way that the input goes forwards.
  Var output_sign = Equations::one;  ///< That of the law there.
  /// A dissipated power that has a formula of its own there, and that formula.
  Var loss = none<Var>;
  Var loss_forwards = none<Var>;
};

/// The energy H of a modulated storage. It is written in aliases of the states, so that it can be differentiated in
/// time with the states held constant.
struct Modulation {
  std::vector<Var> state_aliases;
  Var energy;
  Var power;  ///< That derivative, ∂H/∂t. Each mode defines it.
};

/// A bond that crosses the boundary of an audited instance. Its power, times `sign`, is booked as supplied.
struct BoundaryBond {
  WireId effort;
  WireId flow;
  core::PowerId booked_to;
  Var sign;
  bool is_thermal;
};

/// An `advection`: it takes fluid from the node of one temperature to that of another.
struct Stream {
  Owner owner;
  Var rate;
  WireId from;
  WireId to;
};

struct Network {
  IndexedVector<WireId, Var> wires;
  Groups<RowId, RowTerm> rows;
  IndexedVector<RowId, Owner> row_owners;
  IndexedVector<PortId, Port> ports;
  std::vector<Integrator> integrators;
  std::vector<ContactPort> contacts;
  std::unordered_map<SwitchId, FlatLaw> flat_laws;
  std::vector<Modulation> modulations;
  std::vector<Stream> streams;
  std::vector<BoundaryBond> boundary_bonds;

  /// For each wire, the rows that hold it.
  Groups<WireId, RowId> rows_of_wire;
  /// The modulated coefficients of `rows`, at an arbitrary point.
  std::unordered_map<Var, double> sampled;

  /// Merges the terms of each wire and drops zero coefficients. Whether a parameter is 0 thus becomes structural.
  void add_row(Owner owner, std::vector<RowTerm>& terms, core::ModelDescription& description);
  /// Fills `rows_of_wire` and `sampled`, once all rows are there.
  void finish(const Equations& equations);

  /// A numerical value of the coefficient, for rank decisions.
  [[nodiscard]] double sample(const RowTerm& term, const Equations& equations) const {
    return equations.is_constant(term.coefficient) ? equations.value(term.coefficient) : sampled.at(term.coefficient);
  }
};

}  // namespace bondsim::graph

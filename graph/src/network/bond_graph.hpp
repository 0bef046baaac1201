#pragma once

#include <memory>
#include <unordered_map>

#include "core/src/units/units.hpp"
#include "graph/src/model/model_data.hpp"
#include "graph/src/network/name_table.hpp"
#include "graph/src/network/network.hpp"

namespace bondsim::graph {

enum class BondId : std::uint32_t {};
enum class SignatureId : std::uint32_t {};
enum class InstanceId : std::uint32_t {};

enum class Domain : std::uint8_t {
  electrical,
  translational,
  rotational,
  hydraulic,
  magnetic,
  chemical,
  entropic,
  thermal,
  unknown,
};

/// For each parameter of a component, its index among an instance's values.
using ParameterIndices = std::map<std::string, std::uint32_t, std::less<>>;

/// One use of a component.
struct Instance {
  std::string name;  ///< Qualified, as in "drive.m1". It prefixes the names inside the instance.
  std::string_view component;
  InstanceId parent;  ///< None at the top level.
  Node::Index declaration;
  std::shared_ptr<const ParameterIndices> parameters;
  std::uint32_t first_value;
};

/// An element's connection point for exactly one bond.
struct Terminal {
  enum class Direction : std::uint8_t { in, out, either };

  std::string name;  ///< Empty for a one-port's.
  Direction direction = Direction::in;

  auto operator<=>(const Terminal&) const = default;
};

/// An element's interface: its terminals and its variables. Elements with equal interfaces share one.
struct Signature {
  enum class Class : std::uint8_t {
    zero_junction,
    one_junction,
    resistive,  ///< A one-port without storage, which must be passive as an R is.
    other,
    unreadable,  ///< Its entry has an error, which has been reported.
  };

  Class kind = Class::other;
  std::string_view type;
  std::vector<Terminal> terminals{};
  std::vector<std::string> states{};  ///< As written after the element's name: "q", "x1".
  std::map<std::string, std::uint32_t, std::less<>> state_indices{};
  bool stores_energy = false;
  bool has_main_terminal = false;  ///< Plain e and f are those of its first terminal, although it has several.

  auto operator<=>(const Signature&) const = default;
  [[nodiscard]] bool is_junction() const { return kind == Class::zero_junction || kind == Class::one_junction; }
  /// False if there is a state of that name already.
  bool add_state(const std::string& name) {
    states.push_back(name);
    return state_indices.emplace(name, narrow(states.size() - 1)).second;
  }
};

struct Element {
  SignatureId signature;
  std::uint32_t first_terminal;
  StateId first_state;
  // None until the element is built, or an expression reads them.
  Var power = none<Var>;
  Var energy = none<Var>;
};

struct Bond {
  Owner from;
  Owner to;
  WireId effort{};
  WireId flow{};
  Domain domain = Domain::unknown;

  [[nodiscard]] WireId wire(Side side) const { return side == Side::effort ? effort : flow; }
  [[nodiscard]] Owner other_end(Owner end) const { return end == from ? to : from; }
};

/// What the model says of its variables' units, besides their domains.
struct UnitAnnotations {
  /// A number that was written with a unit.
  struct Stated {
    core::Unit unit;
    Node::Index where;  ///< None if it replaced what the file says.
  };
  /// The fallback for a variable whose definition gives no unit: the dimension of `other`, or of its time integral.
  struct RelatedDimension {
    Var other;
    bool is_integral = false;
  };

  std::unordered_map<Var, Stated> stated;
  std::unordered_map<Var, RelatedDimension> related_dimensions;
  bool has_any = false;  ///< The model gives a unit somewhere.
};

/// Where one of the description's bounds comes from, for messages.
struct BoundOrigin {
  enum class Type : std::uint8_t { condition, absolute_zero, stream_surplus, stream_deficit, table, root };

  Type type;
  InstanceId instance = none<InstanceId>;  ///< Of a condition.
  Owner owner = none<Owner>;               ///< Of the others. None for a table in an output or an argument.
  Node::Index where = none<Node::Index>;   ///< The condition, or the expression that reads the table.
  std::uint32_t label = 0;                 ///< Among BondGraph::bound_labels.
};

/// A flattened model: `repeat`s and components expanded, and names resolved. Owners are numbered elements first, then
/// signals, then events.
struct BondGraph {
  std::shared_ptr<const ModelData> model;
  NameTable names;
  IndexedVector<Owner, Node::Index> declarations;  ///< The key that names each.

  IndexedVector<InstanceId, Instance> instances;
  NameTable instance_names;                              ///< In the same order.
  std::vector<Var> instance_values;                      ///< Of their parameters.
  IndexedVector<Owner, InstanceId> enclosing_instances;  ///< Empty where there are no instances.
  IndexedVector<SignatureId, Signature> signatures;
  IndexedVector<Owner, Element> elements;
  IndexedVector<BondId, Bond> bonds;
  std::vector<BondId> terminals;  ///< The bond at each terminal of each element.
  Groups<Owner, BondId> bonds_at;
  std::vector<Var> signals;
  UnitAnnotations units;
  std::vector<BoundOrigin> bound_origins;
  std::vector<std::string> bound_labels;  ///< Pieces of messages, each shared by many bounds.

  Network network;
  core::ModelDescription description;

  [[nodiscard]] Node node(Node::Index index) const { return {model->document, index}; }
  [[nodiscard]] std::string name(Owner owner) const { return std::string(names.name(owner)); }
  [[nodiscard]] Location locate(Owner owner) const { return node(declarations[owner]).locate(); }
  /// The innermost instance that holds it; none at the top level.
  [[nodiscard]] InstanceId enclosing(Owner owner) const {
    return enclosing_instances.empty() ? none<InstanceId> : enclosing_instances[owner];
  }
  [[nodiscard]] bool is_element(Owner owner) const { return position(owner) < elements.size(); }
  [[nodiscard]] const Signature& signature(Owner element) const { return signatures[elements[element].signature]; }
  [[nodiscard]] BondId bond_at(Owner element, std::size_t terminal) const {
    return terminals[elements[element].first_terminal + terminal];
  }
  /// None if there is no instance of that full name.
  [[nodiscard]] InstanceId find_instance(std::string_view name) const {
    return id_at<InstanceId>(position(instance_names.find(NameTable::Space::element, name)));
  }
  [[nodiscard]] Var signal(Owner owner) const { return signals[position(owner) - elements.size()]; }
};

}  // namespace bondsim::graph

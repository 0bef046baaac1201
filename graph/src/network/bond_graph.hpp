#pragma once

#include <memory>

#include "graph/src/model/model_data.hpp"
#include "graph/src/network/name_table.hpp"
#include "graph/src/network/network.hpp"

namespace bondsim::graph {

enum class BondId : std::uint32_t {};
enum class ShapeId : std::uint32_t {};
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

/// One use of a component.
struct Instance {
  std::string name;  ///< In full, as in "drive.m1"; the names of all that it holds start with that and a dot.
  std::string_view component;
  InstanceId parent;  ///< None at the top level.
  Node::Index declaration;
};

/// A place on an element for exactly one bond.
struct Terminal {
  enum class Direction : std::uint8_t { in, out, either };

  std::string name;  ///< Empty for a one-port's.
  Direction direction = Direction::in;
};

/// What can be seen of an element from outside: where bonds attach, and which variables it has. The copies of a
/// repeated element share one.
struct Shape {
  enum class Class : std::uint8_t {
    zero_junction,
    one_junction,
    resistive,  ///< A one-port that stores nothing and is judged as an R.
    other,
    unreadable,  ///< Its description has a fault, which has been reported.
  };

  Class kind = Class::other;
  std::string_view type;
  std::vector<Terminal> terminals{};
  std::vector<std::string> states{};  ///< As they are read after the element's name: "q", "coil.p", "x1".
  std::map<std::string, std::uint32_t, std::less<>> state_places{};
  bool stores_energy = false;
  bool has_main_terminal = false;  ///< Plain e and f are those of its first terminal, although it has several.

  [[nodiscard]] bool is_junction() const { return kind == Class::zero_junction || kind == Class::one_junction; }
  /// False if there is a state of that name already.
  bool add_state(const std::string& name) {
    states.push_back(name);
    return state_places.emplace(name, narrow(states.size() - 1)).second;
  }
};

struct Element {
  ShapeId shape;
  std::uint32_t first_terminal;
  StateId first_state;
  // None until they are defined, or read before that.
  Var power = none<Var>;
  Var energy = none<Var>;
};

struct Bond {
  Owner from;
  Owner to;
  Node::Index line;
  WireId effort{};
  WireId flow{};
  Domain domain = Domain::unknown;

  [[nodiscard]] WireId wire(Side side) const { return side == Side::effort ? effort : flow; }
  [[nodiscard]] Owner other_end(Owner end) const { return end == from ? to : from; }
};

/// A model with its repetitions written out and its names resolved. Owners are elements, then signals, then events.
struct BondGraph {
  std::shared_ptr<const ModelData> model;
  NameTable names;
  Table<Owner, Node::Index> declarations;  ///< The key that names each.

  Table<InstanceId, Instance> instances;
  Table<Owner, InstanceId> homes;  ///< The innermost instance that holds each; none at the top level.
  Table<ShapeId, Shape> shapes;
  Table<Owner, Element> elements;
  Table<BondId, Bond> bonds;
  std::vector<BondId> terminals;  ///< The bond at each terminal of each element.
  Groups<Owner, BondId> bonds_at;
  std::vector<Var> signals;

  Network network;
  core::Outline outline;

  [[nodiscard]] Node node(Node::Index index) const { return {model->document, index}; }
  [[nodiscard]] std::string name(Owner owner) const { return std::string(names.name(owner)); }
  [[nodiscard]] Location locate(Owner owner) const { return node(declarations[owner]).locate(); }
  [[nodiscard]] bool is_element(Owner owner) const { return position(owner) < elements.size(); }
  [[nodiscard]] const Shape& shape(Owner element) const { return shapes[elements[element].shape]; }
  [[nodiscard]] BondId bond_at(Owner element, std::size_t terminal) const {
    return terminals[elements[element].first_terminal + terminal];
  }
  [[nodiscard]] Var signal(Owner owner) const { return signals[position(owner) - elements.size()]; }
};

}  // namespace bondsim::graph

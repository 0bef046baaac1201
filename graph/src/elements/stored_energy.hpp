#pragma once

#include "graph/src/elements/matrix.hpp"

// The laws of storages, for C, I, storage, PH and contact.
namespace bondsim::graph {

/// What a storage's key says about its law.
struct StorageLaw {
  enum class Form : std::uint8_t {
    capacity,   ///< state = value · co-variable.
    stiffness,  ///< co-variable = value · state.
    energy,
    co_variable,
  };

  Form form;
  std::string_view key;
  std::variant<Expression, MatrixDescription> value;
};

/// A given initial value of one state, or of its co-variable.
struct InitialValue {
  Expression value;
  bool is_state;
};
using InitialValues = std::vector<std::optional<InitialValue>>;

/// Reads the key `initial`, for the states of the shape. `co_variables` names theirs, or is empty.
InitialValues read_initial_values(Description& description, std::span<const std::string> co_variables);

/// Gives the ports, one for each state, their relations and initial values, adds them, and books the energy.
void build_storage(Site& site, const StorageLaw& law, const InitialValues& initial, std::span<Port> ports,
                   Var port_power);

/// Books an energy that `energy_of` gives for any values of the states, so that it can be told from what a change of
/// the law adds, where the law is modulated.
void book_energy(Site& site, std::span<const StateId> states, const std::function<Var(std::span<const Var>)>& energy_of,
                 bool is_modulated, Var port_power);

}  // namespace bondsim::graph

#pragma once

#include "graph/src/elements/initial_values.hpp"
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

/// Gives the ports, one for each state, their relations and initial values, adds them, and books the energy.
void build_storage(Site& site, const StorageLaw& law, const InitialValues& initial, std::span<Port> ports,
                   Var port_power);

/// Books an energy that `energy_of` gives for any values of the states, so that it can be told from what a change of
/// the law adds, where the law is modulated.
void book_energy(Site& site, std::span<const StateId> states, const std::function<Var(std::span<const Var>)>& energy_of,
                 bool is_modulated, Var port_power);

}  // namespace bondsim::graph

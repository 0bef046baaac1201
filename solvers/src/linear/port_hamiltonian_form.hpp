#pragma once

#include <variant>

#include "bondsim/linearization.hpp"
#include "solvers/src/linear/perturbed_model.hpp"

namespace bondsim::solvers {

/// The checked form whose Q is the Hessian of the stored energy, or why there is none.
std::variant<PortHamiltonian, std::string> port_hamiltonian_form(PerturbedModel& model,
                                                                 std::span<const core::Perturbation::Handle> inputs);

}  // namespace bondsim::solvers

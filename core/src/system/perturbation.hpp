#pragma once

#include "core/src/system/structure.hpp"

namespace bondsim::core {

/// What a perturbed mode adds, so that its equations can be differentiated by its sources and signals.
struct Perturbation {
  /// A source or a signal, whose value is what the model says plus a change.
  struct Handle {
    enum class Type : std::uint8_t { effort, flow, signal };

    Owner owner;
    Type type;
    Var value;
    /// The change and its derivatives by time. They are coordinates after the mode's own, and are evaluated at 0.
    std::vector<Var> changes{};
    /// A source's other variable, with the sign that makes value · conjugate the power that it supplies.
    Var conjugate = none<Var>;
    bool is_thermal = false;
    bool is_passive = false;  ///< It is a load that is written as a source.
    bool is_tied = false;     ///< Another source of 0, or a switch, fixes the same variable, so it cannot move alone.
  };

  std::vector<Handle> handles;       ///< Every source in the model's order, then the signals.
  std::size_t coordinate_count = 0;  ///< With the changes.
};

}  // namespace bondsim::core

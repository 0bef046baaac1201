#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bondsim/finding.hpp"

namespace bondsim {

namespace core {
class SystemData;
}

/// A variable, looked up once by name. It is valid for the System that gave it.
enum class Variable : std::uint32_t {};

/// An `input` signal, looked up once by name. It is valid for the System that gave it.
enum class Input : std::uint32_t {};

/// How a run is integrated.
enum class Method {
  automatic,          ///< The one that suits the model; it may change during the run.
  bdf,                ///< CVODE's backward differences, for stiff models.
  adams,              ///< CVODE's Adams-Moulton formulas, for models that are not stiff.
  ida,                ///< IDA, which takes implicit equations as algebraic unknowns.
  discrete_gradient,  ///< Fixed steps that keep the energy balance to rounding (docs/solvers.md).
  dop853,             ///< The Runge-Kutta pair of Dormand and Prince, for small models that are not stiff.
  radau,              ///< Radau IIA collocation, for small stiff models.
};

/// "auto", "bdf", "adams", "ida", "discrete-gradient", "dop853" or "radau".
std::string_view to_string(Method method);
/// The method of that name, in any letter case. Throws Error, listing the names, for any other.
Method parse_method(std::string_view name);

/// One column of simulate().
struct Output {
  std::string name;
  Variable variable{};
};

/// Which variables the model's equations are solved for, at the start of a run.
struct Causality {
  bool is_dae = false;                          ///< Some variables come from implicit equations.
  std::size_t order = 0;                        ///< The number of independent storage states.
  std::vector<std::string> derivative;          ///< The storages in derivative causality.
  std::vector<std::vector<std::string>> loops;  ///< The elements and signals of each algebraic loop.
};

/// The causal stroke of one bond.
struct BondCausality {
  std::string from;
  std::string to;
  std::string effort_from;  ///< `from` or `to`: the end that sets the effort.
};

/// A validated model's equations, as compile() gives them. It is immutable and cheap to copy, and threads may share it.
class System {
 public:
  /// The model's `name`, or empty.
  [[nodiscard]] const std::string& name() const;

  /// Looks up an output, a signal, a parameter, or a variable such as "rotor.f". Throws Error if there is none.
  [[nodiscard]] Variable variable(std::string_view name) const;
  /// Looks up an `input` signal. Throws Error if there is none.
  [[nodiscard]] Input input(std::string_view name) const;
  /// The model's `outputs`; without any, every state and the total energy.
  [[nodiscard]] std::vector<Output> outputs() const;

  /// A variable's SI unit, such as "N·m"; empty where the model does not show it.
  [[nodiscard]] std::string unit(Variable variable) const;

  /// A parameter's value, in SI units. Throws Error if there is none of that name.
  [[nodiscard]] double parameter(std::string_view name) const;
  /// This system with other parameter values; parameters that use them follow. The equations are shared, unless
  /// the values change the structure (a `repeat` bound, a coefficient that becomes 0): then the model is compiled
  /// again, and variables and inputs must be looked up again.
  [[nodiscard]] System with_parameters(const std::map<std::string, double>& values) const;
  /// This system with a ledger that covers one instance of a component, whose sources are the bonds to its ports.
  /// Variables and inputs must be looked up again. Throws Error if there is no instance of that name.
  [[nodiscard]] System with_boundary(std::string_view instance) const;

  /// Whether both have the same equations, so that one's variables and inputs are valid for the other.
  [[nodiscard]] bool shares_structure_with(const System& other) const;

  /// The order of the equations, and which of them are implicit, at the start of a run.
  [[nodiscard]] Causality causality() const;
  /// The causal stroke of every bond, at the start of a run.
  [[nodiscard]] std::vector<BondCausality> bonds() const;
  /// What compiling found doubtful, such as a floating level. Every Report repeats these.
  [[nodiscard]] std::vector<Finding> warnings() const;

  // The library's own way in; a program has no use for these two.
  explicit System(std::shared_ptr<const core::SystemData> data);
  [[nodiscard]] const std::shared_ptr<const core::SystemData>& data() const { return data_; }

 private:
  std::shared_ptr<const core::SystemData> data_;
};

}  // namespace bondsim

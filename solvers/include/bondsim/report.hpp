#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bondsim/finding.hpp"
#include "bondsim/system.hpp"

namespace bondsim {

enum class Verdict { fail, pass };

/// What is known about every trajectory, with the sources as the ports. Ordered from worst to best.
enum class Passivity { refuted, observed, proved };

std::string_view to_string(Verdict verdict);
std::string_view to_string(Passivity passivity);

/// The energy balance of a run, in joules.
struct EnergyBalance {
  double initial = 0;     ///< Stored at the start.
  double final = 0;       ///< Stored at the end.
  double change = 0;      ///< final − initial.
  double in = 0;          ///< From the boundary elements whose net supply is positive.
  double out = 0;         ///< To the other boundary elements.
  double supplied = 0;    ///< in − out.
  double dissipated = 0;  ///< In resistors, jumps and events.
  double residual = 0;    ///< supplied − dissipated − change.
  /// The largest |residual| during the run, over the energy scale.
  double relative_residual = 0;
};

/// One line of the ledger, in joules. An element has the entries that apply to it.
struct ElementLedger {
  std::string name;
  std::optional<double> supplied{};    ///< Net energy brought into the system.
  std::optional<double> dissipated{};  ///< Energy lost.
  std::optional<double> converted{};   ///< Energy that an RS turned into heat, which stays in the system.
  std::optional<double> change{};      ///< The change of its stored energy.
  std::optional<Passivity> passivity{};
};

/// How a run was integrated.
struct SolverSummary {
  std::optional<Method> method{};  ///< The method in use at the end; none where the steps came from elsewhere.
  std::size_t steps = 0;
  std::size_t rhs_evaluations = 0;
  std::size_t jacobian_evaluations = 0;
  std::size_t events = 0;    ///< The instants at which something jumped.
  std::size_t attempts = 1;  ///< More than 1 where check() tightened rtol and ran again.
  double rtol = 0;
  double start = 0;
  double stop = 0;
  bool stop_estimated = false;  ///< No stop time was given, so it came from the model's time constants.
};

/// A quantity over time, thinned to a few thousand points in a way that keeps its spikes.
struct Curve {
  std::string name{};
  std::string unit{};
  std::vector<double> times{};
  std::vector<double> values{};
};

/// The ledger over time, in joules.
struct History {
  Curve stored{};
  Curve supplied{};
  Curve dissipated{};
  Curve residual{};
  double energy_scale = 0;       ///< What the relative residual is relative to.
  std::vector<Curve> outputs{};  ///< The first few of the model's outputs, or the channels that were audited.
};

/// The result of an audit. The verdict is `pass` only when the audit is complete and no finding is an error.
struct Report {
  Verdict verdict = Verdict::fail;
  Causality causality;
  EnergyBalance energy;
  double tolerance = 0;                 ///< The largest relative_residual that passes.
  std::vector<ElementLedger> elements;  ///< In the model's order.
  Passivity passivity = Passivity::observed;
  std::vector<Finding> findings;  ///< Errors first.
  SolverSummary solver;
  std::optional<History> history{};  ///< Only where it was asked for.
};

}  // namespace bondsim

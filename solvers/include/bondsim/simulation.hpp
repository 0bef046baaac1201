#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "bondsim/report.hpp"
#include "bondsim/system.hpp"

namespace bondsim {

/// How far a run has come: it is at `time`, on its way from `start` to `stop`.
struct Progress {
  double time = 0;
  double start = 0;
  double stop = 0;
};

/// The settings of a run. What is left unset comes from the model's `simulation`, then from the defaults in
/// docs/model-format.md.
struct Options {
  std::optional<double> stop{};         ///< The time at which the run ends, in seconds.
  std::optional<std::size_t> points{};  ///< The rows of simulate().
  std::optional<double> rtol{};         ///< The solver's relative tolerance.
  std::optional<double> atol{};         ///< One absolute tolerance for all states; unset, each has its own.
  std::optional<Method> method{};
  std::optional<double> tolerance{};  ///< The largest relative residual that passes.
  /// Called after every step. Returning false ends the run with an Error whose code is `interrupted`.
  std::function<bool(const Progress&)> progress{};
  /// Receives a line for each decision of the solver, such as a change of method.
  std::function<void(std::string_view)> log{};
  std::optional<double> step{};  ///< The fixed step of the method `discrete_gradient`.
  bool history = false;          ///< Whether a Report keeps curves of the run.
};

/// Integrates and audits dE/dt = uᵀy − Φ (docs/audit.md). Unless rtol is fixed, it is tightened until the solver's
/// error cannot fail a sound model. A model at fault gives a Report; a solver that cannot go on throws Error.
Report check(const System& system, const Options& options = {});

/// Receives the values of the columns at one time.
using RowSink = std::function<void(double time, std::span<const double> values)>;

/// Integrates without an audit, and streams `points` evenly spaced rows, both ends included.
/// A row at the instant of a jump holds the values after it. Throws Error if the solver cannot go on.
SolverSummary simulate(const System& system, const std::vector<Output>& columns, const RowSink& sink,
                       const Options& options = {});

/// A run that the caller steps, for a controller in the loop. It is audited as it goes, and may pass `stop`.
/// Functions that move it throw Error if the solver cannot go on.
class Simulation {
 public:
  /// Stands at the model's `start`.
  explicit Simulation(const System& system, const Options& options = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// The time that the run has reached.
  [[nodiscard]] double time() const;
  /// The variable's value now.
  double get(Variable variable);
  /// Holds an input signal at `value` from now on.
  void set(Input input, double value);
  /// Moves on by `duration` seconds.
  void advance(double duration);
  /// Moves on to `time`, exactly.
  void advance_to(double time);
  /// The audit of the run so far.
  [[nodiscard]] Report report() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace bondsim

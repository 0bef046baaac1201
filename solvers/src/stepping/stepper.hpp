#pragma once

#include "solvers/src/discrete/fixed_steps.hpp"
#include "solvers/src/stepping/agenda.hpp"
#include "solvers/src/stepping/engine.hpp"
#include "solvers/src/stepping/guard_scan.hpp"

namespace bondsim::solvers {

/// One run of a system: steps, and the jumps between them.
class Stepper {
 public:
  Stepper(System system, RunSettings settings);

  core::Machine& machine() { return machine_; }
  [[nodiscard]] double time() const { return machine_.now().time; }
  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] SolverSummary summary() const;
  /// Call this once, before the first step. It makes the jumps that are due at the start.
  void open(Observer observer);

  /// One step towards `limit`, and the jumps at its end. Throws Error if the run cannot go on.
  void step(double limit);
  void advance_to(double limit);
  /// Gives back the memory that only further steps need.
  void release() { engine_.release(); }
  /// Changes a held value now.
  void set_held(std::size_t index, double value);
  /// Makes the jumps that are due now. `change` may set held values, or the states in machine().previous().
  void jump(bool is_scheduled, const std::function<void()>& change = {});

 private:
  void watch_for_pile_up();
  Agenda::Stop next_stop(double limit);
  void interrupt();

  System system_;
  RunSettings settings_;
  SolverSummary summary_;
  Observer observer_;
  core::Machine machine_;
  core::Settler settler_;
  Engine engine_;
  std::optional<FixedSteps> fixed_;  ///< Takes the steps instead, under the method discrete_gradient.
  Agenda agenda_;
  GuardScan guards_;
  Step step_;
  std::optional<Agenda::Stop> stop_;
  std::vector<core::Owner> fired_;

  /// The jumps since `since`, and their causes.
  struct Burst {
    double since = 0;
    std::size_t jumps = 0;
    std::vector<core::Owner> causes;
  };
  Burst burst_;
};

}  // namespace bondsim::solvers

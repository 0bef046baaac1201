#pragma once

#include "solvers/src/stepping/bound_monitor.hpp"
#include "solvers/src/stepping/chatter_handler.hpp"
#include "solvers/src/stepping/integrator_driver.hpp"
#include "solvers/src/stepping/step.hpp"
#include "solvers/src/stepping/zero_crossing_locator.hpp"

namespace bondsim::solvers {

/// One run of a system: the hybrid loop of steps, and of the jumps between them.
class Simulator {
 public:
  /// At the system's start. Call open() before the first step.
  Simulator(const System& system, const RunSettings& settings);
  /// From the state() of a run of the same system. Call resume() before the first step. Runs that go on from equal
  /// states are equal to the last bit.
  Simulator(System system, RunSettings settings, RunState state);
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  [[nodiscard]] const RunState& state() const { return state_; }
  core::Context& context() { return context_; }
  [[nodiscard]] double time() const { return state_.model.time; }
  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] SolverSummary summary() const;
  /// The bounds that the run has passed, and the events that cannot have fired.
  [[nodiscard]] std::vector<Finding> warnings() const;

  /// Makes the jumps that are due at the start.
  void open(Observer observer);
  void resume(Observer observer);

  /// One step towards `limit`, and the jumps at its end. Throws Error if the run cannot go on, or is not valid.
  void step(double limit);
  void advance_to(double limit);
  /// The steps to come have this smaller rtol. The settings keep theirs, as the errors so far remain.
  void tighten(double rtol);
  /// Gives back the memory that only further steps need.
  void release() { driver_.release(); }
  /// Changes a discrete variable now.
  void set_discrete(std::size_t index, double value);
  /// Makes the jumps that are due now. `change` may set discrete variables, or the states in context().previous().
  void jump(const std::function<void()>& change) { handle_events(true, {}, change); }

 private:
  core::TimeEvent next_time_event(double limit);
  std::optional<ZeroCrossingLocator::Crossing> locate_crossing();
  void handle_events(bool is_scheduled, std::span<const std::size_t> crossed, const std::function<void()>& change);
  void attach(Observer observer);
  [[noreturn]] void end_at_breach(double clock);
  [[nodiscard]] std::vector<double> global_errors() const;
  void publish_resolution();
  void take_indicators(const core::Point& point, std::vector<double>& values);

  System system_;
  RunSettings settings_;
  RunState state_;

  Observer observer_;
  core::Context context_;
  core::HybridModel model_;
  IntegratorDriver driver_;
  ChatterHandler chatter_;
  ZeroCrossingLocator locator_;
  KinkLocator kinks_;
  BoundMonitor bounds_;
  Step step_;
  std::optional<core::TimeEvent> next_event_;
  std::vector<core::Owner> fired_;  ///< The events of the present instant.
};

}  // namespace bondsim::solvers

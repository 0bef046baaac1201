#pragma once

#include "solvers/src/samples/state_finder.hpp"
#include "solvers/src/stepping/stepper.hpp"

namespace bondsim::solvers {

/// A run of the model that goes from row to row of a trajectory, and can be put back onto it at any of them.
class Follower {
 public:
  /// It stands at `settings.start`, which is the time of the row `first`.
  Follower(const System& system, const RunSettings& settings, const Readings& readings, std::size_t first);

  core::Machine& machine() { return stepper_.machine(); }
  /// To the observer, a restart is a jump with no cause, whose energy is booked nowhere.
  void observe(Observer observer) { observer_ = std::move(observer); }

  /// Moves on to a row, makes the jumps that are due there, and holds the inputs at the row's values.
  void advance(std::size_t row, double time);
  [[nodiscard]] States states();
  /// Puts these states in the place of the model's own. Switches and comparisons follow.
  void restart(const States& states);

 private:
  void settle(std::size_t row);
  void on_jump(const core::Jump& jump);

  Stepper stepper_;
  const Readings& readings_;
  Observer observer_;
  std::optional<States> replaced_;   ///< During a restart, the states from before it.
  std::set<core::Owner> has_fired_;  ///< Since the last row.
};

}  // namespace bondsim::solvers

#pragma once

#include <functional>

#include "core/src/system/event_iteration.hpp"
#include "solvers/src/methods/stage_rule.hpp"

namespace bondsim::solvers {

/// A stretch of a trajectory in one mode. Its times are `origin` plus a clock, which keeps their digits.
struct Step {
  double origin = 0;
  double from = 0;
  double to = 0;
  double end_time = 0;  ///< origin + to, but exact where that is a time that was asked for.
  /// The point at a clock within the step. It is valid until the next call.
  std::function<core::Point(double clock)> at;
  /// How far each coordinate at the end may be off.
  std::function<std::vector<double>()> uncertainty;
  /// The work of each of the ledger's powers, from a method that has its own.
  std::function<std::optional<std::span<const double>>()> works = [] { return std::nullopt; };
  const StageRule* stages = nullptr;  ///< If the stretch is one whole step of a collocation method.
  /// It is a one-step method's: a whole swing may lie within it, which its ends and those of earlier steps do not show.
  bool is_long = false;
};

/// Whoever follows a run. At on_jump(), the context is in the state after the jump.
struct Observer {
  std::function<void(const Step&)> on_step{};
  std::function<void(const core::Jump&)> on_jump{};
  /// After all the jumps of one instant; `is_scheduled` if time alone brought it about.
  std::function<void(bool is_scheduled)> on_settled{};
};

}  // namespace bondsim::solvers

#pragma once

#include "core/src/system/hybrid_model.hpp"
#include "core/src/system/sliding_search.hpp"
#include "solvers/src/stepping/run_settings.hpp"
#include "solvers/src/stepping/run_state.hpp"

namespace bondsim::solvers {

/// Deals with jumps that come ever faster: by a sliding mode where there is one, else by hysteresis, else by ending the
/// run.
class ChatterHandler {
 public:
  ChatterHandler(core::HybridModel& model, const RunSettings& settings, RunState& state)
      : model_(model), context_(model.context()), settings_(settings), state_(state) {}

  /// Tells the integrator how the relations behave of late.
  void before_step();
  /// Whether the step has carried a sliding motion off its surface. Throws Error if the motion is no longer unique.
  bool is_adrift();
  /// Takes note of the present surfaces, and of the event indicators that have crossed.
  void before_jumps(std::span<const std::size_t> crossed);
  /// After the jumps of an instant, goes into a sliding mode if there is one.
  void slide();
  /// Counts an instant, and throws Error if the run would never end.
  void detect_zeno_behaviour(bool has_fired_events);

 private:
  [[nodiscard]] double time() const { return state_.model.time; }
  [[nodiscard]] double horizon() const { return settings_.horizon(time()); }
  [[nodiscard]] std::string_view obstacle_to_sliding() const;
  [[nodiscard]] std::vector<double> errors() const;

  core::HybridModel& model_;
  core::Context& context_;
  const RunSettings& settings_;
  RunState& state_;
  core::SlidingQuestion question_;    ///< Of the present instant.
  std::vector<std::size_t> flipped_;  ///< The relations that have crossed in it.
};

}  // namespace bondsim::solvers

#pragma once

#include "bondsim/report.hpp"
#include "core/src/system/hybrid_model.hpp"

namespace bondsim::solvers {

/// The flow of a stiff storage magnifies the solver's error, and the first steps after a restart are too short to damp
/// that. A relation that has just changed would change back and forth. So it gets a band as wide as that error, for as
/// long as its argument needs to pass through it. It is a plain value, and part of the RunState.
class RestartHysteresis {
 public:
  /// The relations of the state that are on their way through such a band, just before a jump.
  struct Passing {
    struct Relation {
      std::size_t indicator;
      double band;
      double until;
      double pace;    ///< Of its indicator, over the last step.
      double change;  ///< Of its argument in the `moment`, at the present rates.
    };
    std::vector<Relation> relations;
    std::vector<std::size_t> state_relations;  ///< Those of the mode.
    double moment = 0;
  };

  /// Takes the event indicators at the start of each step.
  void on_step(std::span<const double> indicators, double time);
  /// `step_length` is that of the method's last step.
  [[nodiscard]] Passing before_jumps(core::HybridModel& model, Method method, double step_length);
  /// Gives a band to each whose motion the jumps have left as it was. `indicators` are those after them.
  void after_jumps(core::Context& context, const Passing& passing, std::span<const double> indicators,
                   bool has_crossed);

  /// The bands of the event indicators for a step from the context's time. Empty if this adds none.
  [[nodiscard]] std::vector<double> bands(const core::Context& context) const;

 private:
  struct Start {
    std::vector<double> indicators;  ///< Empty if something has jumped since.
    double time = 0;
  };

  std::array<Start, 2> starts_;  ///< Of the last step, and of the one before.
  std::size_t quiet_steps_ = 0;  ///< Since the last zero crossing.
  std::vector<Passing::Relation> held_;
};

}  // namespace bondsim::solvers

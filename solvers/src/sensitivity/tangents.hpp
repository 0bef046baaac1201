#pragma once

#include "core/src/system/start.hpp"
#include "solvers/src/sensitivity/differential.hpp"

namespace bondsim::solvers {

/// A context as it was at one point of a run, or between two of the jumps of an instant.
struct Frame {
  std::shared_ptr<const core::CompiledMode> mode;
  core::ModelState state;
  std::vector<double> previous;
  std::vector<core::Owner> events;  ///< Those that led to it.

  void take(core::Context& context);
  [[nodiscard]] core::Point point() { return {state.time, state.coordinates, state.discrete, previous, state.guesses}; }
};

/// How one point of a run changes with each parameter. It follows the context through the start and through jumps by
/// the chain rule; between them, an integrator moves it.
class Tangents {
 public:
  /// At the system's start. `system` and `columns` must outlive it.
  Tangents(const core::SystemData& system, std::vector<Parameter> parameters, const std::vector<Output>& columns);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  Frame& frame() { return frame_; }
  /// One for each parameter.
  std::vector<Direction>& directions() { return directions_; }
  /// That of the frame's mode.
  Differential& differential() { return *differential_; }

  /// Goes into the context's mode, if that has only changed its coordinates since the frame.
  void follow(core::Context& context);
  /// Goes through the jumps of one instant, whose time may depend on the parameters too.
  void cross(std::vector<Frame> jumps, double span);

  /// The Error for a point at which nothing can be differentiated by this parameter.
  [[nodiscard]] Error refusal(std::size_t parameter, std::vector<core::Owner> owners, const std::string& why) const;

 private:
  /// What may have set the time of an instant.
  struct Cause {
    core::Owner owner;
    double age;                  ///< How far from its threshold it is, in time.
    std::vector<double> shifts;  ///< Of that time, by each parameter.
  };

  void enter(Frame frame);
  void jump_to(Frame next);
  void update(Direction& direction, const Frame& next);
  void project(Direction& direction);

  Direction motion();
  void return_before_touch(const std::vector<Frame>& jumps, double span);
  std::vector<Cause> causes(const std::vector<Frame>& jumps, const Direction& motion);
  [[nodiscard]] std::vector<double> common_shifts(std::vector<Cause> causes, double span) const;
  void shift(const std::vector<double>& shifts, const Direction& motion, double sign);

  void follow_start(core::Context& context, core::StartStage stage, double number);
  void refuse_jumps_at_start();
  [[nodiscard]] bool acts(std::size_t relation, double value);
  void relax(double length);
  void add_to_average(double weight);
  [[nodiscard]] bool is_at_rest(const Direction& direction);
  void come_to_rest();
  void relax_to_rest();

  const core::SystemData& system_;
  std::vector<Parameter> parameters_;
  const std::vector<Output>& columns_;
  std::map<std::shared_ptr<const core::CompiledMode>, Differential> differentials_;
  Differential* differential_ = nullptr;
  Frame frame_;
  std::vector<Direction> directions_;
  /// On the way to a steady start: the largest size of each state, then of its change by each parameter.
  std::vector<core::IndexedVector<core::StateId, double>> peaks_;
  std::vector<Direction> unrelaxed_;  ///< Where the search for it began.
  std::vector<Direction> average_;
};

}  // namespace bondsim::solvers

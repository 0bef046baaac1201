#pragma once

#include "solvers/src/methods/backward_euler.hpp"

namespace bondsim::solvers {

/// Pseudo-transient continuation: moves a context by backward Euler steps, with time standing still. Unlike Newton's
/// method on the rates alone, these keep every conserved sum of states, such as the charge between two capacitors.
class PseudoTransient {
 public:
  /// The steps, in seconds, span every time constant that a model can have.
  static constexpr double shortest = 1e-15;
  static constexpr double longest = 1e18;

  explicit PseudoTransient(core::Context& context);

  core::Context& context() { return context_; }
  [[nodiscard]] const std::vector<double>& coordinates() const { return context_.state().coordinates; }

  /// Solves x − from = length · f(x), starting at the context's coordinates, and moves the context there. Gives the
  /// largest relative change, or none if Newton's iteration fails.
  std::optional<double> step(std::span<const double> from, double length);
  /// Whether each rate is no more than a few roundings of the coordinates would make it.
  bool is_at_rest();
  /// Moves by a few roundings to a point at rest, if it finds one. No step may get there: roots in series have no
  /// slope, and may have no solution, where the effort that they share is only rounding.
  bool round_to_rest();
  /// Whether a step of this length would take back any small displacement. Where it would not, there may be other
  /// steady states right beside this one.
  bool is_isolated(double length);
  /// Whether the margin of a diode or a friction is 0, to within the accuracy of the steps.
  bool is_on_an_edge();
  /// Whose state changed most in the last step.
  [[nodiscard]] core::Owner restless() const { return restless_; }

 private:
  void follow_mode();
  bool step_in_dae_form(const BackwardEuler::Step& step, std::vector<double>& to);
  double accept(const std::vector<double>& to);
  [[nodiscard]] core::StateId state(std::size_t coordinate) const {
    return context_.mode().mode().coordinates[coordinate].state;
  }

  core::Context& context_;
  std::shared_ptr<const core::CompiledMode> mode_;
  std::optional<BackwardEuler> ode_;
  std::optional<core::Context> dae_context_;
  std::optional<BackwardEuler> dae_;  ///< Only where the mode needs that form.
  core::IndexedVector<core::StateId, double> peaks_;
  core::Owner restless_{};
};

}  // namespace bondsim::solvers

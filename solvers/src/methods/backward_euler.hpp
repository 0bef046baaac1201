#pragma once

#include "core/src/newton/damped_newton.hpp"
#include "core/src/system/newton_matrix.hpp"

namespace bondsim::solvers {

/// Solves x − from = length · f(x) in a context's present mode, with time standing still, and g(x) = 0 in DAE form.
class BackwardEuler final : private core::NonlinearSystem {
 public:
  explicit BackwardEuler(core::Context& context);

  struct Step {
    std::span<const double> from;
    double length;
    std::span<const double> peaks;  ///< The largest size that each state has had, which its accuracy is relative to.
  };
  /// Iterates from x. False if that fails.
  bool solve(const Step& step, std::vector<double>& x);
  /// Replaces a small displacement from where the context is by what a step leaves of it. False if that is singular.
  bool respond(double length, std::span<double> displacement);

 private:
  [[nodiscard]] core::Point point(std::span<const double> x) { return context_.at(context_.state().time, x); }
  [[nodiscard]] bool is_within(std::span<const double> x, std::span<const double> correction, double of_states,
                               double of_algebraic) const;

  bool evaluate(std::span<const double> x) override;
  bool linearise(std::span<const double> x) override;
  bool solve(std::span<double> correction) override;
  bool is_converged(std::span<const double> x, std::span<const double> correction) override;
  bool is_rounding(std::span<const double> x, std::span<const double> correction, int stalls) override;
  std::span<const double> slopes(std::span<const double> x) override { return slopes_(point(x)); }

  core::Context& context_;
  core::NewtonMatrix matrix_;
  core::Evaluator slopes_;
  core::SlopeLimiter limiter_;
  core::DampedNewton newton_;
  Step step_{};
  std::vector<double> residual_;
  int linearisations_ = 0;
};

}  // namespace bondsim::solvers

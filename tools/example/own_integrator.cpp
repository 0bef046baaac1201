#include <bondsim/bondsim.hpp>
#include <cmath>

#include "studies.hpp"

namespace example {
namespace {

Eigen::VectorXd runge_kutta_step(bondsim::Dynamics& dynamics, double t, const Eigen::VectorXd& x, double h) {
  const auto slope = [&](double time, const Eigen::VectorXd& state) {
    Eigen::VectorXd rates(state.size());
    dynamics.rhs(time, state, rates);
    return rates;
  };
  const Eigen::VectorXd k1 = slope(t, x);
  const Eigen::VectorXd k2 = slope(t + h / 2, x + h / 2 * k1);
  const Eigen::VectorXd k3 = slope(t + h / 2, x + h / 2 * k2);
  const Eigen::VectorXd k4 = slope(t + h, x + h * k3);
  return x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
}

}  // namespace

Outcome decay_with_own_integrator() {
  const bondsim::System system = bondsim::compile(bondsim::parse_model(R"(
elements:
  motion: 1
  mass:   {type: I, mass: 1}
  spring: {type: C, stiffness: 5, initial: {q: 1}}
  damper: {type: R, damping: 2}
bonds:
  - motion -> mass, spring, damper
)"));
  constexpr double h = 0.005;
  constexpr int steps = 200;

  bondsim::Dynamics dynamics(system);
  Eigen::VectorXd x = dynamics.initial_state();
  bondsim::Auditor auditor(system, 0, x);
  for (int step = 0; step < steps; ++step) {
    x = runge_kutta_step(dynamics, step * h, x, h);
    auditor.step((step + 1) * h, x);
  }

  // q'' + 2 q' + 5 q = 0 has the roots -1 ± 2i.
  constexpr double t = steps * h;
  return {.computed = dynamics.get(system.variable("spring.q"), t, x),
          .exact = std::exp(-t) * (std::cos(2 * t) + std::sin(2 * t) / 2),
          .passed_audit = auditor.report().verdict == bondsim::Verdict::pass};
}

}  // namespace example

#include <bondsim/model.hpp>
#include <bondsim/simulation.hpp>
#include <cmath>
#include <numbers>

#include "studies.hpp"

namespace example {

Outcome swing_with_own_law() {
  using Arguments = bondsim::UserFunction::Arguments;
  const bondsim::UserFunction height{
      .arity = 1,
      .value = [](Arguments x) { return 1 - std::cos(x[0]); },
      .derivative = [](Arguments x, std::size_t) { return std::sin(x[0]); },
      .second_derivative = [](Arguments x, std::size_t, std::size_t) { return std::cos(x[0]); },
  };
  constexpr double amplitude = std::numbers::pi / 2;

  bondsim::Model pendulum;
  pendulum.function("height", height)
      .element("pivot", "1")
      .element("bob", "I", {{"inertia", 1}})
      .element("gravity", "C", {{"energy", "height(q)"}, {"initial", bondsim::Value::Map{{"q", amplitude}}}})
      .bond("pivot", "bob")
      .bond("pivot", "gravity");
  const bondsim::System system = bondsim::compile(pendulum);

  // From the horizontal, a quarter of the period is the elliptic integral K(1/√2) = Γ(1/4)² / (4 √π).
  const double quarter_period = std::pow(std::tgamma(0.25), 2) / (4 * std::sqrt(std::numbers::pi));
  bondsim::Simulation run(system, {.stop = 2 * quarter_period});
  run.advance_to(2 * quarter_period);
  return {.computed = run.get(system.variable("gravity.q")),
          .exact = -amplitude,
          .passed_audit = run.report().verdict == bondsim::Verdict::pass};
}

}  // namespace example

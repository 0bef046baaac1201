#include <bondsim/model.hpp>
#include <bondsim/simulation.hpp>
#include <cmath>

#include "studies.hpp"

namespace example {

Outcome control_speed() {
  const bondsim::System system = bondsim::compile(bondsim::parse_model(R"(
signals:
  torque: {input: 0}
elements:
  drive:   {type: Se, effort: torque}
  shaft:   1
  rotor:   {type: I, inertia: 0.5}
  bearing: {type: R, damping: 0.25}
bonds:
  - drive -> shaft -> rotor, bearing
simulation: {stop: 1}
)"));
  constexpr double setpoint = 10;
  constexpr double gain = 2;
  constexpr double period = 0.01;
  constexpr int samples = 50;

  const bondsim::Variable speed = system.variable("rotor.f");
  const bondsim::Input torque = system.input("torque");
  bondsim::Simulation run(system);
  for (int sample = 0; sample < samples; ++sample) {
    run.set(torque, gain * (setpoint - run.get(speed)));
    run.advance(period);
  }

  // Under a held torque u, one period takes the speed w to a w + (1 - a) u / damping: a geometric series.
  const double a = std::exp(-0.25 / 0.5 * period);
  const double pole = a - (1 - a) * gain / 0.25;
  return {.computed = run.get(speed),
          .exact = setpoint * gain / (gain + 0.25) * (1 - std::pow(pole, samples)),
          .passed_audit = run.report().verdict == bondsim::Verdict::pass};
}

}  // namespace example

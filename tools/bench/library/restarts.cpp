// What a restart costs: `set` and `advance` on two states with the audit on, and the steps for each sample of a sensor.
#include <bondsim/model.hpp>
#include <bondsim/simulation.hpp>
#include <cstdio>
#include <ctime>
#include <string>

namespace {

/// A mass on a spring, driven by the signal `force`.
bondsim::System oscillator(const std::string& signals) {
  return bondsim::compile(bondsim::parse_model("signals: " + signals + R"(
elements:
  push: {type: Se, effort: force}
  motion: 1
  mass: {type: I, mass: 1.5}
  spring: {type: C, stiffness: 12}
  damper: {type: R, damping: 0.8}
bonds: ["push -> motion -> mass, spring, damper"]
simulation: {stop: 100}
)"));
}

double microseconds_per_sample(bool sets_input) {
  constexpr int samples = 200'000;
  const bondsim::System system = oscillator("{force: {input: 1}}");
  const bondsim::Input force = system.input("force");
  bondsim::Simulation run(system);
  const std::clock_t start = std::clock();
  for (int sample = 0; sample < samples; ++sample) {
    if (sets_input) run.set(force, sample % 1000 * 1e-3);
    run.advance(1e-3);
  }
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / samples;
}

}  // namespace

int main() {
  std::printf("set and advance: %.2f us of CPU time\n", microseconds_per_sample(true));
  std::printf("advance alone: %.2f us\n", microseconds_per_sample(false));
  const bondsim::SolverSummary sampled =
      bondsim::check(oscillator("{force: {value: sin(t) - mass.f, every: 0.01}}")).solver;
  std::printf("a sensor at 100 Hz: %.2f steps a sample\n",
              static_cast<double>(sampled.steps) / static_cast<double>(sampled.events));
}

#include "solvers/src/stepping/trial_steps.hpp"

#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

/// A coil and a diode across a source, at rest and in DAE form.
struct CoilAndDiode {
  explicit CoilAndDiode(const std::string& source)
      : system(test::compiled(
            test::series({"u: {type: Se, effort: " + source + "}", test::unit_resistor,
                          "l: {type: I, inductance: 1e-3}", "d: {type: R, flow: 1e-14 * (exp(e / 0.026) - 1)}"}))),
        context(*system.data(), system.data()->start()),
        scales(context, 1e-8, {}, 1) {
    context.enter_form(true);
    scales.follow_mode(context);
  }

  System system;
  core::Context context;
  ErrorScales scales;
};

TEST(TrialSteps, FindTheScaleOfACurrentThatHasYetToFlow) {
  CoilAndDiode run("100 * t");
  expect_motion(run.context, run.scales, 1);
  // The floor is 1e-5 rtol of the flux to come, which is about 1 mH times 99 A.
  EXPECT_NEAR(run.scales.allowed(run.context.state().coordinates)[0], 0.099e-13, 0.001e-13);
}

TEST(TrialSteps, FindTheVoltageOfADiodeThatBlocks) {
  CoilAndDiode run("-5");
  run.scales.expect(std::array{1.0}, 0);
  EXPECT_EQ(make_consistent(run.context, run.scales, 0.1, Sources::moving), 0.1);
  EXPECT_THAT(run.context.state().coordinates, testing::ElementsAre(0, testing::DoubleNear(-5, 1e-9)));
}

TEST(TrialSteps, GiveASteadyStartTheVoltageOfADiodeBetweenTwoCoils) {
  const System system = test::compiled(R"(
elements:
  u: {type: Se, effort: 48 * cos(6000 * t)}
  first: 1
  leakage: {type: I, inductance: 3e-5}
  node: 0
  back: {type: R, flow: 1e-12 * (1 - exp(-e / 0.026))}
  second: 1
  choke: {type: I, inductance: 0.012}
  load: {type: R, resistance: 950}
bonds:
  - u -> first -> leakage, node
  - node -> back, second
  - second -> choke, load
simulation: {from: steady, stop: 1e-3}
)");
  Simulation simulation(system);
  EXPECT_NEAR(simulation.get(system.variable("back.e")), 48, 1e-6);
}

TEST(TrialSteps, MoveNoStateByMoreThanAHundredTolerances) {
  CoilAndDiode run("100");
  run.scales.expect(std::array{1.0}, 0);
  // The tolerance is 1e-13 Wb, and the coil gets nearly all of the 100 V.
  EXPECT_THAT(make_consistent(run.context, run.scales, 0.1, Sources::moving),
              testing::AllOf(testing::Gt(1e-15), testing::Le(1.01e-13)));
}

}  // namespace
}  // namespace bondsim::solvers

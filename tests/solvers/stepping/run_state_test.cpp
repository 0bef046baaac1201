#include <cmath>
#include <numbers>

#include "solvers/src/stepping/simulator.hpp"
#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

// A mass on a spring with Coulomb friction. Each half period of π seconds takes 2 from the amplitude: from 10.5 it
// sticks at −0.5, at t = 5π.
const std::string sliding_mass = test::series(
    {test::unit_mass, "k: {type: C, stiffness: 1, initial: {q: 10.5}}", "dry: {type: friction, force: 1}"});

double sliding_position(double t) {
  const double swings = std::min(std::floor(t / std::numbers::pi), 5.0);
  const double side = std::fmod(swings, 2) == 0 ? 1 : -1;
  return swings == 5 ? -0.5 : side + (9.5 - 2 * swings) * std::cos(t);
}

class ResumedRun : public testing::TestWithParam<Method> {};

TEST_P(ResumedRun, GoesOnFromACopyOfTheStateAlone) {
  const System system = test::compiled(sliding_mass);
  Options options{.stop = 20, .method = GetParam()};
  if (GetParam() == Method::discrete_gradient) options.step = 1e-3;
  const RunSettings settings = settings_for(*system.data(), options);
  const auto position = [&](Simulator& run) { return run.context().value_of(system.variable("k.q")); };

  auto original = std::make_unique<Simulator>(system, settings);
  original->open({});
  original->advance_to(4);
  const RunState saved = original->state();
  // What the original does next, and its end, are nothing to the copy.
  original->advance_to(20);
  const std::size_t events = original->summary().events;
  original.reset();

  Simulator first(system, settings, saved);
  Simulator second(system, settings, saved);
  first.resume({});
  second.resume({});
  for (const double time : {4.0, 5.0, 11.0, 20.0}) {
    first.advance_to(time);
    second.advance_to(time);
    EXPECT_NEAR(position(first), sliding_position(time), 2e-5) << time;
    EXPECT_EQ(first.state().model.coordinates, second.state().model.coordinates) << time;
  }
  EXPECT_EQ(first.summary().events, events);
  EXPECT_GT(first.summary().steps, saved.summary.steps);
}

INSTANTIATE_TEST_SUITE_P(EachMethod, ResumedRun,
                         testing::Values(Method::automatic, Method::bdf, Method::ida, Method::radau,
                                         Method::discrete_gradient));

TEST(RunState, KeepsTheMethodThatTheRunHasChosen) {
  const System system = test::compiled(
      test::series({"u: {type: Se, effort: sin(t)}", "r: {type: R, resistance: 1e-6}", test::unit_capacitor}));
  const RunSettings settings = settings_for(*system.data(), {.stop = 2});
  Simulator original(system, settings);
  original.open({});
  original.advance_to(1);
  ASSERT_EQ(original.summary().method, Method::radau);
  Simulator copy(system, settings, original.state());
  copy.resume({});
  EXPECT_EQ(copy.summary().method, Method::radau);
  copy.advance_to(2);
  EXPECT_NEAR(copy.context().value_of(system.variable("c.q")), std::sin(2) - 1e-6 * std::cos(2), 1e-7);
}

}  // namespace
}  // namespace bondsim::solvers

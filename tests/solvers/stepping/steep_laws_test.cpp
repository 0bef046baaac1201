#include <cmath>

#include "solvers/src/stepping/simulator.hpp"
#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

TEST(DaeForm, IsTakenForASinhLawAsForAnExponential) {
  // Behind 1 nH, the current is 1e-9 sinh(u / 0.05) to within the coil's voltage, which is below 1e-8 V.
  const System system =
      test::compiled(test::series({"u: {type: Se, effort: sin(t)}", "v: {type: R, flow: 1e-9 * sinh(e / 0.05)}",
                                   "l: {type: I, inductance: 1e-9}"}));
  solvers::Simulator run(system, solvers::settings_for(*system.data(), {.stop = 8}));
  run.open({});
  run.advance_to(8);
  EXPECT_TRUE(run.context().state().key.is_dae);
  EXPECT_NEAR(run.context().value_of(system.variable("l.f")), 1e-9 * std::sinh(std::sin(8) / 0.05), 1e-6);
}

TEST(Loop, RestartsFromZeroFlowOnItsTrueSolution) {
  // A balanced bridge: the cross pipe carries nothing, and each branch has the two resistances in series.
  const System system = test::compiled(R"yaml(
elements:
  head: {type: Se, effort: "1e5 * (mod(t, 2) < 1)"}
  s: 0
  a: 0
  b: 0
  sa: 1
  sb: 1
  ab: 1
  r1: {type: R, effort: 1e9 * f * abs(f)^0.852}
  r2: {type: R, effort: 2e9 * f * abs(f)^0.852}
  r3: {type: R, effort: 3e9 * f * abs(f)^0.852}
  r4: {type: R, effort: 6e9 * f * abs(f)^0.852}
  r5: {type: R, effort: 1e9 * f * abs(f)^0.852}
bonds:
  - head -> s -> sa, sb
  - sa -> r1, a
  - sb -> r2, b
  - a -> r3, ab
  - ab -> r5, b
  - b -> r4
)yaml");
  const double flow = std::pow(1e5 / 4e9, 1 / 1.852) + std::pow(1e5 / 8e9, 1 / 1.852);
  const auto expect_row = [&](double time, std::span<const double> row) {
    EXPECT_NEAR(row[0], std::fmod(time, 2) < 1 ? flow : 0, 1e-12) << time;
  };
  simulate(system, {{"q", system.variable("head.f")}}, expect_row, {.stop = 4.2, .points = 5});
}

TEST(Loop, OfAnOddLawFollowsItsSourceThroughAReversal) {
  // With 1 V on the varistor, 1 A flows through the resistors, whose drop is then 3 V.
  const System system = test::compiled(R"yaml(
elements:
  u: {type: Se, effort: 4 - 8 * step(t - 0.5)}
  j: 1
  cubic: {type: R, effort: f + f^3}
  r: {type: R, resistance: 1}
  n: 0
  varistor: {type: R, flow: 0.5 * sign(e) * abs(e)^25}
  leak: {type: R, resistance: 2}
bonds:
  - u -> j -> cubic, r, n
  - n -> varistor, leak
)yaml");
  for (const Method method : {Method::adams, Method::ida}) {
    EXPECT_NEAR(test::final_value(system, "n.e", {.stop = 0.4, .method = method}), 1, 1e-9);
    EXPECT_NEAR(test::final_value(system, "n.e", {.stop = 0.5, .method = method}), -1, 1e-9);
    EXPECT_NEAR(test::final_value(system, "n.e", {.stop = 1, .method = method}), -1, 1e-9);
  }
}

TEST(DaeForm, DoesNotChaseTheRoundingOfItsAlgebraicCoordinates) {
  // The bridge is all but balanced, so the capacitor's current is a small difference of amperes.
  const System system = test::compiled(R"yaml(
elements:
  u: {type: Se, effort: 10 * sin(314 * t)}
  j: 1
  r: {type: R, resistance: 1}
  a: 0
  b: 0
  out: 0
  j1: 1
  j2: 1
  j3: 1
  j4: 1
  d1: {type: R, flow: 2e-12 * sinh(e / 0.026)}
  d2: {type: R, flow: 2e-12 * sinh(e / 0.026)}
  d3: {type: R, flow: 2e-12 * sinh(e / 0.026)}
  d4: {type: R, flow: 2e-12 * sinh(e / 0.026)}
  c: {type: C, capacitance: 1e-4}
  load: {type: R, resistance: 500}
  leak: {type: R, resistance: 1e6}
bonds:
  - u -> j -> r, a
  - b -> j
  - a -> j1 -> d1, out
  - b -> j2 -> d2, out
  - j3 -> d3, a
  - j4 -> d4, b
  - out -> c, load
  - b -> leak
)yaml");
  std::size_t steps = 0;
  const auto is_cheap = [&](const Progress&) { return ++steps < 20'000; };
  EXPECT_NO_THROW(test::final_value(system, "c.e", {.stop = 0.03, .rtol = 1e-10, .progress = is_cheap}));
}

}  // namespace
}  // namespace bondsim::solvers

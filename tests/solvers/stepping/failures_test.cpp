#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

TEST(Failures, NoneWhereAClutchAndABrakeCancel) {
  const System system = compiled(R"(
elements:
  motor: {type: Se, effort: 20 * sin(1.5 * t)}
  a: 1
  first: {type: I, inertia: 0.1, initial: {f: 9.5}}
  front: {type: friction, force: 1.8}
  rear: {type: friction, force: 1.3}
  twist: 0
  slip: 1
  clutch: {type: friction, force: 5}
  spring: {type: C, stiffness: 21}
  damper: {type: R, damping: 0.44}
  b: 1
  second: {type: I, inertia: 0.4}
  brake: {type: friction, force: 5}
bonds:
  - motor -> a -> first, front, rear, twist
  - twist -> slip -> clutch, spring, damper
  - twist -> b -> second, brake
)");
  // All is at rest when the motor overcomes the bearings and the brake. The shafts then turn as one.
  const double start = std::asin(8.1 / 20) / 1.5;
  const double impulse = 20 / 1.5 * (std::cos(1.5 * start) - std::cos(0.75)) - 8.1 * (0.5 - start);
  EXPECT_NEAR(final_value(system, "second.f", {.stop = 0.5}), impulse / 0.5, 1e-6);
}

TEST(Failures, PointAtTheLineThatUsesAStandardComponent) {
  const Report report = checked(R"(include: [std/mechanical]
elements: {u: {type: Se, effort: 2}, x: rigid_stop, m: {type: I, mass: 1}}
bonds: [u -> x -> m])",
                                2);
  const Finding impulse = finding_with(Code::impulse, report.findings);
  EXPECT_EQ(impulse.location.line, 2);
  EXPECT_THAT(impulse.elements, testing::ElementsAre("x.upper_stop", "m"));
}

TEST(Failures, SpeakOfNoDiodesWhereThereAreNone) {
  const System system = compiled(series({unit_effort, unit_resistor}) + "signals: {x: {rate: x^2, initial: 1}}\n");
  const auto errors = errors_of([&] { final_value(system, "x", {.stop = 2, .method = Method::ida}); });
  EXPECT_THAT(finding_with(Code::solver_failure, errors).message, testing::Not(testing::HasSubstr("diode")));
}

TEST(Failures, TellThermalRunawayFromTooMuchCooling) {
  const auto message = [](const std::string& heat) {
    return described(errors_of([&] {
      checked("elements:\n  p: {type: Sf, flow: " + heat + R"(}
  n: {type: 0, domain: thermal}
  body: {type: C, capacitance: 5, initial: {e: 300}}
  j: 1
  wall: {type: R, resistance: 5.2}
  air: {type: Se, effort: 300}
bonds: ["p -> n -> body, j", "j -> wall, air"]
simulation: {from: steady}
)",
              1);
    }));
  };
  EXPECT_THAT(message("10 + 0.2 * (body.e - 300)"), testing::HasSubstr("keeps getting warmer"));
  EXPECT_THAT(message("-100"), testing::HasSubstr("below 0 K"));
}

}  // namespace
}  // namespace bondsim::test

#include <cmath>

#include "core/src/system/margins.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

std::string torque(const std::string& law) { return "u: {type: Se, effort: '" + law + "'}"; }

std::string bearings(const std::string& load, const std::string& right = "force: 2, static: 3") {
  return series({torque(load), unit_mass, "left: {type: friction, force: 2, static: 3}",
                 "right: {type: friction, " + right + "}"});
}

/// Two unit inertias, `a` driven and `b` braked, with a clutch between them.
std::string clutched(const std::string& load, const std::string& clutch, const std::string& brake,
                     const std::string& bearing = "force: 0") {
  return "elements:\n  " + torque(load) + "\n  clutch: {type: friction, " + clutch + "}\n  brake: {type: friction, " +
         brake + "}\n  bearing: {type: friction, " + bearing + R"(}
  a: 1
  b: 1
  k: 0
  Ja: {type: I, inertia: 1}
  Jb: {type: I, inertia: 1}
bonds: ["u -> a -> Ja, k, bearing", "k -> clutch, b", "b -> Jb, brake"]
)";
}

/// The pad on `b` acts on `a` twice as strongly.
const std::string geared_pads = R"(
elements:
  u: {type: Se, effort: t}
  a: 1
  m: {type: I, inertia: 1}
  near: {type: friction, force: 1, static: 2}
  lever: {type: TF, ratio: 2}
  b: 1
  far: {type: friction, force: 1, static: 1.5}
bonds: ["u -> a -> m, near, lever", "lever -> b -> far"]
)";

const std::string clutch_loop = clutched("t", "force: 1, static: 2", "force: 3, static: 4", "force: 2, static: 3");

const std::vector<Solution> frictions{
    {"HoldTheirSum", bearings("t"), "m.f", [](double t) { return t < 6 ? 0 : (t * t - 36) / 2 - 4 * (t - 6); }, 8},
    {"ShareInProportion", bearings("7 * sin(t)", "force: 1, static: 6"), "left.e",
     [](double t) { return 7 * std::sin(t) / 3; }, 10},
    {"HoldAtExactlyTheirSum", bearings("6"), "right.e", [](double) { return 3.0; }},
    {"StopAndHoldTogether",
     series({torque("-5"), moving_mass, "left: {type: friction, force: 2, static: 3}",
             "right: {type: friction, force: 2, static: 3}"}),
     "m.f", [](double t) { return std::max(0.0, 1 - 9 * t); }},
    {"ReleasedBrakeTakesNoShare", bearings("2 * sin(t)", "force: step(t - 20)"), "left.e",
     [](double t) { return 2 * std::sin(t); }, 10},
    {"HoldThroughALever", geared_pads, "m.f", [](double t) { return t < 5 ? 0 : (t * t - 25) / 2 - 3 * (t - 5); }, 7},
    {"HoldInALoop", clutch_loop, "a.f", [](double t) { return t < 5 ? 0 : (t * t - 25) / 2 - 3 * (t - 5); }, 7},
    {"ClutchBesideAReleasedBrake", clutched("12", "force: 5, static: 7.5", "force: 20 * step(t - 5)"), "b.f",
     [](double t) { return 6 * t; }},
    // The clutch carries 8 while the brake gives its static force, and 7 from then on.
    {"ClutchBesideABrakeThatBreaksAway", clutched("12", "force: 5, static: 8.5", "force: 2, static: 4"), "b.f",
     [](double t) { return 5 * t; }},
    // The clutch's limit grows as fast as its load, from 0, and then faster.
    {"DecidedByTheDerivative", clutched("2 * t", "force: 0.5 * t, static: 1.5 * t", "force: 0"), "b.f",
     [](double t) { return t * t / 2; }},
    {"DecidedByTheSecondDerivative", clutched("2 * t^2", "force: 0.5 * t^2, static: 0.9 * t^2", "force: 0"), "b.f",
     [](double t) { return t * t * t / 6; }},
    {"HoldsAfterADeadStop",
     series({torque("3"), moving_mass, "pad: {type: friction, force: 2, static: 4}"}) +
         "events: {wall: {when: t > 0.5, set: {m.p: 0}}}",
     "m.f", [](double t) { return t < 0.5 ? 1 + t : 0; }},
    {"BesideARatchet", series({torque("t - 5"), unit_mass, "pad: {type: friction, force: 1, static: 2}", "d: diode"}),
     "m.f", [](double t) { return t < 7 ? 0 : (t * t - 49) / 2 - 6 * (t - 7); }, 9},
};

class Friction : public testing::TestWithParam<Solution> {};

TEST_P(Friction, FollowsItsClosedForm) {
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
    SCOPED_TRACE(to_string(method));
    EXPECT_NO_THROW(expect_solved(GetParam(), method));
  }
}

INSTANTIATE_TEST_SUITE_P(Stiction, Friction, testing::ValuesIn(frictions), testing::PrintToStringParamName());

TEST(FrictionBand, IsTheSameInBothForms) {
  const System system = compiled(
      series({moving_mass, "n: {type: I, mass: 3}", "r: {type: R, effort: f^3}", "pad: {type: friction, force: 1}"}));
  core::Context context(*system.data(), system.data()->start());
  for (const bool is_dae : {false, true}) {
    context.enter_form(is_dae);
    context.set_resolution(std::array{1e-3});
    core::measure_bands(context);
    // One to four times the error of the momentum, over the mass.
    EXPECT_THAT(context.state().events.bands, testing::ElementsAre(testing::DoubleNear(6.25e-4, 3.75e-4)));
  }
}

TEST(VaryingFriction, IsNeverActive) {
  const std::string stribeck =
      series({"m: {type: I, mass: 1, initial: {f: 5}}", "rub: {type: friction, force: 3 + 5 * exp(-2 * abs(f))}",
              "spring: {type: C, stiffness: 500}"}) +
      "events: {wall: {when: spring.q > 0.15, set: {m.p: 0}}}";
  for (const std::string& yaml : {stribeck, clutched("10 * sin(4.3 * t)", "force: '7 * min(2 * t, 1)'", "force: 5")}) {
    const Report report = checked(yaml, 5);
    EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
  }
}

}  // namespace
}  // namespace bondsim::test

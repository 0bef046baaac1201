#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using std::cos, std::exp, std::sin, std::numbers::pi;
using testing::Contains, testing::ElementsAre, testing::IsEmpty;

const std::string diode = "d: {type: diode}";

const std::string charge_sharing = series({"a: {type: C, capacitance: 1, initial: {e: 4}}",
                                           "b: {type: C, capacitance: 3}", "s: {type: switch, closed: t > 0.5}"});

/// It reaches the floor at t = 1, at the speed 2.
std::string ball(const std::string& restitution) {
  return series({"gravity: {type: Se, effort: -2}", unit_mass}) + "signals: {height: {rate: m.f, initial: 1}}\n" +
         "events: {bounce: {when: height < 0, set: {m.p: -" + restitution + " * m.p}}}\n";
}

const std::string diode_bridge = R"(
elements:
  u: {type: Se, effort: sin(t)}
  live: 0
  plus: 0
  minus: 0
  output: 1
  load: {type: R, resistance: 1}
bonds:
  - u -> live -> leg[1] -> plus -> output -> minus -> leg[2] -> live
  - leg[3] -> plus
  - minus -> leg[4]
  - output -> load
repeat:
  - for: {k: 1..4}
    elements:
      leg[k]: 1
      d[k]: {type: diode}
    bonds:
      - leg[k] -> d[k]
)";

/// A bead on a unit circle, as two masses that follow its angle. Each ratio is 0 twice a turn.
const std::string bead = R"(
signals: {angle: {rate: shaft.f, initial: 0}}
elements:
  drive: {type: Se, effort: 1}
  shaft: 1
  to_x: {type: TF, ratio: -sin(angle)}
  to_y: {type: TF, ratio: cos(angle)}
  x: {type: I, mass: 1}
  y: {type: I, mass: 1}
bonds: [drive -> shaft -> to_x -> x, shaft -> to_y -> y]
)";

const std::string sampled_mass = series({"u: {type: Se, effort: command}", unit_mass});
const std::string steady = "simulation: {from: steady}\n";

const std::vector<Solution> switches{
    {"Closes", series({unit_effort, unit_capacitor, unit_resistor, "s: {type: switch, closed: t > 0.5}"}), "c.e",
     [](double t) { return t < 0.5 ? 0 : 1 - exp(0.5 - t); }},
    {"OpensOnACurrent", series({unit_effort, unit_mass, "s: {type: switch, closed: t < 0.5}"}), "m.f",
     [](double t) { return t < 0.5 ? t : 0; }},
    {"OpensOnAState",
     series({unit_effort, unit_capacitor, unit_resistor, "s: {type: switch, closed: clock < 0.5}"}) +
         "signals: {clock: {rate: 1}}",
     "c.e", [](double t) { return 1 - exp(-std::min(t, 0.5)); }},
    {"SharesCharge", charge_sharing, "a.e", [](double t) { return t < 0.5 ? 4.0 : 1.0; }},
    {"SourceStepsAcrossAStorage", parallel({"u: {type: Se, effort: 2 * step(t - 0.5)}", unit_capacitor}), "c.q",
     [](double t) { return t < 0.5 ? 0.0 : 2.0; }},
    {"HalfWave", series({"u: {type: Se, effort: sin(t)}", diode, unit_resistor}), "r.f",
     [](double t) { return std::max(0.0, sin(t)); }, 20},
    {"FullWave", diode_bridge, "load.f", [](double t) { return std::abs(sin(t)); }, 20},
    {"PeakDetector", series({"u: {type: Se, effort: sin(t)}", diode, unit_capacitor}), "c.e",
     [](double t) { return sin(std::min(t, pi / 2)); }, 20},
    {"ResonantCharging", series({unit_effort, diode, unit_mass, unit_capacitor}), "c.e",
     [](double t) { return 1 - cos(std::min(t, pi)); }, 10},
    {"TinyResonantCharging",
     series(
         {"u: {type: Se, effort: 1e-6}", diode, "m: {type: I, inductance: 1e-9}", "c: {type: C, capacitance: 1e-15}"}),
     "c.e", [](double t) { return 1e-6 * (1 - cos(std::min(1e12 * t, pi))); }, 1e-11},
    {"Freewheeling", R"(
elements:
  u: {type: Se, effort: 2}
  feed: 1
  s: {type: switch, closed: t < 1}
  node: 0
  back: 1
  d: {type: diode}
  load: 1
  coil: {type: I, inductance: 1}
  battery: {type: Se, effort: 1}
bonds: [u -> feed -> node -> load -> battery, feed -> s, back -> node, back -> d, load -> coil]
)",
     "coil.f", [](double t) { return std::max(0.0, 1 - std::abs(t - 1)); }, 3},
    {"FrictionStops", series({moving_mass, "pad: {type: friction, force: 2}"}), "m.f",
     [](double t) { return std::max(0.0, 1 - 2 * t); }},
    {"FrictionBreaksAway",
     series({"u: {type: Se, effort: -t}", unit_mass, "pad: {type: friction, force: 1, static: 2}"}), "m.f",
     [](double t) { return t < 2 ? 0 : t - t * t / 2; }, 4},
    {"DiodesInSeries", series({"u: {type: Se, effort: sin(t)}", diode, "d2: {type: diode}", unit_resistor}), "r.f",
     [](double t) { return std::max(0.0, sin(t)); }, 20},
    {"FrictionsSideBySide",
     series({"u: {type: Se, effort: t}", unit_mass, "a: {type: friction, force: 1}", "b: {type: friction, force: 2}"}),
     "m.f", [](double t) { return t < 3 ? 0 : (t - 3) * (t - 3) / 2; }, 5},
    {"FrictionHoldsAtItsLimit", series({unit_effort, unit_mass, "pad: {type: friction, force: 1}"}), "pad.e",
     [](double) { return 1.0; }},
    {"FrictionReversesAndSticks",
     series({"c: {type: C, stiffness: 1, initial: {q: 4.5}}", unit_mass, "pad: {type: friction, force: 1}"}), "c.q",
     [](double t) { return t < pi ? 1 + 3.5 * cos(t) : -1 + 1.5 * cos(std::min(t, 2 * pi)); }, 10},
    {"ContactRebounds", series({moving_mass, "wall: {type: contact, stiffness: 1, initial: {q: -1}}"}), "m.f",
     [](double t) { return cos(std::clamp(t - 1, 0.0, pi)); }, 6},
    {"StiffContactRebounds",
     series({moving_mass, "wall: {type: contact, stiffness: 1e14, exponent: 1.5, initial: {q: -0.5}}"}), "m.f",
     [](double t) { return t < 0.5 ? 1.0 : -1.0; }},
    {"ContactNeverPulls",
     series({"u: {type: Sf, flow: cos(t)}", "wall: {type: contact, stiffness: 2, exponent: 1.5, damping: 3}"}),
     "wall.e", [](double t) { return 2 * std::pow(std::max(0.0, sin(t)), 1.5) * std::max(0.0, 1 + 3 * cos(t)); }, 10},
};

const std::vector<Solution> events{
    {"Bounce", ball("0.5"), "height", [](double t) { return t < 1 ? 1 - t * t : (t - 1) * (2 - t); }, 1.9},
    {"TrueAtTheStart", series({unit_effort, unit_mass}) + "events: {stop: {when: t < 0.5, set: {m.p: -5}}}", "m.p",
     [](double t) { return t; }},
    {"Sawtooth", series({unit_effort, unit_mass}) + "events: {stop: {when: m.p > 0.3, set: {m.p: 0}}}", "m.p",
     [](double t) { return std::fmod(t, 0.3); }},
    {"KickToOneOfTwoJoinedMasses",
     series({moving_mass, "n: {type: I, mass: 3}"}) + "events: {kick: {when: t > 0.5, set: {n.p: 0}}}", "m.f",
     [](double t) { return t < 0.5 ? 1 : 0.25; }},
    {"DueTogether", series({unit_effort, unit_mass}) + R"(
signals: {a: {rate: 0, initial: 1}, b: {rate: 0, initial: 2}, both: 10 * a + b}
events:
  first: {when: t > 0.5, set: {a: b}}
  second: {when: t > 0.5, set: {b: a}}
)",
     "both", [](double t) { return t < 0.5 ? 12.0 : 21.0; }},
    {"SampleAndHold", sampled_mass + "signals: {command: {value: 1 + t, every: 0.3}}", "command",
     [](double t) { return 1 + 0.3 * std::floor(t / 0.3); }},
    {"SampledFromTheStart", sampled_mass + "signals: {command: {value: t, every: 0.3}}\nsimulation: {start: -0.4}",
     "command", [](double t) { return 0.3 * std::floor((t + 0.4) / 0.3) - 0.4; }},
    {"SamplerReadsItself", sampled_mass + "signals: {command: {value: command + 1, every: 0.3, initial: 10}}",
     "command", [](double t) { return 11 + std::floor(t / 0.3); }},
    // 3 * 0.1 is not 0.3 in floating point, yet both samplers are due.
    {"SamplersDueTogether",
     sampled_mass + "signals: {count: {value: count + 1, every: 0.1}, command: {value: count, every: 0.3}}", "command",
     [](double t) { return 3 * std::floor(t / 0.3); }},
    {"SlowSamplerDueWithAFastOne",
     sampled_mass + "signals: {count: {value: count + 1, every: 0.3}, command: {value: count, every: 0.1}}", "command",
     [](double t) { return std::ceil(std::floor(t / 0.1) / 3); }, 0.99},
    {"Deadbeat", sampled_mass + "signals: {command: {value: (1 - m.f) / 0.25, every: 0.25}}", "m.f",
     [](double t) { return std::min(1.0, 4 * t); }},
    {"SteadyStart", series({"u: {type: Se, effort: 2 - step(t - 0.5)}", unit_mass, unit_resistor}) + steady, "m.f",
     [](double t) { return t < 0.5 ? 2 : 1 + exp(0.5 - t); }},
    {"SteadyWithoutDamping", series({"u: {type: Se, effort: 8}", unit_mass, "c: {type: C, effort: q^3}"}) + steady,
     "c.q", [](double) { return 2.0; }},
    {"SteadyBehindADiode", series({unit_effort, diode, unit_mass, unit_resistor}) + steady, "m.f",
     [](double) { return 1.0; }},
    {"SteadyOnAContact",
     series({unit_effort, unit_mass, "wall: {type: contact, stiffness: 1e6, initial: {q: -1}}"}) + steady, "wall.q",
     [](double) { return 1e-6; }, 0.01},
    {"SteadyUnderASampledSource",
     series({"u: {type: Se, effort: command}", unit_mass, unit_resistor}) + steady +
         "signals: {command: {value: 2, every: 0.1}}",
     "m.f", [](double) { return 2.0; }},
    {"SteadyKeepsATrappedCharge",
     series({"a: {type: C, capacitance: 1, initial: {e: 4}}", "b: {type: C, capacitance: 3}", unit_resistor}) + steady,
     "a.e", [](double) { return 1.0; }},
    {"LinkageThroughSingularPositions", bead, "angle", [](double t) { return t * t / 2; }, 6},
    // The force magnifies the angle's error 16 times.
    {"LinkageForces", bead, "x.e", [](double t) { return -sin(t * t / 2) - t * t * cos(t * t / 2); }, 4, 1e-9},
};

class Hybrid : public testing::TestWithParam<Solution> {};

TEST_P(Hybrid, FollowsItsClosedForm) {
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
    SCOPED_TRACE(to_string(method));
    EXPECT_NO_THROW(expect_solved(GetParam(), method));
  }
}

INSTANTIATE_TEST_SUITE_P(Switches, Hybrid, testing::ValuesIn(switches), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Events, Hybrid, testing::ValuesIn(events), testing::PrintToStringParamName());

/// The diodes turn off with the source's zero crossing, and with the capacitor at 0 but for rounding.
TEST(Diodes, InSeriesTurnOffWhereTheyOnlyGraze) {
  const System system = compiled(R"(
elements:
  u: {type: Se, effort: 48 * sin(2 * pi * 50 * t)}
  feed: 1
  inner: {type: R, resistance: 0.18}
  a: 0
  drop: 1
  r: {type: R, resistance: 190}
  out: 0
  string: 1
  d1: diode
  d2: diode
  c: {type: C, capacitance: 1.2e-8}
  load: {type: R, resistance: 1900}
bonds: ["u -> feed -> inner, a", "a -> drop -> r, out", "out -> string, c, load", "string -> d1, d2"]
)");
  const double lag = 2 * pi * 50 * 1.2e-8 * 190.18 * 1900 / 2090.18;
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
    EXPECT_NEAR(final_value(system, "c.e", {.stop = 0.055, .method = method}), -48 * 1900 / 2090.18 / (1 + lag * lag),
                1e-4);
  }
}

TEST(Jump, BooksWhatSharingAChargeLoses) {
  const Report report = checked(charge_sharing, 1);
  EXPECT_THAT(codes_of(report.findings), ElementsAre("warning impulse"));
  EXPECT_NEAR(finding_with(Code::impulse, report.findings).time.value(), 0.5, 1e-12);
  EXPECT_NEAR(report.energy.dissipated, 6, 1e-9);
}

TEST(Jump, BooksASourcesWorkAtItsNewValue) {
  const Report report = checked(parallel({"u: {type: Se, effort: 1 + 2 * step(t - 0.5)}", unit_capacitor}), 1);
  EXPECT_NEAR(report.energy.supplied, 6, 1e-9);
  EXPECT_NEAR(report.energy.dissipated, 2, 1e-9);
}

TEST(Event, BooksItsLossUnderItsName) {
  const Report report = checked(ball("0.5"), 1.5);
  EXPECT_THAT(codes_of(report.findings), testing::Each(testing::StartsWith("warning")));
  EXPECT_NEAR(ledger_of("bounce", report).dissipated.value(), 1.5, 1e-5);
}

TEST(Event, ThatAddsEnergyFails) {
  const Report report = checked(ball("1.001"), 1.5);
  const Finding finding = finding_with(Code::active_element, report.findings);
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_THAT(finding.elements, ElementsAre("bounce"));
  EXPECT_NEAR(finding.time.value(), 1, 1e-6);
}

TEST(Event, ThatPilesUpStopsTheRunAboveTheFloor) {
  for (const double restitution : {0.0, 0.01, 0.5, 0.9}) {
    SCOPED_TRACE(restitution);
    const System system = compiled(ball(std::to_string(restitution)));
    double lowest = 0;
    const auto watch = [&](double /*time*/, std::span<const double> height) { lowest = std::min(lowest, height[0]); };
    const std::vector<Finding> findings = errors_of([&] {
      simulate(system, {{"height", system.variable("height")}}, watch, {.stop = 30});
    });
    EXPECT_GT(lowest, -1e-6);
    const Finding failure = finding_with(Code::solver_failure, findings);
    EXPECT_NEAR(failure.time.value(), (1 + restitution) / (1 - restitution), 0.01);
    EXPECT_THAT(failure.elements, Contains("bounce"));
    EXPECT_THAT(failure.message, testing::HasSubstr("contact"));
  }
}

TEST(Event, ThatFiresAnotherWithoutEndStopsTheRun) {
  const std::string yaml = series({unit_effort, unit_mass}) + R"(
signals: {x: {rate: 1, initial: -0.5}}
events:
  up: {when: x > 0, set: {x: -2}}
  down: {when: x < -1, set: {x: 1}}
)";
  EXPECT_NEAR(finding_with(Code::solver_failure, errors_of([&] { checked(yaml, 1); })).time.value(), 0.5, 1e-6);
}

TEST(Contact, ThatStartsPenetratedGetsAWarning) {
  const Report report =
      checked(series({unit_mass, "wall: {type: contact, stiffness: 5, exponent: 1.5, initial: {q: 4}}"}), 1);
  EXPECT_THAT(codes_of(report.findings), ElementsAre("warning initial-interference"));
  EXPECT_NEAR(report.energy.initial, 64, 1e-12);
}

TEST(Chatter, IsReportedForARattlingContact) {
  const std::string rattle = series({"u: {type: Se, effort: 10 - 20 * step(t - 0.05)}", unit_mass,
                                     "wall: {type: contact, stiffness: 1e12, initial: {q: -1e-6}}"});
  EXPECT_THAT(codes_of(checked(rattle, 1).findings), Contains("warning chatter"));
}

TEST(Chatter, IsNotReportedForASchedule) {
  const std::string chopper =
      series({unit_effort, unit_resistor, unit_capacitor, "s: {type: switch, closed: 'mod(t, 1e-3) < 5e-4'}"});
  const Report report = checked(chopper, 1);
  EXPECT_THAT(codes_of(report.findings), IsEmpty());
  EXPECT_NEAR(report.energy.supplied, 1 - exp(-0.5), 1e-5);
}

TEST(SteadyStart, IsRefusedWhereThereIsNone) {
  const std::vector<Finding> findings = errors_of([] { checked(series({unit_effort, unit_mass}) + steady, 1); });
  EXPECT_THAT(described(findings), testing::AllOf(testing::HasSubstr("steady"), testing::HasSubstr("'m")));
}

}  // namespace
}  // namespace bondsim::test

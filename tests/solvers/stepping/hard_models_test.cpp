// Models on which error control alone gives a wrong number, or none.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using std::numbers::pi;

const std::string turning = "signals: {angle: {rate: 100}}\n";

TEST(AngleOfTheState, GatesEveryTurn) {
  const System system = compiled(series({"u: {type: Se, effort: sin(angle) > 0.9}", unit_mass}) + turning);
  const double duty = (pi - 2 * std::asin(0.9)) / (2 * pi);
  EXPECT_NEAR(final_value(system, "m.f", {.stop = 2 * pi}), 2 * pi * duty, 1e-6);
}

TEST(AngleOfTheState, IsFollowedThoughItMovesNoState) {
  const Report report =
      checked(series({"u: {type: Se, effort: cos(angle)}", "r: {type: R, resistance: 1}"}) + turning, pi);
  EXPECT_NEAR(report.energy.dissipated, pi / 2, 1e-5);
}

TEST(Guard, FindsANarrowWindowOfPosition) {
  const System system =
      compiled(series({"u: {type: Se, effort: abs(x - 500) < 0.01}", unit_mass}) + "signals: {x: {rate: 1}}\n");
  EXPECT_NEAR(final_value(system, "m.f", {.stop = 1000}), 0.02, 1e-8);
}

TEST(Guard, FiresOnceAtEachGraze) {
  const System system =
      compiled(series({"m: {type: I, mass: 1, initial: {f: 1}}", unit_capacitor}) +
               "signals: {count: {rate: 0}}\nevents: {top: {when: c.q > 0.9999, set: {count: count + 1}}}\n");
  for (const Method method : {Method::adams, Method::bdf, Method::ida, Method::radau}) {
    EXPECT_EQ(final_value(system, "count", {.stop = 20 * pi, .method = method}), 10) << to_string(method);
  }
}

TEST(Tolerance, ForgetsAHugeTransient) {
  const System system = compiled(series({"u: {type: Se, effort: sin(t)}", "r: {type: R, resistance: 1}",
                                         "c: {type: C, capacitance: 1, initial: {e: 1e8}}"}));
  EXPECT_NEAR(final_value(system, "c.e", {.stop = 100}), (std::sin(100) - std::cos(100)) / 2, 1e-5);
}

TEST(Pole, OfASourceIsNotSteppedThrough) {
  const std::vector<std::pair<std::string, double>> poles{{"1 / (t - 0.5)", 0.5},
                                                          {"tan(t)", std::numbers::pi / 2},
                                                          {"1 / (exp(t) - 3)", std::log(3)},
                                                          {"1 / sin(t + 2)^2", std::numbers::pi - 2}};
  for (const auto& [law, time] : poles) {
    const System system = compiled(series({"u: {type: Se, effort: " + law + "}", unit_mass}));
    for (const Method method : {Method::automatic, Method::adams, Method::bdf, Method::ida, Method::radau}) {
      for (const double rtol : {1e-6, 1e-8, 1e-11}) {
        SCOPED_TRACE(law + " by " + std::string(to_string(method)));
        const auto run = [&] { final_value(system, "m.f", {.stop = 3, .rtol = rtol, .method = method}); };
        EXPECT_NEAR(finding_with(Code::solver_failure, errors_of(run)).time.value(), time, 1e-6);
      }
    }
  }
}

TEST(Pole, OfTheMotionStopsEveryMethodAtEveryTolerance) {
  // f' = f³ from 1 has no value past t = 1/2.
  const System system = compiled(series({"m: {type: I, mass: 1, initial: {f: 1}}", "r: {type: R, effort: -f^3}"}));
  for (const Method method : {Method::automatic, Method::adams, Method::bdf, Method::ida, Method::radau}) {
    for (const double rtol : {1e-5, 1e-8, 1e-12}) {
      const auto run = [&] { final_value(system, "m.f", {.stop = 2, .rtol = rtol, .method = method}); };
      EXPECT_NEAR(finding_with(Code::solver_failure, errors_of(run)).time.value(), 0.5, 1e-3) << to_string(method);
    }
  }
}

TEST(ExponentialDiode, ChargesACapacitorFromAHardStart) {
  // Without the saturation current, exp((e − U) / Vt) = exp(−U / Vt) + Is t / (C Vt), from 1e36 A on at 3 V.
  const double drop = -0.025 * std::log(1e-14 * 0.01 / (1e-6 * 0.025));
  for (const std::string source : {"3", "12", "3 * step(t - 1)", "12 * step(t - 1)"}) {
    const System system = compiled(series({"u: {type: Se, effort: " + source + "}", "c: {type: C, capacitance: 1e-6}",
                                           "d: {type: R, flow: 1e-14 * (exp(e / 0.025) - 1)}"}));
    const double stop = source.size() > 2 ? 1.01 : 0.01;
    EXPECT_NEAR(final_value(system, "d.e", {.stop = stop}), drop, 1e-5) << source;
  }
}

TEST(RepeatedRows, OfSeveralKindsGiveAStandingWave) {
  // Masses and springs in a ring, where a wave of 10 cells swings at 2 sin(π / 10). A lone state comes first.
  const System system = compiled(R"(
parameters: {N: 300}
elements:
  lone: {type: C, capacitance: 1, initial: {e: 1}}
  node: 0
  leak: {type: R, resistance: 1}
bonds:
  - node -> lone, leak
repeat:
  - for: {k: 0..N-1}
    elements:
      v[k]: 1
      m[k]: {type: I, mass: 2, initial: {f: cos(2 * pi * k / 10)}}
      link[k]: 0
      c[k]: {type: C, energy: q^2}
    bonds:
      - v[k] -> m[k], link[k]
      - link[k] -> c[k], v[mod(k + 1, N)]
)");
  EXPECT_NEAR(final_value(system, "m[151].f", {.stop = 3}), std::cos(6 * std::sin(pi / 10)) * std::cos(pi / 5), 1e-6);
  const Report report = check(system, {.stop = 3});
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_NEAR(report.energy.final, 150 + std::exp(-6) / 2, 1e-4);
}

/// A balanced bridge of orifices, so that nothing flows across it, from a pump to a tank.
std::string orifice_bridge(const std::string& pressure) {
  return "elements:\n  pump: {type: Se, effort: \"" + pressure + R"yaml("}
  top: 0
  side[1]: 0
  side[2]: 0
  bottom: 0
  tank: {type: C, capacitance: 1e-7}
repeat:
  - for: {k: 1..5}
    elements:
      pipe[k]: 1
      orifice[k]: {type: R, effort: 1e8 * f * abs(f)}
    bonds: ["pipe[k] -> orifice[k]"]
bonds:
  - pump -> top -> pipe[1], pipe[2]
  - pipe[1] -> side[1] -> pipe[3] -> side[2]
  - pipe[2] -> side[2] -> pipe[5] -> bottom
  - side[1] -> pipe[4] -> bottom -> tank
)yaml";
}

TEST(OrificeBridge, FillsATankAndComesToRest) {
  const Report report = checked(orifice_bridge("1e5 * min(t, 1)"), 10);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
  EXPECT_NEAR(report.energy.final, 500, 1e-4);
}

TEST(OrificeBridge, StartsFromAPressureThatIsAllCancellation) {
  // Each half is f = sqrt(Δp / 2e8). A tank at k t² needs Δp = 5e7 (2e-7 k t)², so 5e4 = k + 2e-6 k².
  const double k = (std::sqrt(1 + 8e-6 * 5e4) - 1) / 4e-6;
  EXPECT_NEAR(final_value(compiled(orifice_bridge("1e5 * (1 - cos(t))")), "tank.e", {.stop = 0.01}), k * 1e-4, 1e-4);
}

TEST(ExponentialDiode, BlocksAnInductorsCurrent) {
  const System system =
      compiled(series({"u: {type: Se, effort: 10 * sin(t)}", "d: {type: R, flow: 1e-14 * (exp(e / 0.026) - 1)}",
                       "r: {type: R, resistance: 10}", "l: {type: I, inductance: 0.01}"}));
  EXPECT_NEAR(final_value(system, "d.e", {.stop = 1.5 * pi}), -10, 1e-4);
}

TEST(Loop, IsSolvedAcrossTheKinksOfAValve) {
  const std::string yaml = R"(
include: [std/hydraulic]
elements:
  s: {type: Sf, flow: 150 * sin(5 * t)}
  inlet: {type: Se, effort: 0}
  p: {type: pump, port_compliance: 0}
  v: check_valve
  outlet: {type: Se, effort: 0}
bonds: [s -> p.shaft, inlet -> p -> v -> outlet]
simulation: {invalid: warn}
)";
  EXPECT_EQ(checked(yaml, 2).verdict, Verdict::pass);
  const System system = compiled(yaml);
  for (int step = 1; step <= 20; ++step) {
    const double time = 0.1 * step;
    const double drop = final_value(system, "v.jet.e", {.stop = time});
    const double opening = std::clamp((drop - 3e4) / 5e4, 0.0, 1.0);
    const double jet = 0.7 * 20e-6 * opening * std::sqrt(2.0 / 870) * drop / std::pow(drop * drop + 1e6, 0.25);
    EXPECT_NEAR(jet + 1.001e-12 * drop, 150 * std::sin(5 * time) * 1e-5 / (2 * pi), 1e-13) << time;
  }
}

TEST(Diode, SharesChargeAtTheStart) {
  const Report report = checked(R"(
elements:
  a: 0
  link: 1
  full: {type: C, capacitance: 1, initial: {e: 4}}
  empty: {type: C, capacitance: 3, initial: {e: 0}}
  d: {type: diode}
bonds:
  - a -> full, link
  - link -> d, empty
)",
                                1);
  EXPECT_THAT(codes_of(report.findings), testing::ElementsAre("warning impulse"));
  EXPECT_NEAR(report.energy.dissipated, 8 - 2, 1e-9);
}

TEST(Dissipation, IsNotHiddenByLaterPower) {
  const Report report = checked(
      series({"u: {type: Se, effort: '1 + 1e8 * step(t - 2)'}", "r: {type: R, resistance: 'if(t < 1, -1, 1)'}"}), 3);
  EXPECT_THAT(codes_of(report.findings), testing::ElementsAre("error active-element"));
}

TEST(Dissipation, FindsAnOffsetBetweenSteps) {
  const Report report = checked(
      series({"m: {type: I, mass: 1, initial: {f: 1}}", unit_capacitor, "r: {type: R, effort: 0.1 * f + 1e-3}"}), 5);
  EXPECT_THAT(codes_of(report.findings), testing::ElementsAre("error active-element"));
}

TEST(Dissipation, OfAProvedLawIsNotRefutedByRoundingAtAStop) {
  const Report report = checked(R"(
include: [std/mechanical, std/machines]
elements:
  u: {type: Se, effort: 12*sin(5*t)}
  m: dc_motor
  g: {type: gear, ratio: 10, efficiency: 0.8}
  g2: {type: gear, ratio: 2, efficiency: 0.9}
  sh: 1
  j: {type: I, inertia: 0.05}
  fr: stribeck_friction
  st: {type: end_stops, lower: -90 deg, upper: 90 deg, stiffness: 1e4}
bonds: [u -> m -> g -> g2 -> sh -> j, sh -> fr, sh -> st]
)",
                                3);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

TEST(Balance, HasAScaleInAClosedMultiport) {
  const Report report =
      checked("elements:\n  ring: {type: PH, Q: [[1, 0], [0, 1]], J: [[0, 1], [-1, 0]], initial: {x1: 1}}\n", 50);
  EXPECT_THAT(report.findings, testing::IsEmpty());
  EXPECT_NEAR(report.energy.final, 0.5, 1e-6);
}

TEST(Balance, ClosesForARippleOnALargeCharge) {
  const Report report =
      checked(series({"u: {type: Se, effort: 1000 + 1e-3 * sin(300 * t)}", "r: {type: R, resistance: 1}",
                      "c: {type: C, capacitance: 1e-3, initial: {e: 1000}}"}),
              1);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

TEST(RepeatedRows, GiveWhatSingleOnesDo) {
  // Equal cells in a ring, where a wave of 10 cells decays at 2 − 2 cos(π / 5). It is long enough for every batched
  // path.
  const System system = compiled(R"(
parameters: {N: 5000}
repeat:
  - for: {k: 0..N-1}
    elements:
      node[k]: 0
      link[k]: 1
      c[k]: {type: C, capacitance: 1, initial: {e: cos(2 * pi * 500 * k / N)}}
      r[k]: {type: R, resistance: 1}
    bonds:
      - node[k] -> c[k], link[k]
      - link[k] -> r[k], node[mod(k + 1, N)]
)");
  const double decay = std::exp(-2 * (2 - 2 * std::cos(pi / 5)));
  EXPECT_NEAR(final_value(system, "c[2501].e", {.stop = 2}), decay * std::cos(pi / 5), 1e-6);
}

}  // namespace
}  // namespace bondsim::test

// Exponential diodes behind an inductor, where a current that is right to its tolerance says nothing of the voltage.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

/// A rectifier bridge with a line inductance and a smoothing capacitor. The diodes' law holds a comparison.
const std::string bridge = R"(
components:
  junction:
    ports: [in]
    elements:
      in: 1
      bulk: {type: R, resistance: 0.01}
      pn:
        type: R
        flow: 1e-14 * (if(e < 60 * 0.025865, exp(e / 0.025865), exp(60) * (e / 0.025865 - 59)) - 1) + 1e-9 * e
    bonds:
      - in -> bulk, pn
elements:
  u: {type: Se, effort: 325 * cos(314 * t)}
  line: {type: I, inductance: 1e-3}
  a: 0
  b: 0
  w: 1
  k1: 1
  k2: 1
  k3: 1
  k4: 1
  d1: junction
  d2: junction
  d3: junction
  d4: junction
  dc: 0
  c: {type: C, capacitance: 1e-3}
  r: {type: R, resistance: 50}
bonds: [u -> w -> line, w -> a, b -> w, a -> k1 -> dc, b -> k2 -> dc, k3 -> a, k4 -> b, k1 -> d1, k2 -> d2, k3 -> d3,
        k4 -> d4, dc -> c, dc -> r]
)";

TEST(DiodeBridge, WithAComparisonInItsLawChargesAsInNgspice) {
  const System system = compiled(bridge);
  for (const Method method : {Method::automatic, Method::ida, Method::bdf, Method::radau}) {
    EXPECT_NEAR(final_value(system, "c.e", {.stop = 0.075, .method = method}), 305.345, 0.01) << to_string(method);
  }
  const Report report = checked(bridge, 0.1);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

/// A bridge of plain exponentials, whose source floats while they all block.
std::string plain_bridge(double volts, const std::string& line) {
  return "parameters: {U: " + testing::PrintToString(volts) + R"(}
functions:
  pn(v): 1e-14 * (exp(v / 0.025) - 1)
elements:
  u: {type: Se, effort: U * sin(314 * t)}
  line: )" +
         line + R"(
  a: 0
  b: 0
  w: 1
  k1: 1
  k2: 1
  k3: 1
  k4: 1
  d1: {type: R, flow: pn(e)}
  d2: {type: R, flow: pn(e)}
  d3: {type: R, flow: pn(e)}
  d4: {type: R, flow: 1e-14 * exp(e / 0.025) - 1e-14}
  dc: 0
  c: {type: C, capacitance: 1e-3}
  r: {type: R, resistance: 100}
bonds: [u -> w -> line, w -> a, b -> w, a -> k1 -> dc, b -> k2 -> dc, k3 -> a, k4 -> b, k1 -> d1, k2 -> d2, k3 -> d3,
        k4 -> d4, dc -> c, dc -> r]
)";
}

/// The same at 40 ms behind 0.5 Ω, as two diodes in series with |u|, by the midpoint rule and bisection.
double charged_through_two_diodes(double volts) {
  const auto rate = [&](double t, double e) {
    const double drive = std::abs(volts * std::sin(314 * t)) - e;
    std::array<double, 2> currents{0, std::max(0.0, drive / 0.5)};
    for (int round = 0; round < 40 && drive > 0; ++round) {
      const double middle = (currents[0] + currents[1]) / 2;
      currents.at(0.5 * middle + 0.05 * std::log1p(middle / 1e-14) < drive ? 0 : 1) = middle;
    }
    return (currents[0] - e / 100) / 1e-3;
  };
  double e = 0;
  for (int step = 0; step < 40'000; ++step) e += 1e-6 * rate(1e-6 * (step + 0.5), e + 5e-7 * rate(1e-6 * step, e));
  return e;
}

TEST(DiodeBridge, OfPlainExponentialsChargesAtAnyVoltage) {
  for (const double volts : {5.0, 100.0, 325.0, 1000.0}) {
    const System system = compiled(plain_bridge(volts, "{type: R, resistance: 0.5}"));
    const double exact = charged_through_two_diodes(volts);
    for (const double rtol : {1e-6, 1e-8, 1e-10})
      EXPECT_NEAR(final_value(system, "c.e", {.stop = 0.04, .rtol = rtol}), exact, 1e-4 * volts)
          << volts << " " << rtol;
  }
}

TEST(DiodeBridge, OfPlainExponentialsSharesTheBlockedVoltageEqually) {
  for (const double volts : {12.0, 325.0}) {
    const System system = compiled(plain_bridge(volts, "{type: I, inductance: 1e-3}"));
    const Options blocked{.stop = 0.04};
    const double across_pair = volts * std::sin(314 * 0.04) - final_value(system, "c.e", blocked);
    EXPECT_NEAR(final_value(system, "d1.e", blocked), across_pair / 2, 1e-4 * volts) << volts;
    const Report report = check(system, blocked);
    EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
    EXPECT_LT(report.solver.steps, 10'000U);
  }
}

TEST(ExponentialDiodes, ThatBlockInSeriesShareTheVoltage) {
  const std::string law = ": {type: R, flow: 1e-14 * (exp(e / 0.025) - 1)}";
  const System system = compiled(
      series({"u: {type: Se, effort: 10 * sin(300 * t)}", "d1" + law, "d2" + law, "c: {type: C, capacitance: 1e-5}"}));
  const Options blocked{.stop = 0.036, .method = Method::ida};
  const double across = 10 * std::sin(300 * 0.036) - final_value(system, "c.e", blocked);
  EXPECT_NEAR(final_value(system, "d1.e", blocked), across / 2, 1e-5);
}

TEST(ExponentialDiodes, PassNoReverseCurrent) {
  const System system =
      compiled(parallel({"s: {type: Sf, flow: 1e-3 * cos(t)}", "d: {type: R, flow: 1e-14 * (exp(e / 0.025) - 1)}"}) +
               "signals: {mean: {rate: d.e}}\n");
  const auto run = [&] { final_value(system, "mean", {.stop = 5}); };
  EXPECT_NEAR(finding_with(Code::solver_failure, errors_of(run)).time.value(), std::acos(0), 1e-3);
}

TEST(HalfWaveRectifier, PutsTheSourcesVoltageAcrossItsBlockingDiode) {
  const System system = compiled(series({"u: {type: Se, effort: 10 * sin(314 * t)}",
                                         "d: {type: R, flow: 1e-14 * (exp(e / 0.025865) - 1) + 1e-12 * e}",
                                         "r: {type: R, resistance: 10}", "l: {type: I, inductance: 0.01}"}));
  for (const Method method : {Method::automatic, Method::ida, Method::bdf, Method::radau}) {
    for (const double time : {0.012, 0.0199, 0.020016, 0.02004, 0.04003}) {
      EXPECT_NEAR(final_value(system, "d.e", {.stop = time, .method = method}), 10 * std::sin(314 * time), 1e-4)
          << to_string(method) << " at " << time;
    }
  }
}

TEST(FlybackDiode, HoldsNoVoltageOnceTheCurrentHasEnded) {
  const System system = compiled(R"(
elements:
  u: {type: Se, effort: 12}
  feed: 1
  gate: {type: R, resistance: 'if(mod(t, 2e-3) < 1e-3, 0.01, 1e9)'}
  a: 0
  k: 1
  d: {type: R, flow: 1e-14 * (exp(e / 0.025865) - 1)}
  coil: 1
  l: {type: I, inductance: 1e-3}
  r: {type: R, resistance: 10}
bonds: [u -> feed -> a -> coil -> l, coil -> r, feed -> gate, k -> a, k -> d]
)");
  // What is left is the gate's 12 nA through 10 ohm.
  for (const Method method : {Method::automatic, Method::ida, Method::bdf, Method::radau}) {
    for (const double time : {1.2825e-3, 1.3e-3, 1.5e-3, 3.5e-3}) {
      EXPECT_NEAR(final_value(system, "d.e", {.stop = time, .method = method}), -1.2e-7, 1e-3)
          << to_string(method) << " at " << time;
    }
  }
}

}  // namespace
}  // namespace bondsim::test

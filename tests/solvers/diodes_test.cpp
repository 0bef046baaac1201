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
  for (const Method method : {Method::automatic, Method::ida, Method::bdf}) {
    EXPECT_NEAR(final_value(system, "c.e", {.stop = 0.075, .method = method}), 305.345, 0.01) << to_string(method);
  }
  const Report report = checked(bridge, 0.1);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

TEST(HalfWaveRectifier, PutsTheSourcesVoltageAcrossItsBlockingDiode) {
  const System system = compiled(series({"u: {type: Se, effort: 10 * sin(314 * t)}",
                                         "d: {type: R, flow: 1e-14 * (exp(e / 0.025865) - 1) + 1e-12 * e}",
                                         "r: {type: R, resistance: 10}", "l: {type: I, inductance: 0.01}"}));
  for (const Method method : {Method::automatic, Method::ida, Method::bdf}) {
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
  for (const Method method : {Method::automatic, Method::ida, Method::bdf}) {
    for (const double time : {1.2825e-3, 1.3e-3, 1.5e-3, 3.5e-3}) {
      EXPECT_NEAR(final_value(system, "d.e", {.stop = time, .method = method}), -1.2e-7, 1e-3)
          << to_string(method) << " at " << time;
    }
  }
}

}  // namespace
}  // namespace bondsim::test

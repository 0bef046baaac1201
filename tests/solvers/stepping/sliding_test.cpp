#include <algorithm>
#include <cmath>

#include "bondsim/linearization.hpp"
#include "bondsim/sensitivity.hpp"
#include "solvers/src/policies/sliding_detector.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

std::string filled_by(const std::string& flow) {
  return parallel({"s: {type: Sf, flow: '" + flow + "'}", unit_capacitor});
}

/// Stores that start at 1 and 2.
std::string pair_filled_by(const std::string& first, const std::string& second) {
  return "elements:\n  p: {type: Sf, flow: '" + first + "'}\n  q: {type: Sf, flow: '" + second + R"('}
  a: {type: C, capacitance: 1, initial: {e: 1}}
  b: {type: C, capacitance: 1, initial: {e: 2}}
bonds: [p -> a, q -> b]
)";
}

const std::string preloaded_spring = "k: {type: C, effort: 100 * q + 5 * sign(q)}";

/// A unit mass at x = 1, under this force, and with this element beside it.
std::string mass_under(const std::string& force, const std::string& other = "r: {type: R, damping: 0}") {
  return series({"u: {type: Se, effort: '" + force + "'}", unit_mass, other}) +
         "signals: {x: {rate: m.f, initial: 1}}\n";
}

TEST(Sliding, FollowsFilippovsSolution) {
  const std::vector<Solution> solutions{
      {"Relay", filled_by("if(c.e > 0.5, -1, 1)"), "c.e", [](double t) { return std::min(t, 0.5); }},
      {"MeanOfTheSides", filled_by("if(c.e > sin(t), -2, 1)"), "s.f", [](double t) { return std::cos(t); }, 5},
      {"Leaves", filled_by("sign(t^2 / 2 - c.e)"), "c.e", [](double t) { return t < 1 ? t * t / 2 : t - 0.5; }, 2},
      {"ThresholdJumps", filled_by("sign(0.25 + step(t - 1) - c.e)"), "c.e",
       [](double t) { return t < 1 ? std::min(t, 0.25) : std::min(t - 0.75, 1.25); }, 3},
      {"FlatBesideTheSurface", filled_by("if(max(c.e - sin(t), 0) > 0, -3, 2)"), "c.e",
       [](double t) { return std::sin(t); }, 5},
      {"Floor", filled_by("0.5 - floor(c.e)"), "c.e", [](double t) { return std::min(t / 2, 1.0); }, 3},
      {"SignAsFriction", series({moving_mass, "u: {type: Se, effort: 0.5}", "r: {type: R, effort: sign(f)}"}), "m.f",
       [](double t) { return std::max(1 - t / 2, 0.0); }, 3},
      {"Switch", R"(
elements:
  trickle: {type: Sf, flow: 0.1}
  floor: 0
  tank: {type: C, capacitance: 1, initial: {e: 1}}
  main: 1
  height: {type: Se, effort: 10}
  outlet: {type: switch, closed: tank.q > 0}
  pipe: {type: R, resistance: 10}
bonds:
  - trickle -> floor -> tank, main
  - height -> main -> outlet, pipe
)",
       "pipe.f", [](double t) { return t < 10 * std::log(10.0 / 9) ? 0.1 + std::exp(-t / 10) : 0.1; }, 2},
      {"TwoRelationsOfOneSurface", pair_filled_by("if(a.e < b.e, 2, -2)", "if(b.e < a.e, 1, -3)"), "a.e",
       [](double t) { return t < 0.2 ? 1 + 2 * t : 1.4 - (t - 0.2) / 2; }},
      {"TwoSurfaces", pair_filled_by("0.5 * sign(b.e) - sign(a.e)", "max(t - 3, 0) - sign(b.e)"), "b.e",
       [](double t) { return t < 4 ? std::max(2 - t, 0.0) : (t - 4) * (t - 4) / 2; }, 6},
      {"SignOfAFlatArgument", filled_by("1 - 3 * sign(max(c.e - sin(t) / 2, 0))"), "c.e",
       [](double t) { return std::sin(t) / 2; }, 5},
      {"GrazedLimit", series({"u: {type: Se, effort: 5 * sin(t)}", unit_mass, preloaded_spring}), "k.e",
       [](double t) { return 5 * std::sin(t); }, 10},
      {"SignBesideFriction", mass_under("t - sign(m.f)", "r: {type: friction, force: 0.5}"), "m.f",
       [](double t) { return t < 1.5 ? 0 : (t - 1.5) * (t - 1.5) / 2; }, 3},
      {"SignBesideStiction", mass_under("t - sign(m.f)", "r: {type: friction, force: 0.5, static: 0.8}"), "m.f",
       [](double t) { return t < 1.8 ? 0 : ((t - 1.5) * (t - 1.5) - 0.09) / 2; }, 3.1},
      {"RelayReversesFriction", mass_under("2 * sign(sin(t) - m.f)", "r: {type: friction, force: 0.5}"), "m.f",
       [](double t) { return std::sin(t); }, 7},
      {"SurfacesThatInteract", pair_filled_by("0.25 - if(a.e > 0, 1, 0)", "if(a.e > 0, 1, 0) * if(b.e > 0, -1, 1)"),
       "b.e", [](double t) { return t < 4.0 / 3 ? 2 - t : std::max(1 - t / 4, 0.0); }, 6},
      {"PreloadWithNoMass", series({"u: {type: Se, effort: 4 * t}", "r: {type: R, damping: 100}", preloaded_spring}),
       "k.e", [](double t) { return t < 1.25 ? 4 * t : 4 * t - 4 + 4 * std::exp(1.25 - t); }, 3},
      {"Preload", series({"u: {type: Se, effort: t}", unit_mass, preloaded_spring}), "k.q",
       [](double t) { return t < 5 ? 0 : (t - 5) / 100 - std::sin(10 * (t - 5)) / 1000; }, 8},
  };
  for (const Solution& solution : solutions) {
    SCOPED_TRACE(solution.name);
    for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau})
      expect_solved(solution, method);
  }
}

TEST(Sliding, AMassThatSignFrictionHoldsThroughoutPassesItsAudit) {
  for (const double stop : {3.0, 5.0, 10.0}) {
    const Report report = checked(
        series({"u: {type: Se, effort: 50 * sin(t)}", "m: {type: I, mass: 10}", "r: {type: R, effort: 100 * sign(f)}"}),
        stop);
    EXPECT_THAT(codes_of(report.findings), testing::ElementsAre("warning idle")) << described(report.findings);
  }
}

TEST(Sliding, BringsAPreloadedSpringToRest) {
  const System system = compiled(series({moving_mass, preloaded_spring, "b: {type: R, damping: 5}"}));
  EXPECT_NEAR(final_value(system, "m.f", {.stop = 10, .rtol = 1e-6}), 0, 1e-12);
}

TEST(Sliding, HoldsAPreloadThatOnlyRoundingMoves) {
  const System system = compiled(series({"u: {type: Se, effort: t + step(t - 0.5)}", unit_mass, preloaded_spring}));
  for (const double stop : {0.1, 1.0, 3.0}) EXPECT_NEAR(final_value(system, "k.q", {.stop = stop}), 0, 1e-12);
}

TEST(Sliding, BringsAnOscillationAboutAMovingThresholdToRest) {
  const System system = compiled(mass_under("5 * sign(1 + t - x) + 2 * (1 - m.f)"));
  for (const Method method : {Method::automatic, Method::bdf})
    EXPECT_NEAR(final_value(system, "m.f", {.stop = 20, .rtol = 1e-6, .method = method}), 1, 1e-9);
}

TEST(Sliding, EndsInAPointOfRest) {
  // It slides into the origin; gets there along one arc; or does so after ever shorter arcs, as in Fuller's problem.
  for (const std::string gain : {"1", "0.5", "0.4446"}) {
    SCOPED_TRACE(gain);
    const System system = compiled(mass_under("-sign(x + " + gain + " * m.f * abs(m.f))"));
    EXPECT_NEAR(final_value(system, "x", {.stop = 100}), 0, 1e-6);
    EXPECT_NEAR(final_value(system, "m.f", {.stop = 100}), 0, 1e-9);
  }
  // On its way, v = (t − √6) / 2.
  EXPECT_NEAR(final_value(compiled(mass_under("-sign(x + m.f * abs(m.f))")), "m.f", {.stop = 2}), 1 - std::sqrt(1.5),
              1e-6);
}

TEST(Sliding, ClampsAnIntegratorHoweverThatIsSpelt) {
  for (const std::string frozen :
       {"abs(demand) >= 1.2", "abs(u.e) >= 1.2", "abs(demand - limited) > 0", "abs(demand - limited) > 1e-9",
        "demand - limited", "(demand - limited) * error > 0",
        "limited >= 1.2 and error > 0 or limited <= -1.2 and error < 0", "sign(demand - limited) * sign(error) > 0"}) {
    for (const double target : {1.0, -1.0}) {
      SCOPED_TRACE(frozen);
      const System system =
          compiled(series({"u: {type: Se, effort: limited}", unit_mass, unit_resistor}) +
                   "signals:\n  error: " + std::to_string(target) +
                   " - m.f\n  demand: 1.2 * error + total\n  limited: clamp(demand, -1.2, 1.2)\n  total: {rate: 'if(" +
                   frozen + ", 0, 5 * error)'}\n");
      // The demand stays at its limit, so the integral is 1.2 times the speed.
      EXPECT_NEAR(final_value(system, "total", {.stop = 1}), target * 1.44 * (1 - std::exp(-1)), 1e-6);
      EXPECT_NEAR(final_value(system, "m.f", {.stop = 30}), target, 1e-6);
    }
  }
}

TEST(Sliding, ReleasesAnIntegratorWhoseClampIsWithinTheSolversError) {
  // Noise in the first comparison brings hysteresis, whose band is wider than the 1e-9 of the second.
  const System system = compiled(series({"u: {type: Se, effort: limited}", unit_mass, unit_resistor}) + R"(signals:
  error: 200 - 400 * step(t - 60) - m.f
  noisy: sign(error)
  demand: 3 * error + total
  limited: clamp(demand, -400, 400)
  total: {rate: 'if(abs(demand - limited) < 1e-9, 7 * error, 0)'}
)");
  for (const Method method : {Method::automatic, Method::ida})
    EXPECT_NEAR(final_value(system, "m.f", {.stop = 75, .method = method}), -200, 1e-3);
}

TEST(Sliding, HoldsAPreloadWithNoMassThroughout) {
  const Report report = checked(series({"u: {type: Se, effort: 5 * sin(t)}", unit_resistor, preloaded_spring}), 10);
  EXPECT_EQ(report.verdict, Verdict::pass) << described(report.findings);
}

TEST(Sliding, IsNamedByASearchForASteadyState) {
  const auto errors = errors_of([] { checked(filled_by("0.3 - sign(c.e - 1)") + "simulation: {from: steady}\n", 1); });
  EXPECT_THAT(described(errors), testing::HasSubstr("across the threshold of 's'"));
}

TEST(Sliding, KeepsAnEmptyStoreEmpty) {
  EXPECT_THAT(codes_of(checked(filled_by("0.3 - if(c.e > 0, 1, 0)"), 1).findings),
              testing::Each(testing::StartsWith("warning")));
}

TEST(Sliding, NeverOpensBothSwitchesOfALeg) {
  const System system = compiled(R"(
elements:
  u: {type: Se, effort: 12}
  a: 1
  high: {type: switch, closed: l.f < 2}
  n: 0
  low: {type: switch, closed: l.f > 2}
  o: 1
  l: {type: I, inductance: 1e-3}
  r: {type: R, resistance: 3}
bonds: ["u -> a -> high, n", "n -> low", "n -> o -> l, r"]
)");
  EXPECT_NEAR(final_value(system, "low.e", {.stop = 2e-3}), 6, 1e-6);
}

TEST(Sliding, IsRefusedWhereTwoSurfacesLeaveItOpen) {
  const std::string yaml =
      pair_filled_by("0.1 - sign(a.e)", "0.5 - 1.5 * sign(b.e)") + "signals: {w: {rate: sign(a.e) * sign(b.e)}}\n";
  EXPECT_NEAR(finding_with(Code::solver_failure, errors_of([&] { checked(yaml, 3); })).time.value(), 2, 1e-3);
}

TEST(Sliding, IsRefusedWhereAStorageAtRestWouldGiveOutPower) {
  // The damper has a threshold of its own between the two efforts of the spring.
  const std::string yaml = series({unit_effort, "r: {type: R, flow: 'if(e > 0, e, 2 * e)'}", preloaded_spring});
  EXPECT_THAT(finding_with(Code::solver_failure, errors_of([&] { checked(yaml, 1); })).elements,
              testing::Contains("k"));
}

TEST(Sliding, IsRefusedByWhatCannotFollowIt) {
  const System system = compiled(filled_by("if(c.e > 0.5, -k, k)") + "parameters: {k: 1}\n");
  const auto message = [](const std::function<void()>& action) {
    return finding_with(Code::solver_failure, errors_of(action)).message;
  };
  EXPECT_THAT(message([&] { linearize(system, {.time = 1}); }), testing::HasSubstr("cannot be linearised"));
  const auto ignore = [](double /*time*/, std::span<const double> /*values*/) {};
  EXPECT_THAT(message([&] { simulate_sensitivities(system, system.outputs(), {"k"}, ignore, {.stop = 1}); }),
              testing::HasSubstr("sensitivities cannot follow"));
}

TEST(SlidingDetector, AsksOnlyWhereChangesAreQuickOrConverge) {
  const auto questions = [](double gap, double factor) {
    solvers::SlidingDetector detector;
    double time = 0;
    int count = 0;
    for (int change = 0; change < 66; ++change) {
      time += gap * std::pow(factor, change);
      count += detector.on_crossing(std::array<std::size_t, 1>{}, time, 1, false) ? 1 : 0;
    }
    return count;
  };
  EXPECT_EQ(questions(1.1e-6, 1), 0);
  EXPECT_EQ(questions(0.9e-6, 1), 12);
  EXPECT_EQ(questions(1e-2, 0.96), 0);
  EXPECT_GT(questions(1e-2, 0.95), 0);
}

TEST(SlidingDetector, AsksOfAnOscillationThatLasts) {
  for (const double gap : {4e-3, 6e-3}) {
    solvers::SlidingDetector detector;
    int questions = 0;
    for (int change = 0; change < 600; ++change)
      questions += detector.on_crossing(std::array<std::size_t, 1>{}, change * gap, 1, false) ? 1 : 0;
    EXPECT_EQ(questions, gap < 5e-3 ? 2 : 0);
    detector.on_oscillating(0);
    EXPECT_TRUE(detector.is_oscillating(600 * gap, 1));
    EXPECT_FALSE(detector.is_oscillating(600 * gap + 1e-2, 1));
  }
}

TEST(SlidingDetector, SeldomAsksWhereSlidingBringsNoRest) {
  for (const double gap : {0.9e-5, 1.1e-5}) {
    solvers::SlidingDetector detector;
    int questions = 0;
    for (int change = 0; change < 300; ++change) {
      detector.on_sliding(0);
      questions += detector.on_crossing(std::array<std::size_t, 1>{}, change * gap, 1, true) ? 1 : 0;
    }
    EXPECT_EQ(detector.is_restless(300 * gap, 1), gap < 1e-5);
    EXPECT_EQ(detector.is_restless(300 * gap + 0.9e-2, 1), gap < 1e-5);
    EXPECT_FALSE(detector.is_restless(300 * gap + 1.1e-2, 1));
    EXPECT_EQ(questions, gap < 1e-5 ? 4 : 0);
  }
}

TEST(BrakeChopper, GivesOutNoPowerWhereItsSlidingEnds) {
  const Report report = test::checked(
      test::parallel({"s: {type: Sf, flow: 10 * sin(t)}", "c: {type: C, capacitance: 0.1, initial: {e: 600}}",
                      "r: {type: R, flow: 'if(e > 650, e / 20, 0)'}"}),
      20);
  EXPECT_EQ(report.verdict, Verdict::pass);
  // Of the first half wave's 20 C, the capacitor takes 5, and the rest is burnt at 650 V.
  EXPECT_NEAR(report.energy.dissipated, 15 * 650, 0.01);
}

}  // namespace
}  // namespace bondsim::test

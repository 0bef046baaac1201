#include <cmath>
#include <complex>

#include "solvers/src/runge_kutta/radau_factors.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using solvers::RadauTableau, solvers::StageValues;

TEST(Radau, HasThePublishedNodesAndEigenvalue) {
  // Hairer and Wanner, Solving Ordinary Differential Equations II, sections IV.5 and IV.8.
  const RadauTableau& tableau = RadauTableau::of(3);
  EXPECT_NEAR(tableau.nodes[0], (4 - std::sqrt(6.0)) / 10, 1e-15);
  EXPECT_NEAR(tableau.nodes[1], (4 + std::sqrt(6.0)) / 10, 1e-15);
  EXPECT_NEAR(tableau.eigenvalues[0].real(), 30 / (6 + std::cbrt(81.0) - std::cbrt(9.0)), 1e-14);
}

TEST(Radau, IntegratesPolynomialsUpToTwiceItsStagesLessTwo) {
  for (const std::size_t stages : {3U, 5U, 7U}) {
    const solvers::StageRule& rule = RadauTableau::of(stages).rule;
    for (double power = 0; power <= 2 * static_cast<double>(stages) - 2; ++power) {
      double mean = 0;
      for (std::size_t k = 0; k <= stages; ++k) mean += rule.weights[k][0] * std::pow(rule.nodes[k], power);
      EXPECT_NEAR(mean, 1 / (power + 1), 1e-14) << stages << " stages, power " << power;
    }
  }
}

TEST(RadauFactors, SolveEachShiftedSystemAndRefuseAnOverflow) {
  // x' = −x + y, 0 = x − 2 y. With b = (1, 0), x = 1 / (σ + 1/2).
  const std::vector<core::Lu::Place> places{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const StageValues shifts{{1, 2, 3, 4, 0, 1, 2, 3}};
  solvers::RadauFactors factors(2, 1, places);
  ASSERT_TRUE(factors.factor(std::array{-1.0, 1.0, 1.0, -2.0}, shifts));
  std::vector<StageValues> b{StageValues{{1, 1, 1, 1}}, StageValues{}};
  factors.solve(b);
  for (std::size_t k = 0; k < RadauTableau::systems; ++k) {
    const std::complex<double> x = 1.0 / std::complex(shifts[k] + 0.5, shifts[k + 4]);
    EXPECT_NEAR(std::abs(std::complex(b[0][k], b[0][k + 4]) - x), 0, 1e-15) << k;
    EXPECT_NEAR(std::abs(std::complex(b[1][k], b[1][k + 4]) - x / 2.0), 0, 1e-15) << k;
  }
  EXPECT_FALSE(factors.factor(std::array{-1e200, 1.0, 1.0, -2.0}, shifts));
}

/// Prothero and Robinson's problem. The ends of its steps are accurate however long they are, but not what is between.
TEST(Radau, IsAccurateWithinItsStepsInAStiffState) {
  const System system = compiled(
      series({"u: {type: Se, effort: 1 / (1 + (t - 5)^2)}", "r: {type: R, resistance: 1e-9}", unit_capacitor}));
  double effort_error = 0;
  double flow_error = 0;
  const auto compare = [&](double t, std::span<const double> values) {
    const double u = 1 / (1 + (t - 5) * (t - 5));
    const double slope = -2 * (t - 5) * u * u;
    if (t == 0) return;
    effort_error = std::max(effort_error, std::abs(values[0] - (u - 1e-9 * slope)));
    flow_error = std::max(flow_error, std::abs(values[1] - slope));
  };
  const SolverSummary solver =
      simulate(system, {{"e", system.variable("c.e")}, {"f", system.variable("c.f")}}, compare, {.stop = 100});
  EXPECT_EQ(solver.method, Method::radau);
  EXPECT_LT(effort_error, 1e-8);
  EXPECT_LT(flow_error, 1e-5);
}

/// A step that is predicted from the blocked half-wave lies volts up the exponentials.
TEST(Radau, DoesNotStepOverDiodesThatTurnOn) {
  const System system = compiled(R"yaml(
elements:
  u: {type: Se, effort: 325 * sin(800 * pi * t)}
  feed: 1
  r: {type: R, resistance: 14.7}
  out: 0
  c: {type: C, capacitance: 2.1e-7}
  pair: 1
  a: {type: R, flow: 1e-14 * (exp(e / 0.02585) - 1)}
  b: {type: R, flow: 1e-14 * (exp(e / 0.02585) - 1)}
bonds:
  - u -> feed -> r, out
  - out -> c, pair
  - pair -> a, b
)yaml");
  double crest = 0;
  for (int round = 0; round < 10; ++round) crest = 2 * 0.02585 * std::log((325 - crest) / 14.7 / 1e-14);
  for (const Method method : {Method::automatic, Method::radau}) {
    double highest = 0;
    simulate(system, {{"e", system.variable("c.e")}},
             [&](double, std::span<const double> row) { highest = std::max(highest, row[0]); },
             {.stop = 0.0125, .method = method});
    EXPECT_NEAR(highest, crest, 1e-6) << to_string(method);
  }
}

/// The orifice's slope is infinite where the tank comes to rest, so an undamped iteration keeps the steps short.
TEST(Radau, HandsOverAtTheRootOfALaw) {
  const System system = compiled(series({unit_effort, "r: {type: R, effort: f * abs(f)}", unit_capacitor}));
  double level = 0;
  const SolverSummary solver = simulate(system, {{"e", system.variable("c.e")}},
                                        [&](double, std::span<const double> row) { level = row[0]; }, {.stop = 1000});
  EXPECT_LT(solver.steps, 2000);
  EXPECT_NEAR(level, 1, 1e-7);
}

TEST(Radau, IsLeftToSmallModels) {
  const Model bank = parse_model(R"yaml(
parameters: {N: 1}
elements:
  u: {type: Se, effort: sin(t)}
  bus: 0
bonds:
  - u -> bus
repeat:
  - for: {k: 1..N}
    elements:
      j[k]: 1
      r[k]: {type: R, resistance: 1e-6}
      c[k]: {type: C, capacitance: 1}
    bonds:
      - "bus -> j[k] -> r[k], c[k]"
)yaml");
  EXPECT_EQ(check(compile(bank, {{"N", 100}}), {.stop = 1}).solver.method, Method::radau);
  EXPECT_EQ(check(compile(bank, {{"N", 101}}), {.stop = 1}).solver.method, Method::bdf);
}

}  // namespace
}  // namespace bondsim::test

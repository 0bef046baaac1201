#include <cmath>
#include <numeric>

#include "solvers/src/runge_kutta/tableaus.hpp"
#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

/// Σ weights[j] nodes[j]^power, which is 1 / (power + 1) for a rule of a higher order than that power.
template <typename Pair>
double moment_of(const auto& weights, int power) {
  return std::transform_reduce(weights.begin(), weights.end(), Pair::nodes.begin(), 0.0, std::plus{},
                               [&](double weight, double node) { return weight * std::pow(node, power); });
}

template <typename Pair>
void expect_order_conditions() {
  for (std::size_t i = 0; i < Pair::nodes.size(); ++i)
    EXPECT_NEAR(moment_of<Pair>(Pair::stages.at(i), 0), Pair::nodes.at(i), 1e-13) << i;
  // On x' = x, the term of each order is that of the exponential.
  auto terms = Pair::nodes;
  for (int power = 1; power <= Pair::order; ++power) {
    EXPECT_NEAR(moment_of<Pair>(Pair::stages[Pair::end], power - 1), 1.0 / power, 1e-13) << power;
    EXPECT_NEAR(terms[Pair::end], 1 / std::tgamma(power + 1), 1e-13) << power;
    const auto last = terms;
    for (std::size_t i = 0; i < terms.size(); ++i)
      terms.at(i) = std::inner_product(last.begin(), last.end(), Pair::stages.at(i).begin(), 0.0);
  }
  for (int power = 0; power < 3; ++power) {
    for (const auto& row : Pair::errors) EXPECT_NEAR(moment_of<Pair>(row, power), 0, 1e-13);
    for (const auto& row : Pair::dense) EXPECT_NEAR(moment_of<Pair>(row, power), 0, 1e-11);
  }
}

TEST(DormandPrince, MeetsTheOrderConditions) {
  expect_order_conditions<solvers::Dopri5>();
  expect_order_conditions<solvers::Dop853>();
}

const std::string unit_oscillator = series({unit_mass, "c: {type: C, capacitance: 1, initial: {q: 1}}"});

struct Accuracy {
  double error = 0;
  SolverSummary solver{};
};

Accuracy accuracy_of(const System& system, const std::function<double(double)>& exact, const Options& options) {
  Accuracy result;
  const auto compare = [&](double t, std::span<const double> values) {
    result.error = std::max(result.error, std::abs(values[0] - exact(t)));
  };
  result.solver = simulate(system, {{"q", system.variable("c.q")}}, compare, options);
  return result;
}

TEST(DormandPrince, HasOrderEightAlsoBetweenItsSteps) {
  const System system = compiled(unit_oscillator);
  const auto run = [&](double rtol) {
    return accuracy_of(system, [](double t) { return std::cos(t); },
                       {.stop = 100, .rtol = rtol, .method = Method::dop853});
  };
  const Accuracy loose = run(1e-7);
  const Accuracy tight = run(1e-11);
  EXPECT_LT(loose.error, 1e-6);
  EXPECT_LT(tight.error, 1e-10);
  // The eighth root of 1e4 is 3.2, and the seventh 3.7.
  EXPECT_LT(static_cast<double>(tight.solver.steps), 3.5 * static_cast<double>(loose.solver.steps));
}

/// q' = |1 − q| + 1 from 0 reaches its kink at t = ln 2.
TEST(DormandPrince, KeepsItsAccuracyAcrossAKink) {
  const System system = compiled(parallel({"u: {type: Sf, flow: abs(1 - c.q) + 1}", unit_capacitor}));
  const auto exact = [](double t) { return t < std::log(2) ? 2 - 2 * std::exp(-t) : std::exp(t) / 2; };
  for (int i = 0; i < 20; ++i)
    EXPECT_LT(accuracy_of(system, exact, {.stop = 1 + 0.05 * i, .method = Method::dop853}).error, 3e-7) << i;
}

TEST(DormandPrince, KeepsItsAccuracyBesideAModeThatHasDiedAway) {
  const System system = compiled(series({"u: {type: Se, effort: exp(-t / 500)}", unit_resistor, unit_capacitor}));
  const auto exact = [](double t) { return (std::exp(-t / 500) - std::exp(-t)) / 0.998; };
  for (const double rtol : {1e-8, 1e-10, 1e-12})
    EXPECT_LT(accuracy_of(system, exact, {.stop = 1500, .rtol = rtol, .method = Method::dop853}).error, 10 * rtol);
}

TEST(DormandPrince, LeavesRestOnTheRightSide) {
  for (const std::string force : {"t", "t^2", "0.3 * t^3", "sin(t)^2", "max(t - 0.5, 0)^2"}) {
    const System system =
        compiled(series({"u: {type: Se, effort: '" + force + "'}", unit_mass, unit_capacitor}) +
                 "signals: {count: {rate: 0}}\nevents: {back: {when: c.q < 0, set: {count: count + 1}}}");
    EXPECT_EQ(final_value(system, "count", {.stop = 1}), 0) << force;
  }
}

TEST(DormandPrince, TakesOneStepForASample) {
  const System system = compiled(parallel({"u: {type: Sf, flow: held}", unit_capacitor, unit_resistor}) +
                                 "signals: {held: {value: 2 - c.q, every: 0.01}}");
  const Report report = check(system, {.stop = 5});
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_LT(report.solver.steps, 520U);
  EXPECT_LT(report.solver.rhs_evaluations, 8 * 520U);
  // Each sample multiplies the distance from 1 by the same factor.
  EXPECT_NEAR(final_value(system, "c.q", {.stop = 1}), 1 - std::pow(2 * std::exp(-0.01) - 1, 100), 1e-9);
}

TEST(DormandPrince, DoesNotDependOnWhichRowsAreAskedFor) {
  const System system =
      compiled(series({unit_mass, "c: {type: C, capacitance: 1, initial: {q: 1}}", "r: {type: R, effort: f^3}"}));
  EXPECT_EQ(final_value(system, "c.q", {.stop = 30, .points = 2}),
            final_value(system, "c.q", {.stop = 30, .points = 5000}));
}

TEST(MethodChoice, IsAdamsForALargeModel) {
  const Model bank = parse_model(R"(
parameters: {N: 1}
repeat:
  - for: {k: 1..N}
    elements:
      c[k]: {type: C, capacitance: 1, initial: {q: k}}
      r[k]: {type: R, resistance: 1}
      j[k]: 0
    bonds: ['j[k] -> c[k], r[k]']
)");
  EXPECT_EQ(check(compile(bank, {{"N", 10}}), {.stop = 1}).solver.method, Method::dop853);
  EXPECT_EQ(check(compile(bank, {{"N", 1000}}), {.stop = 1}).solver.method, Method::adams);
}

}  // namespace
}  // namespace bondsim::test

#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace bondsim::test {
namespace {

using std::cos, std::exp, std::sin, std::numbers::pi;
using testing::Contains, testing::HasSubstr;

const std::string charged = "c: {type: C, capacitance: 1, initial: {e: 1}}";

std::string pushed_by(const std::string& effort) {
  return series({"u: {type: Se, effort: '" + effort + "'}", unit_mass});
}
double after_half(double t) { return t > 0.5 ? 1 : 0; }

/// Each lone pulse has the area 1.
const std::vector<Solution> pulses{
    {"Steps", pushed_by("1e9 * (step(t - 0.5) - step(t - 0.5 - 1e-9))"), "m.p", after_half},
    {"Window", pushed_by("if(t > 0.5 and t < 0.5 + 1e-9, 1e9, 0)"), "m.p", after_half},
    {"Distance", pushed_by("5e8 * (abs(t - 0.5) < 1e-9)"), "m.p", after_half},
    {"Parabola", pushed_by("5e6 * step(1e-14 - (t - 0.5)^2)"), "m.p", after_half},
    {"Triangle", pushed_by("1e7 * max(0, 1 - abs(t - 0.5) / 1e-7)"), "m.p", after_half},
    {"Clamps", pushed_by("1e7 * (clamp((t - 0.5) * 1e7, 0, 1) - clamp((t - 0.5) * 1e7 - 1, 0, 1))"), "m.p", after_half},
    {"Gaussian", pushed_by("exp(-((t - 0.5) / 1e-6)^2) / (1e-6 * sqrt(pi))"), "m.p", after_half},
    {"GaussianOnABackground", pushed_by("1 + exp(-((t - 0.5) / 1e-6)^2) / (1e-6 * sqrt(pi))"), "m.p",
     [](double t) { return t + after_half(t); }},
    {"PeriodicGaussian", pushed_by("exp(-((mod(t, 0.1) - 0.05) / 1e-6)^2) / (1e-6 * sqrt(pi))"), "m.p",
     [](double t) { return std::floor(10 * t + 0.5); }},
    {"PlacedByAState", pushed_by("1e6 * (t > due and t < due + 1e-6)") + "signals: {due: {rate: 0, initial: 0.5}}",
     "m.p", after_half},
    {"SmoothEdges", pushed_by("5e4 * (tanh((t - 0.5) * 1e6) - tanh((t - 0.5 - 1e-5) * 1e6))"), "m.p", after_half},
    {"ThroughSignals", pushed_by("1e9 * gate") + "signals: {late: t - 0.5, gate: late > 0 and late < 1e-9}", "m.p",
     after_half},
    {"Modulating", parallel({charged, "r: {type: R, conductance: 5e8 * (abs(t - 0.5) < 1e-9)}"}), "c.e",
     [](double t) { return exp(-after_half(t)); }},
    {"Periodic", pushed_by("1e8 * (mod(t + 0.05, 0.1) < 1e-8)"), "m.p",
     [](double t) { return std::floor(10 * t + 0.5); }},
    {"Crests", pushed_by("step(sin(2 * pi * t) - cos(1e-4)) * pi * 1e4"), "m.p",
     [](double t) { return std::floor(t + 0.75); }, 3},
    {"Staircase", pushed_by("floor(4 * t)"), "m.p",
     [](double t) {
       const double n = std::floor(4 * t);
       return n * (t - (n + 1) / 8);
     }},
    {"StepAtTheStart", pushed_by("step(t) + sign(t) + (t > 0)"), "m.p", [](double t) { return 3 * t; }},
    {"BurstAfterRest", pushed_by("step(t - 0.5) * 100 * sin(100 * (t - 0.5))"), "m.p",
     [](double t) { return after_half(t) * (1 - cos(100 * (t - 0.5))); }},
};

std::string tank(const std::string& size, const std::string& effort) {
  return series({"c: {type: C, capacitance: " + size + ", initial: {e: " + effort + "}}",
                 "m: {type: I, inductance: " + size + "}"});
}

const std::string femto_beside_giga = R"(
elements:
  tiny_source: {type: Se, effort: 1e-3}
  tiny_loop: 1
  tiny_c: {type: C, capacitance: 1e-15}
  tiny_r: {type: R, resistance: 1e13}
  huge_source: {type: Se, effort: 1e9}
  huge_loop: 1
  huge_m: {type: I, mass: 1e9}
  huge_r: {type: R, damping: 1e9}
bonds:
  - tiny_source -> tiny_loop -> tiny_c, tiny_r
  - huge_source -> huge_loop -> huge_m, huge_r
)";

const std::vector<Solution> scales{
    {"Unit", tank("1", "1"), "c.e", [](double t) { return cos(t); }, 20},
    {"Femto", tank("1e-15", "1e-6"), "c.e", [](double t) { return 1e-6 * cos(1e15 * t); }, 2e-14},
    {"Giga", tank("1e9", "1e9"), "c.e", [](double t) { return 1e9 * cos(1e-9 * t); }, 2e10},
    {"FemtoBesideGiga", femto_beside_giga, "tiny_c.e", [](double t) { return 1e-3 * (1 - exp(-100 * t)); }},
    {"GigaBesideFemto", femto_beside_giga, "huge_m.f", [](double t) { return 1 - exp(-t); }},
    {"TinySignal", tank("1", "1e6") + "signals: {s: {rate: 3e-19 * cos(30 * t)}}", "s",
     [](double t) { return 1e-20 * sin(30 * t); }},
    {"TinySourceFromRest", pushed_by("1e-20 * sin(10 * t)"), "m.p", [](double t) { return 1e-21 * (1 - cos(10 * t)); }},
    {"LateClock", tank("1", "1") + "simulation: {start: 1e6}", "c.e", [](double t) { return cos(t - 1e6); }, 1e6 + 10},
    {"WholePeriodsOfASource", pushed_by("sin(16 * pi * t)^2"), "m.p",
     [](double t) { return t / 2 - sin(32 * pi * t) / (64 * pi); }},
    {"NonlinearLoop", series({charged, "a: {type: R, effort: f^3 / 4}", "b: {type: R, effort: 3 * f^3 / 4}"}), "c.e",
     [](double t) { return std::pow(1 - 2 * t / 3, 1.5); }},
    {"RootFromEmpty",
     parallel({"u: {type: Sf, flow: 3 * t}", "c: {type: C, capacitance: 1}", "r: {type: R, flow: sqrt(e)}"}), "c.e",
     [](double t) { return t * t; }, 3},
    {"RippleOnAnOffset",
     parallel(
         {"u: {type: Sf, flow: 1e-6 * cos(t), domain: thermal}", "c: {type: C, capacitance: 1, initial: {e: 300}}"}),
     "c.e", [](double t) { return 300 + 1e-6 * sin(t); }, 20},
    {"NoState", series({"u: {type: Se, effort: sin(50 * t)}", "r: {type: R, resistance: 1}"}), "r.f",
     [](double t) { return sin(50 * t); }},
};

class EveryMethod : public testing::TestWithParam<Solution> {};

TEST_P(EveryMethod, FollowsTheClosedForm) {
  for (const Method method : {Method::automatic, Method::bdf, Method::adams, Method::ida, Method::radau}) {
    SCOPED_TRACE(to_string(method));
    EXPECT_NO_THROW(expect_solved(GetParam(), method));
  }
}

INSTANTIATE_TEST_SUITE_P(Pulses, EveryMethod, testing::ValuesIn(pulses), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Scales, EveryMethod, testing::ValuesIn(scales), testing::PrintToStringParamName());

TEST(Comparison, OfSidesThatMoveTogetherIsDecided) {
  const std::vector<std::pair<std::string, double>> areas{
      {"step(t - t)", 1}, {"max(t, 0.5) > t", 0.5}, {"sin(t) > sin(t) - 1e-9", 1}};
  for (const auto& [condition, area] : areas) {
    EXPECT_NEAR(final_value(compiled(pushed_by(condition)), "m.p", {.stop = 1}), area, 1e-6) << condition;
  }
}

TEST(Methods, AreUsedAsAsked) {
  for (const Method method : {Method::dop853, Method::bdf, Method::adams, Method::ida, Method::radau}) {
    EXPECT_EQ(check(compiled(tank("1", "1")), {.stop = 1, .method = method}).solver.method, method);
    EXPECT_EQ(checked(tank("1", "1") + "simulation: {method: " + std::string(to_string(method)) + "}", 1).solver.method,
              method);
  }
}

TEST(Methods, AutoTakesRungeKuttaUntilARunTurnsStiff) {
  const std::string yaml = series({"u: {type: Se, effort: sin(t)}", "c: {type: C, capacitance: 1}",
                                   "r: {type: R, conductance: '1 + 1e9 * max(0, t - 5)^2'}"});
  EXPECT_EQ(checked(yaml, 4).solver.method, Method::dop853);
  const SolverSummary stiff = checked(yaml, 10).solver;
  EXPECT_EQ(stiff.method, Method::radau);
  EXPECT_LT(stiff.steps, 5000);
  EXPECT_NEAR(final_value(compiled(yaml), "c.e", {.stop = 10}), sin(10), 1e-6);
}

/// The source is what holds the capacitor at 1e5 + tanh(k sin t). Each edge is allowed some errors of 10 rtol times
/// the range; an error of rtol times the offset would be 1e-3.
TEST(Ripple, OnAnOffsetStaysAccurateAfterManySharpEdges) {
  const Model model =
      parse_model(series({"u: {type: Se, effort: 1e5 + tanh(k * sin(t)) + k * cos(t) * (1 - tanh(k * sin(t))^2)}",
                          unit_resistor, "c: {type: C, capacitance: 1, initial: {e: 1e5}}"}) +
                  "parameters: {k: 1}\n");
  for (const auto& [sharpness, stop] : {std::pair{100.0, 400.0}, {1e3, 60.0}, {1e7, 30.0}}) {
    const System system = compile(model, {{"k", sharpness}});
    for (const Method method : {Method::bdf, Method::ida, Method::radau}) {
      double worst = 0;
      const auto compare = [&, k = sharpness](double t, std::span<const double> values) {
        worst = std::max(worst, std::abs(values[0] - 1e5 - std::tanh(k * sin(t))));
      };
      simulate(system, {{"e", system.variable("c.e")}}, compare, {.stop = stop, .method = method});
      EXPECT_LT(worst, 1e-4) << to_string(method) << " with k = " << sharpness;
    }
  }
}

/// Until t = 1 the source is rounded to four decimals. By t = 40, what that did to the capacitor has decayed.
TEST(Noise, ThatHasEndedCostsNoAccuracy) {
  const System system = compiled(series(
      {"u: {type: Se, effort: 'if(t < 1, (1e12 + sin(5 * t)) - 1e12, sin(t))'}", unit_resistor, unit_capacitor}));
  for (const Method method : {Method::dop853, Method::adams, Method::bdf}) {
    double worst = 0;
    const auto compare = [&](double t, std::span<const double> values) {
      if (t > 40) worst = std::max(worst, std::abs(values[0] - (sin(t) - cos(t)) / 2));
    };
    simulate(system, {{"e", system.variable("c.e")}}, compare, {.stop = 100, .method = method});
    EXPECT_LT(worst, 1e-6) << to_string(method);
  }
}

/// The parasitic ring dies in microseconds, but rounding in the tank's 12 V keeps it alive at the size of its
/// tolerance.
TEST(Noise, InAParasiticRingDoesNotHoldTheStepsBack) {
  const System system = compiled(R"(
elements:
  tank: {type: C, capacitance: 7e-5, initial: {e: 12}}
  lead: 1
  r: {type: R, resistance: 0.07}
  stray_l: {type: I, inductance: 1.4e-8}
  node: 0
  stray_c: {type: C, capacitance: 9e-11}
  coil: {type: I, inductance: 0.15}
  top: 0
bonds: ['top -> tank, lead', 'lead -> r, stray_l, node', 'node -> stray_c, coil']
)");
  const double decay = 0.07 / (2 * 0.15);
  const double turn = std::sqrt(1 / (0.15 * 7e-5) - decay * decay);
  double last = 0;
  const SolverSummary summary =
      simulate(system, {{"e", system.variable("tank.e")}},
               [&](double, std::span<const double> values) { last = values[0]; }, {.stop = 0.1});
  EXPECT_NEAR(last, 12 * exp(-0.1 * decay) * (cos(0.1 * turn) + decay / turn * sin(0.1 * turn)), 1e-3);
  // Following the ring at a radian a step, a million steps would cover only a hundredth of the run.
  EXPECT_LT(summary.steps, 1'000'000);
}

TEST(Span, ComesFromTheTimeConstants) {
  for (const double size : {1e-9, 1e6}) {
    const Model model =
        parse_model(parallel({"c: {type: C, capacitance: size, initial: {e: 1}}", "r: {type: R, resistance: 1}"}) +
                    "parameters: {size: 1}");
    const SolverSummary solver = check(compile(model, {{"size", size}})).solver;
    EXPECT_TRUE(solver.stop_estimated);
    EXPECT_THAT(solver.stop / size, testing::AllOf(testing::Ge(2), testing::Le(50)));
  }
}

TEST(Rows, AtAJumpHoldTheValuesAfterIt) {
  const System system = compiled(pushed_by("step(t - 0.5) + step(t - 1)"));
  std::vector<std::pair<double, double>> rows;
  const auto keep = [&](double time, std::span<const double> values) { rows.emplace_back(time, values[0]); };
  simulate(system, {{"force", system.variable("u.e")}}, keep, {.stop = 1, .points = 3});
  EXPECT_EQ(rows, (std::vector<std::pair<double, double>>{{0, 0}, {0.5, 1}, {1, 2}}));
}

TEST(Failure, GivesTheTimeAndTheElement) {
  struct Breakdown {
    std::string yaml;
    double time;
    std::string culprit;
  };
  const std::vector<Breakdown> breakdowns{
      {pushed_by("sqrt(0.5 - t)"), 0.5, "u"},
      {pushed_by("1 + m.f^2"), pi / 2, "m"},
      {pushed_by("if(t < 0.5, 1, log(-t))"), 0.5, "u"},
      {series({"u: {type: Se, effort: t}", "r: {type: R, effort: tanh(f)}"}), 1, "r"},
      {series({"u: {type: Sf, flow: -1}", "c: {type: C, effort: sqrt(q), initial: {q: 1}}"}), 1, "c"},
  };
  for (const Breakdown& breakdown : breakdowns) {
    for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
      const std::vector<Finding> findings =
          errors_of([&] { check(compiled(breakdown.yaml), {.stop = 3, .method = method}); });
      SCOPED_TRACE(breakdown.yaml + std::string(to_string(method)) + "\n" + described(findings));
      EXPECT_THAT(codes_of(findings), testing::ElementsAre("error solver-failure"));
      if (findings.empty()) continue;
      EXPECT_NEAR(findings[0].time.value(), breakdown.time, 1e-3);
      EXPECT_THAT(findings[0].elements, Contains(breakdown.culprit));
    }
  }
}

TEST(Options, OutOfRangeAreRefused) {
  const System system = compiled(tank("1", "1"));
  const std::vector<Options> wrong{{.stop = -1}, {.stop = NAN}, {.stop = INFINITY}, {.points = 1},
                                   {.rtol = 0},  {.atol = -1},  {.tolerance = -1}};
  for (const Options& options : wrong)
    EXPECT_THROW(final_value(system, "c.e", options), Error) << &options - wrong.data();
}

TEST(Progress, CanInterruptARun) {
  const Options options{.stop = 10, .progress = [](const Progress& progress) { return progress.time < 2; }};
  const double time =
      finding_with(Code::interrupted, errors_of([&] { check(compiled(tank("1", "1")), options); })).time.value();
  EXPECT_GE(time, 2);
  EXPECT_LT(time, 3);
}

/// A ring of unequal capacitors that lose heat at one rate, so that their total decays as exp(-t), however stiff the
/// links between them are. With `drift`, no scaling makes the matrix symmetric.
TEST(LargeNetworks, DecayAsTheirClosedForm) {
  for (const double drift : {0.0, 50.0}) {
    const Model ring = parse_model(R"(
parameters: {N: 600, drift: 0}
signals:
  total[0]: 0
repeat:
  - for: {k: 1..N}
    signals:
      total[k]: total[k - 1] + c[k].q
    elements:
      node[k]: {type: 0, domain: thermal}
      c[k]: {type: C, capacitance: 2 + sin(k), initial: {q: 1 + cos(k)}}
      loss[k]: {type: R, conductance: 2 + sin(k)}
      link[k]: 1
      wall[k]: {type: R, conductance: 1e4 * (2 + cos(3 * k))}
      stream[k]: {type: advection, rate: drift}
    bonds:
      - node[k] -> c[k], loss[k], link[k], stream[k]
      - link[k] -> wall[k], node[mod(k, N) + 1]
      - stream[k] -> node[mod(k, N) + 1]
)");
    double start = 0;
    for (int k = 1; k <= 600; ++k) start += 1 + std::cos(k);
    const System system = compile(ring, {{"drift", drift}});
    EXPECT_NEAR(final_value(system, "total[600]", {.stop = 1, .method = Method::bdf}), start * std::exp(-1),
                1e-6 * start);
  }
}

}  // namespace
}  // namespace bondsim::test

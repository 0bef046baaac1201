#include <cmath>
#include <numbers>

#include "tests/solvers/sensitivity/derivatives.hpp"

namespace bondsim::test {
namespace {

using std::exp;
using testing::HasSubstr;

/// A model with a parameter k, and the closed form of a variable's derivative by it.
struct Case {
  std::string name;
  std::string yaml;
  std::string variable;
  double (*exact)(double t);
  double stop = 3;

  friend void PrintTo(const Case& each, std::ostream* stream) { *stream << each.name; }
};

const std::string unit_c = "c: {type: C, capacitance: 1}";
const std::string charged_c = "c: {type: C, capacitance: 1, initial: {q: 1}}";
const std::string unit_r = "r: {type: R, resistance: 1}";
const std::string unit_source = "s: {type: Se, effort: 1}";
const std::string steady = "simulation: {from: steady}\n";

std::string with_k(double value, const std::string& rest) {
  return "parameters: {k: " + testing::PrintToString(value) + "}\n" + rest;
}

double after(double t, double instant) { return t > instant ? 1 : 0; }

std::vector<Case> smooth_cases() {
  return {
      {"Resistance", with_k(2, series({charged_c, "r: {type: R, resistance: k}"})), "c.q",
       [](double t) { return t / 4 * exp(-t / 2); }},
      {"ThroughOtherParameters",
       "parameters: {k: 2, a: k^2, b: a / k}\n" + series({charged_c, "r: {type: R, resistance: b}"}), "c.q",
       [](double t) { return t / 4 * exp(-t / 2); }},
      {"InitialState", with_k(3, series({"c: {type: C, capacitance: 1, initial: {q: k^2}}", unit_r})), "c.q",
       [](double t) { return 6 * exp(-t); }},
      {"InitialEffort", with_k(2, series({"c: {type: C, capacitance: k, initial: {e: 1}}", unit_r})), "c.q",
       [](double t) { return (1 + t / 2) * exp(-t / 2); }},
      {"InitialValueSolvedFor",
       with_k(8, parallel({"c: {type: C, effort: q^3, initial: {e: k}}", "s: {type: Sf, flow: 1}"})), "c.q",
       [](double) { return 1.0 / 12; }},
      {"OutputAlone", with_k(2, series({charged_c, unit_r})) + "outputs: {y: sin(k * c.q)}", "y",
       [](double t) { return exp(-t) * std::cos(2 * exp(-t)); }},
      {"NoStates", with_k(2, series({"s: {type: Se, effort: t}", "r: {type: R, resistance: k}"})), "r.f",
       [](double t) { return -t / 4; }},
      {"RampAtRest", with_k(0, series({"s: {type: Se, effort: k * t}", unit_r, unit_c})), "c.q",
       [](double t) { return t - 1 + exp(-t); }},
      {"SourceOfZeroAtRest", with_k(0, series({"s: {type: Se, effort: k}", unit_r, unit_c})), "c.q",
       [](double t) { return 1 - exp(-t); }},
      {"FaintAndFast", with_k(1e-3, parallel({"s: {type: Sf, flow: k * exp(-200 * t) + 1}", unit_c})), "c.q",
       [](double t) { return (1 - exp(-200 * t)) / 200; }},
      {"StateAtRest", with_k(1, series({"s: {type: Se, effort: k}", "r: {type: R, resistance: 0.1}", charged_c})),
       "c.q", [](double t) { return 1 - exp(-10 * t); }},
      {"Picofarads",
       with_k(1e-12, series({unit_source, "r: {type: R, resistance: 1000}", "c: {type: C, capacitance: k}"})), "c.e",
       [](double t) { return -t / 1e-21 * exp(-t / 1e-9); }, 3e-9},
      {"AlgebraicLoop", with_k(1, series({charged_c, unit_r, "b: {type: R, resistance: k}"})), "c.q",
       [](double t) { return t / 4 * exp(-t / 2); }},
      {"InvertedLaw", with_k(2, series({"s: {type: Se, effort: 1 + t}", "r: {type: R, effort: k * f^3}"})), "r.f",
       [](double t) { return -std::cbrt((1 + t) / 2) / 6; }},
      {"DependentStorage",
       with_k(1, parallel({"c: {type: C, capacitance: 1, initial: {e: 1}}", "d: {type: C, capacitance: k}", unit_r})),
       "d.f", [](double t) { return -(0.25 + t / 8) * exp(-t / 2); }},
      {"RootFromZero", with_k(2, parallel({"s: {type: Sf, flow: k}", unit_c})) + "outputs: {y: sqrt(c.q)}", "y",
       [](double t) { return std::sqrt(t / 8); }},
      {"FromSteady",
       with_k(2, parallel({"s: {type: Sf, flow: 1 + t}", unit_c, "r: {type: R, resistance: k}"})) + steady, "c.q",
       [](double t) { return t - 3 + (4 + t) * exp(-t / 2); }},
      {"SteadyAtOnce", with_k(0, series({"s: {type: Se, effort: k}", unit_r, unit_c})) + steady, "c.q",
       [](double) { return 1.0; }},
      // Of the conserved k q_a + q_b = k, k / (1 + k²) ends up in b.
      {"SteadyWithAConservedSum", with_k(2, R"(
elements:
  a: {type: C, capacitance: 1, initial: {q: 1}}
  node: 0
  gear: {type: TF, ratio: k}
  j: 1
  r: {type: R, resistance: 1}
  b: {type: C, capacitance: 1}
bonds: [node -> a, node -> gear -> j, j -> r, j -> b]
)") + steady,
       "b.q", [](double) { return -3.0 / 25; }},
      {"SteadyUnderASampledIntegrator",
       with_k(2, series({"s: {type: Se, effort: total}", unit_mass, "r: {type: R, resistance: 3}"})) +
           "signals: {total: {value: total + 0.1 * (k - m.f), every: 0.1}}\n" + steady,
       "total", [](double) { return 3.0; }},
      {"SteadyWithAnAngle",
       with_k(2, series({"s: {type: Se, effort: k}", unit_mass, unit_r})) +
           "signals: {angle: {rate: m.f, initial: 2 * k}}\n" + steady,
       "angle", [](double t) { return 2 + t; }},
      {"KinksThatCancel", with_k(0, parallel({"s: {type: Sf, flow: 'max(k, 0) - max(-k, 0)'}", unit_c})), "c.q",
       [](double t) { return t; }},
      // y = x² + const along the way, so it ends at 10 − k².
      {"SteadyWithAnInvariantThatIsNoSum",
       with_k(3, series({unit_source, unit_r})) +
           "signals: {x: {rate: -x, initial: k}, y: {rate: -2 * x^2, initial: 10}}\n" + steady,
       "y", [](double) { return -6.0; }},
  };
}

std::vector<Case> jumping_cases() {
  return {
      {"StepAtAFixedTime", with_k(2, series({"s: {type: Se, effort: t > 1.1}", "r: {type: R, resistance: k}", unit_c})),
       "c.q", [](double t) { return -after(t, 1.1) * (t - 1.1) / 4 * exp(-(t - 1.1) / 2); }},
      // From t = 0.5, the mass stays for π sqrt(1 + 1 / k) / 2, and then opens the gap at 1 m/s.
      {"ContactWithNoMassOpens", with_k(7, R"yaml(
elements:
  j: 1
  m: {type: I, inertance: 0.25, initial: {f: 1}}
  n: 0
  s: {type: C, stiffness: 1}
  c: {type: contact, stiffness: k, initial: {q: -0.5}}
bonds:
  - j -> m, n
  - n -> s, c
signals: {gap: "min(c.q, 0)"}
)yaml"),
       "gap",
       [](double t) {
         return -after(t, 0.5 + std::numbers::pi / 2 * std::sqrt(8.0 / 7)) * std::numbers::pi /
                (4 * 49 * std::sqrt(8.0 / 7));
       }},
      {"TimeOfAStep", with_k(1.1, series({"s: {type: Se, effort: t > k}", unit_r, unit_c})), "c.q",
       [](double t) { return -after(t, 1.1) * exp(1.1 - t); }},
      {"ThresholdOfTheState", with_k(1.1, parallel({"s: {type: Sf, flow: 1 + 2 * (c.q > k)}", unit_c})), "c.q",
       [](double t) { return -2 * after(t, 1.1); }},
      {"Reset",
       with_k(0.77,
              "signals: {x: {rate: 1}}\nevents: {reset: {when: x > k, set: {x: 0}}}\n" + series({charged_c, unit_r})),
       "x", [](double t) { return -std::floor(t / 0.77); }},
      {"PeriodOfASampler", with_k(0.77, "signals: {x: {value: t^2, every: k}}\n" + series({charged_c, unit_r})), "x",
       [](double t) { return 2 * 0.77 * std::pow(std::floor(t / 0.77), 2); }},
      {"TimeOfASwitch", with_k(1.1, series({charged_c, unit_r, "w: {type: switch, closed: t > k}"})), "c.q",
       [](double t) { return after(t, 1.1) * exp(1.1 - t); }},
      {"ChargeSharing",
       with_k(3, series({charged_c, "d: {type: C, capacitance: k}", "w: {type: switch, closed: t > 1.1}"})), "c.q",
       [](double t) { return -after(t, 1.1) / 16; }},
      {"ImpulseInASignal",
       with_k(3, "signals: {x: {rate: s.power}}\n" +
                     series({"s: {type: Se, effort: k}", unit_c, "w: {type: switch, closed: t > 1.1}"})),
       "x", [](double t) { return 6 * after(t, 1.1); }},
      {"TimeOfAnImpulse",
       with_k(1.1, "signals: {x: {rate: t * abs(c.f)}}\n" + parallel({"s: {type: Se, effort: -2 * (t > k)}", unit_c})),
       "x", [](double t) { return 2 * after(t, 1.1); }},
      // It breaks away at t = k + 0.5.
      {"SharedBreakaway",
       with_k(0.63,
              series({"s: {type: Se, effort: t}", "m: {type: I, mass: 1}", "a: {type: friction, force: 0.2, static: k}",
                      "b: {type: friction, force: 0.3, static: 0.5}"})),
       "m.p", [](double t) { return -0.63 * after(t, 1.13); }},
      // It slides for 1 / k before it sticks.
      {"SlidingToRest",
       with_k(0.9, "signals: {x: {rate: m.f}}\n" +
                       series({"m: {type: I, mass: 1, initial: {p: 1}}", "floor: {type: friction, force: k}"})),
       "x", [](double t) { return -std::pow(std::min(t, 1 / 0.9), 2) / 2; }},
  };
}

class ClosedForm : public testing::TestWithParam<Case> {};

TEST_P(ClosedForm, IsMetByEveryMethod) {
  const Case& each = GetParam();
  const System system = compiled(each.yaml);
  for (const Method method : {Method::automatic, Method::adams, Method::bdf, Method::ida}) {
    if (method == Method::ida && each.name.ends_with("AtRest")) continue;
    const Rows rows = rows_of(system, {{"y", system.variable(each.variable)}}, {"k"},
                              {.stop = each.stop, .points = 17, .method = method});
    ASSERT_EQ(rows.size(), 17U);
    double peak = 0;
    for (const std::vector<double>& row : rows) peak = std::max(peak, std::abs(each.exact(row[0])));
    for (const std::vector<double>& row : rows)
      ASSERT_NEAR(row[2], each.exact(row[0]), 2e-6 * peak) << "at t = " << row[0] << " with " << to_string(method);
  }
}

INSTANTIATE_TEST_SUITE_P(Smooth, ClosedForm, testing::ValuesIn(smooth_cases()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Jumping, ClosedForm, testing::ValuesIn(jumping_cases()), testing::PrintToStringParamName());

TEST(Sensitivity, IdaIsOfFirstOrderWhileNoStateMoves) {
  const System system = compiled(with_k(1, series({"s: {type: Se, effort: k}", unit_r, charged_c})));
  const Rows rows =
      rows_of(system, {{"q", system.variable("c.q")}}, {"k"}, {.stop = 1, .points = 2, .method = Method::ida});
  EXPECT_NEAR(rows[1][2], 1 - exp(-1), std::sqrt(1e-8));
}

TEST(Sensitivity, AParameterThatIsSetDoesNotFollowItsDefinition) {
  const System system =
      compiled("parameters: {k: 2, a: 3 * k}\n" + series({charged_c, unit_r}) + "outputs: {y: a * k}");
  EXPECT_THAT(rows_of(system, system.outputs(), {"k", "a"}, {.stop = 1})[0], testing::ElementsAre(0, 12, 12, 2));
  const System set = system.with_parameters({{"a", 6}});
  EXPECT_THAT(rows_of(set, set.outputs(), {"k", "a"}, {.stop = 1})[0], testing::ElementsAre(0, 12, 6, 2));
}

std::string refusal_of(const std::string& yaml, const std::vector<std::string>& parameters = {"k"},
                       const Options& options = {.stop = 3}) {
  const System system = compiled(yaml);
  return described(errors_of([&] { rows_of(system, system.outputs(), parameters, options); }));
}

TEST(Sensitivity, RefusesAParameterOfTheStructure) {
  EXPECT_THAT(refusal_of(with_k(2, "elements:\n  j: 0\n  " + charged_c + R"(
repeat:
  - for: {i: 1..k}
    elements: {"r[i]": {type: R, resistance: 1}}
    bonds: ["j -> r[i]"]
bonds: [j -> c]
)")),
              HasSubstr("'k' fixes the model's structure"));
  EXPECT_THAT(refusal_of(with_k(0, series({charged_c, unit_r, "b: {type: R, resistance: k}"}))), HasSubstr("'k' is 0"));
  EXPECT_THAT(refusal_of(with_k(0, parallel({charged_c, unit_r, "d: {type: C, capacitance: k}"}))),
              HasSubstr("'k' is 0"));
  EXPECT_THAT(refusal_of(with_k(1, series({charged_c, unit_r})) + "simulation: {start: k}"),
              HasSubstr("'k' sets the start"));
}

TEST(Sensitivity, RefusesWhereThereIsNoDerivative) {
  EXPECT_THAT(refusal_of(with_k(1, "signals: {x: {value: t > k, every: 0.5}}\n" +
                                       series({"s: {type: Se, effort: x * (t >= k)}", unit_r, unit_c}))),
              HasSubstr("at t = 1 s, there is no derivative by 'k': two jumps of 'x' and 's'"));
  EXPECT_THAT(refusal_of(with_k(0, parallel({"s: {type: Sf, flow: k * cos(t)}", unit_c})) + steady),
              HasSubstr("no steady state nearby"));
  EXPECT_THAT(refusal_of(with_k(1, parallel({"s: {type: Sf, flow: 'if(c.q < k, 0.3, 0)'}", unit_c})) + steady),
              HasSubstr("has stopped the motion"));
  EXPECT_THAT(refusal_of(with_k(0, parallel({"c: {type: C, capacitance: 1, initial: {q: k}}", unit_r})) +
                         "outputs: {y: sqrt(c.q)}"),
              HasSubstr("the column 'y' changes infinitely fast"));
}

/// Near k = 0, each law is linear or level, and a unit capacitor integrates it.
TEST(Sensitivity, SeesThroughASignAtZero) {
  for (const auto& [law, slope] : {std::pair{"sign(k) * abs(k)", 1.0},
                                   {"sign(k) * min(abs(-2 * k), 1) * t", 1.0},
                                   {"sign(k * (1 + t)) * abs(k * (1 + t))", 1.5},
                                   {"k + sign(c.q) * abs(c.q)", std::expm1(1.0)},
                                   {"k + sign(c.q) * c.q^2", 1.0}}) {
    const System system = compiled(with_k(0, parallel({"s: {type: Sf, flow: '" + std::string(law) + "'}", unit_c})));
    EXPECT_NEAR(rows_of(system, {{"q", system.variable("c.q")}}, {"k"}, {.stop = 1}).back().back(), slope, 1e-6) << law;
  }
  EXPECT_THAT(refusal_of(with_k(0, parallel({"s: {type: Sf, flow: sign(k) * sqrt(abs(k))}", unit_c}))),
              HasSubstr("infinitely fast"));
}

TEST(Sensitivity, RefusesTheTimeOfAJumpAtTheStart) {
  const auto fed_by = [](const std::string& law) {
    return refusal_of(with_k(0, series({"s: {type: Se, effort: '" + law + "'}", unit_r, unit_c})));
  };
  for (const char* law : {"step(t - k)", "sign(t - k)", "floor(t - k)", "t < k"})
    EXPECT_THAT(fed_by(law), HasSubstr("by 'k': it sets the time of a jump that falls on the very start")) << law;
  for (const char* law : {"max(0, t - k)", "step(t - k) * sin(t - k)", "k * step(t)", "t > k"})
    EXPECT_EQ(fed_by(law), "") << law;
}

TEST(Sensitivity, RefusesALawThatRestsOnItsOwnJump) {
  const auto with_law = [](const std::string& law) {
    return with_k(1, series({"s: {type: Se, effort: k * t}", "r: {type: R, effort: " + law + "}"})) + "outputs: [r.f]";
  };
  EXPECT_THAT(refusal_of(with_law("f + (f > 0.3)")), HasSubstr("rests on its own jump"));
  EXPECT_THAT(refusal_of(with_law("f + sign(f)")), HasSubstr("rests on its own jump"));
  EXPECT_THAT(refusal_of(with_law("f + floor(f)")), HasSubstr("rests on its own jump"));
  EXPECT_EQ(refusal_of(with_law("sign(f) * f^2")), "");
}

TEST(Sensitivity, RefusesAWrongCall) {
  const std::string yaml = "parameters: {rate: 1}\n" + series({charged_c, unit_r});
  EXPECT_THAT(refusal_of(yaml, {"rat"}), HasSubstr("did you mean 'rate'"));
  EXPECT_THAT(refusal_of(yaml, {"rate", "rate"}), HasSubstr("named twice"));
  EXPECT_THAT(refusal_of(yaml, {"rate"}, {.stop = 1, .method = Method::discrete_gradient, .step = 0.1}),
              HasSubstr("gives no sensitivities"));
}

}  // namespace
}  // namespace bondsim::test

#include <cmath>

#include "bondsim/dynamics.hpp"
#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

using test::parallel;
using test::series;

std::string law_of(const std::string& name, const std::string& key, const std::string& law) {
  return name + ": {type: R, " + key + ": \"" + law + "\"}";
}

/// A unit tank that 1 fills through f = sqrt(e) / 2.
double filled_by_root(double t) { return 1 - std::pow(std::max(1 - t / 4, 0.0), 2); }

/// 0.1 f' = 2 - 1 - f until t = 1; then 0.1 f' = -1 - f until f is 0.
double current_past_band(double t) {
  if (t < 1) return 1 - std::exp(-10 * t);
  return std::max((2 - std::exp(-10.0)) * std::exp(-10 * (t - 1)) - 1, 0.0);
}

/// f' = 1 - f until t = 1; then f' = -1 - f until the valve shuts.
double flow_past_check_valve(double t) {
  if (t < 1) return 1 - std::exp(-t);
  return std::max((2 - std::exp(-1.0)) * std::exp(1 - t) - 1, 0.0);
}

/// The same with f² for f.
double flow_past_root_valve(double t) {
  if (t < 1) return std::tanh(t);
  return std::tan(std::max(std::atan(std::tanh(1.0)) + 1 - t, 0.0));
}

std::vector<test::Solution> solutions_at_rest() {
  const std::string tank = test::unit_capacitor;
  const std::string pulse = "u: {type: Se, effort: 2 * (t < 1)}";
  const std::string reversal = "u: {type: Se, effort: 1 - 2 * (t >= 1)}";
  const std::string coil = "l: {type: I, inductance: 0.1}";
  return {
      {"RootPipesInSeries",
       series({test::unit_effort, law_of("a", "flow", "sign(e) * sqrt(abs(e))"),
               law_of("b", "flow", "if(e > 0, sqrt(e / 2.5), -sqrt(-e / 2.5))"),
               law_of("d", "flow", "sign(e) * (2 * abs(e))^0.5"), tank}),
       "c.e", filled_by_root, 8},
      {"RootsWithNoValueBelowZero",
       series({test::unit_effort, law_of("a", "flow", "sqrt(e)"), law_of("b", "flow", "sqrt(e / 3)"), tank}), "c.e",
       filled_by_root, 8},
      {"SignTimesSquare",
       series({test::unit_effort, law_of("a", "effort", "sign(f) * f^2"), law_of("b", "effort", "3 * sign(f) * f^2"),
               tank}),
       "c.e", filled_by_root, 8},
      {"TankEmptiesAndRefills",
       parallel({"u: {type: Sf, flow: 3 * (t - 3) * (t > 3)}", "c: {type: C, capacitance: 1, initial: {e: 1}}",
                 law_of("r", "flow", "sqrt(e)")}),
       "c.e", [](double t) { return t < 3 ? std::pow(std::max(1 - t / 2, 0.0), 2) : (t - 3) * (t - 3); }, 5},
      {"TableWithADeadBand",
       "tables: {curve: {x: [-10, -1, 1, 10], y: [-9, 0, 0, 9]}}\n" +
           series({pulse, law_of("r", "flow", "curve(e)"), coil}),
       "l.f", current_past_band, 2},
      {"DeadBandOfKinks", series({pulse, law_of("r", "flow", "max(e - 1, 0) + min(e + 1, 0)"), coil}), "l.f",
       current_past_band, 2},
      {"CheckValve", series({reversal, law_of("r", "flow", "max(e, 0)"), test::unit_mass}), "m.f",
       flow_past_check_valve, 3},
      {"CheckValveWithARoot", series({reversal, law_of("r", "flow", "sqrt(max(e, 0))"), test::unit_mass}), "m.f",
       flow_past_root_valve, 3},
      {"CheckValveThatCracks",
       series({"u: {type: Se, effort: 4 - 2 * (t >= 1)}", law_of("r", "flow", "sqrt(max(e - 3, 0))"), test::unit_mass}),
       "m.f", flow_past_root_valve, 3},
      // q = a t, with 1e6 a (1 + a / 2) = 100.
      {"ContactWithNoMass",
       series({"u: {type: Se, effort: 100 * t}", "k: {type: contact, stiffness: 1e6, damping: 0.5}"}), "k.q",
       [](double t) { return (std::sqrt(1 + 2e-4) - 1) * t; }},
      {"BacklashWithNoMass",
       parallel({"u: {type: Sf, flow: cos(t)}", "k: {type: contact, stiffness: 300, initial: {q: -0.5}}",
                 "s: {type: C, stiffness: 100}"}),
       "s.e", [](double t) { return 75 * std::max(std::sin(t) - 0.5, 0.0); }, 8},
      // From f = 1 on, the logistic is 1 and the softplus is f.
      {"LogisticThatOverflows",
       series({"u: {type: Se, effort: 3}", test::moving_mass,
               law_of("r", "effort", "f * exp(1e4 * f) / (1 + exp(1e4 * f))")}),
       "m.f", [](double t) { return 3 - 2 * std::exp(-t); }},
      {"SoftplusThatOverflows",
       series({"u: {type: Sf, flow: 1 + t}", law_of("r", "effort", "log(1 + exp(500 * f)) / 500")}), "r.e",
       [](double t) { return 1 + t; }},
  };
}

class LawAtRest : public testing::TestWithParam<test::Solution> {};

TEST_P(LawAtRest, FollowsItsClosedForm) { test::expect_solved(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Laws, LawAtRest, testing::ValuesIn(solutions_at_rest()), testing::PrintToStringParamName());

/// A mass at 1 m/s meets a spring in series with a contact at t = 0.1, and leaves it for good.
std::string impact(const std::string& condition) {
  return R"yaml(
parameters: {kc: 7000}
bonds:
  - j -> m, n
  - n -> k, c
signals: {hits: {rate: 0}}
elements:
  j: 1
  m: {type: I, inertance: 1, initial: {f: 1}}
  n: 0
  k: {type: C, stiffness: 1000}
  c: {type: contact, stiffness: kc, initial: {q: -0.1}, damping: 0.3}
events: {hit: {set: {hits: hits + 1}, when: )yaml" +
         condition + "}}\n";
}

TEST(ContactWithNoMass, TouchesOnceInAnImpact) {
  for (const char* condition : {"c.q > 1e-7", "c.e > 1e-3"})
    EXPECT_EQ(test::final_value(test::compiled(impact(condition)), "hits", {.stop = 1}), 1) << condition;
  EXPECT_THAT(test::codes_of(test::checked(impact("c.e > 1e-3"), 1).findings),
              testing::Not(testing::Contains("warning chatter")));
}

TEST(ContactWithNoMass, RefusesAnEventThatOnlyTheSolversErrorWouldDecide) {
  for (const char* condition : {"c.q > 0", "c.e <= 0"}) {
    EXPECT_THAT(test::described(test::errors_of([&] { test::compiled(impact(condition)); })),
                testing::HasSubstr("'hit' compares the force or the penetration of 'c' with 0"));
  }
}

TEST(Roots, OfWhatIsTrulyNegativeEndTheRun) {
  const System system =
      test::compiled(series({"u: {type: Se, effort: 1 - t}", law_of("r", "flow", "sqrt(e)"), test::unit_capacitor}));
  const Finding failure =
      test::finding_with(Code::solver_failure, test::errors_of([&] { test::final_value(system, "c.e", {.stop = 2}); }));
  EXPECT_THAT(failure.message, testing::HasSubstr("'r' takes a root of a negative number"));
}

TEST(Roots, CarryNoFlowBackwardsHoweverSmallItsEffort) {
  const std::string tank = "c: {type: C, compliance: 1e-4, initial: {e: 1e4}}";
  for (const std::string& yaml :
       {series({"u: {type: Se, effort: 1.5e4 - t}", law_of("r", "flow", "1e-2 * sqrt(e)"), tank}),
        series(
            {"u: {type: Se, effort: 1.5e4 - t}", law_of("r", "flow", "sqrt(e)"), law_of("b", "flow", "sqrt(e)"), tank}),
        parallel({"u: {type: Sf, flow: -1e-6}", law_of("r", "flow", "1e-4 * sqrt(e)"), tank})}) {
    const Finding failure = test::finding_with(
        Code::solver_failure, test::errors_of([&] { test::final_value(test::compiled(yaml), "c.e", {.stop = 400}); }));
    EXPECT_THAT(failure.message, testing::HasSubstr("takes a root of a negative number")) << yaml;
  }
}

TEST(Roots, HaveNoRatesBelowZero) {
  Dynamics dynamics(test::compiled(series({test::unit_effort, law_of("r", "flow", "sqrt(e)"), test::unit_capacitor})));
  Dynamics::Vector rates(1);
  dynamics.rhs(0, Dynamics::Vector::Constant(1, 0.75), rates);
  EXPECT_DOUBLE_EQ(rates[0], 0.5);
  EXPECT_THROW(dynamics.rhs(0, Dynamics::Vector::Constant(1, 1.25), rates), Error);
}

TEST(Roots, LetTanksStayAtRestCheaply) {
  const Report report = test::checked(R"yaml(
elements:
  mains: {type: Se, effort: 2e5}
  j: 1
  a: {type: R, effort: 1e8 * f * abs(f)}
  n: 0
  t1: {type: C, capacitance: 1.2e-5, initial: {e: 3e4}}
  k: 1
  b: {type: R, effort: 3e8 * f * abs(f)}
  t2: {type: C, capacitance: 8.8e-5, initial: {e: 2e5}}
bonds:
  - mains -> j -> a, n
  - n -> t1, k
  - k -> b, t2
)yaml",
                                      14000);
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_LT(report.solver.steps, 1000U);
}

TEST(Roots, LetAConicalTankEmptyAndFillAgain) {
  const std::string yaml =
      test::parallel({"s: {type: Sf, flow: 0.3 * step(t - 10)}", "outlet: {type: R, flow: 0.5 * sqrt(e)}",
                      "tank: {type: C, effort: q^(1/3), initial: {q: 1}}"});
  const auto volume_at = [&](double time) { return test::final_value(test::compiled(yaml), "tank.q", {.stop = time}); };
  EXPECT_NEAR(volume_at(1.2), std::pow(0.5, 1.2), 1e-7);
  EXPECT_NEAR(volume_at(9), 0, 1e-9);
  EXPECT_NEAR(volume_at(40), std::pow(0.6, 6), 1e-7);
  EXPECT_EQ(test::checked(yaml, 15).verdict, Verdict::pass);
}

TEST(Roots, LeaveATankThatAPipeHasEmptiedNoEnergy) {
  const Report report = test::checked(test::series({"pipe: {type: R, effort: 1e8 * f * abs(f)}",
                                                    "tank: {type: C, effort: 9810 * sqrt(q), initial: {q: 1}}"}),
                                      300);
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_NEAR(report.energy.dissipated, 9810 * 2.0 / 3, 1e-3);
}

TEST(Roots, DoNotHoldATankThatADemandDrawsFrom) {
  // With d = 1 - e, d' = 3 (t - 1) - sqrt(d), so d = (t - 1)².
  const System system = test::compiled(R"yaml(
elements:
  mains: {type: Se, effort: 1}
  j: 1
  pipe: {type: R, effort: f * abs(f)}
  n: 0
  tank: {type: C, capacitance: 1, initial: {e: 1}}
  tap: {type: Sf, flow: "-3 * max(t - 1, 0)"}
bonds:
  - mains -> j -> pipe, n
  - tap -> n -> tank
)yaml");
  EXPECT_NEAR(test::final_value(system, "tank.e", {.stop = 1.5, .method = Method::bdf}), 0.75, 1e-6);
}

TEST(Loop, OfRadiationIsSolvedWhereItsFlowsAreOnlyRounding) {
  // The shields `a` and `b` have no mass, and start within a few roundings of the room's temperature.
  const Report report = test::checked(R"yaml(
include: [std/thermal]
elements:
  n0: {type: 0, domain: thermal}
  a: {type: 0, domain: thermal}
  film: {type: convection, area: 0.24, coefficient: 2, exponent: 0.25}
  b: {type: 0, domain: thermal}
  r1: {type: radiation, area: 0.43}
  n3: {type: 0, domain: thermal}
  r2: {type: radiation, area: 0.43}
  n4: {type: 0, domain: thermal}
  between: {type: wall, conductance: 11.6}
  r3: {type: radiation, area: 0.045}
  r4: {type: radiation, area: 0.41}
  r5: {type: radiation, area: 1.1}
  room: {type: Se, effort: 293.15}
  c3: {type: C, capacitance: 33000, initial: {e: 293.15}}
  c4: {type: C, capacitance: 27000, initial: {e: 293.15}}
  heater: {type: Sf, flow: 1.4}
bonds:
  - n0 -> film -> a
  - n0 -> r1 -> b
  - a -> r2 -> n3
  - n3 -> between -> n4
  - n0 -> r3 -> a
  - a -> r4 -> b
  - b -> r5 -> n0
  - room -> n0
  - n3 -> c3
  - n4 -> c4
  - heater -> n4
)yaml",
                                      17000);
  EXPECT_EQ(report.verdict, Verdict::pass);
}

}  // namespace
}  // namespace bondsim::solvers

#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

using test::parallel;
using test::series;

std::string valve_with(const std::string& law) { return "d: {type: R, flow: \"" + law + "\"}"; }

double value_at_end(const std::string& yaml, const std::string& variable, double stop) {
  return test::final_value(test::compiled(yaml), variable, {.stop = stop});
}

std::vector<Finding> errors_in_run(const std::string& yaml, const std::string& variable) {
  return test::errors_of([&] { value_at_end(yaml, variable, 5); });
}

TEST(DeadBands, LeaveASteepLawAsItIs) {
  const auto current = [](const std::string& source, const std::string& law) {
    return value_at_end(series({"u: {type: Se, effort: " + source + "}", "r: {type: R, resistance: 100}",
                                "l: {type: I, inductance: 1e-3}", valve_with(law)}),
                        "l.f", 1e-3);
  };
  const double led = current("5", "1e-6 * (exp(max(e - 1.6, 0) / 0.05) - 1)");
  EXPECT_NEAR(100 * led + 1.6 + 0.05 * std::log1p(led / 1e-6), 5, 1e-6);
  const double varistor = current("500", "if(e > 250, 1e-3 * ((e / 250)^25 - 1), 0)");
  EXPECT_NEAR(100 * varistor + 250 * std::pow(1 + varistor / 1e-3, 0.04), 500, 1e-4);
}

TEST(DeadBands, HoldAPeak) {
  EXPECT_NEAR(value_at_end(series({"u: {type: Se, effort: 300 - 600 * (t >= 0.01)}", "r: {type: R, resistance: 100}",
                                   "l: {type: I, inductance: 1e-6}", valve_with("max(e - 0.7, 0) / 0.01"),
                                   "c: {type: C, capacitance: 1e-8}"}),
                           "c.e", 1),
              299.3, 1e-4);
}

TEST(DeadBands, HoldAPressureInARunAndInTheSteadyState) {
  const std::string yaml =
      series({"u: {type: Se, effort: 0}", "l: {type: I, inertance: 1e6}", valve_with("1e-5 * sqrt(max(e, 0))"),
              "c: {type: C, compliance: 1e-13, initial: {e: 2e7}}"});
  EXPECT_NEAR(value_at_end(yaml, "c.e", 3600), 2e7, 1e-3);
  EXPECT_NEAR(value_at_end("simulation: {from: steady}\n" + yaml, "c.e", 1), 2e7, 1e-3);
}

TEST(DeadBands, LetAFreewheelTurnWithNoTorque) {
  EXPECT_EQ(value_at_end(parallel({"u: {type: Sf, flow: 300}", "k: {type: C, stiffness: 1e4}",
                                   "d: {type: R, effort: \"1e6 * min(f, 0)\"}"}),
                         "k.e", 10),
            0);
}

TEST(DeadBands, InSeriesOpenAtTheSumOfTheirThresholds) {
  // From t = 3 on, f' = t - 3 - 2 f.
  const std::string yaml = series({"u: {type: Se, effort: t}", test::unit_mass, valve_with("max(e - 1, 0)"),
                                   "b: {type: R, flow: \"sign(e) * max(abs(e) - 2, 0)\"}"});
  EXPECT_NEAR(value_at_end(yaml, "m.f", 2.9), 0, 1e-12);
  EXPECT_NEAR(value_at_end(yaml, "m.f", 4), (1 + std::exp(-2.0)) / 4, 1e-6);
}

TEST(DeadBands, FollowTheirParameters) {
  const System system =
      test::compiled("parameters: {edge: 2, leak: 0}\n" +
                     series({test::unit_effort, test::unit_mass, valve_with("max(e - edge, 0) + leak * e")}));
  const auto flow = [&](const std::string& name, double value) {
    return test::final_value(system.with_parameters({{name, value}}), "m.f", {.stop = 40});
  };
  EXPECT_EQ(flow("edge", 3), 0);
  EXPECT_NEAR(flow("edge", 0.25), 0.75, 1e-6);
  EXPECT_NEAR(flow("leak", 0.5), 0.5, 1e-6);
}

TEST(DeadBands, LeaveASaturationAsItIs) {
  EXPECT_NEAR(value_at_end(parallel({"u: {type: Sf, flow: 1}", "k: {type: C, stiffness: 1e4}",
                                     "d: {type: R, effort: \"clamp(1e8 * f, -10, 10)\"}"}),
                           "k.e", 1),
              10, 1e-6);
}

TEST(DeadBands, RefuseAFlowThatTheyCannotPass) {
  const std::string coil = "l: {type: I, inductance: 1, initial: {f: -1}}";
  EXPECT_THAT(test::finding_with(Code::inconsistent_initial,
                                 errors_in_run(series({coil, valve_with("max(e - 0.7, 0)")}), "l.f"))
                  .message,
              testing::HasSubstr("'d' makes it 0"));
  EXPECT_FALSE(errors_in_run(series({coil, valve_with("clamp(e, -0.5, 0.5)")}), "l.f").empty());
  EXPECT_FALSE(errors_in_run(series({"u: {type: Sf, flow: 1 - t}", valve_with("max(e, 0)")}), "d.e").empty());
}

TEST(ContactWithNoMass, HasNoForceInItsGap) {
  const std::string yaml = parallel({"u: {type: Sf, flow: 1}", "s: {type: C, stiffness: 100}",
                                     "k: {type: contact, stiffness: 1e12, damping: 0.1, initial: {q: -0.01}}"});
  EXPECT_NEAR(value_at_end(yaml, "k.q", 0.005), -0.005, 1e-12);
  EXPECT_EQ(value_at_end(yaml, "s.e", 0.005), 0);
  EXPECT_NEAR(value_at_end(yaml, "s.e", 0.02), 1, 1e-6);
}

TEST(ContactWithNoMass, SaysThatNothingHoldsItWhenItIsPulled) {
  const std::string yaml =
      series({"u: {type: Se, effort: 10 * sin(t)}", "k: {type: contact, stiffness: 1e6, damping: 0.1}"});
  EXPECT_THAT(test::finding_with(Code::causal_conflict, errors_in_run(yaml, "k.q")).message,
              testing::HasSubstr("at t = 3.14159 s, nothing holds the contact 'k'"));
}

}  // namespace
}  // namespace bondsim::solvers

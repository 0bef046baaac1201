// Sources that come on late in a run, where the rounding of time is large beside their own time scale.

#include <cmath>

#include "tests/support/models.hpp"

namespace bondsim {
namespace {

/// A source behind a unit resistor, and a capacitor of this time constant.
std::string lag_behind(const std::string& source, const std::string& time_constant) {
  return test::series({"u: {type: Se, effort: '" + source + "'}", test::unit_resistor,
                       "c: {type: C, capacitance: " + time_constant + "}"});
}

double voltage_at(const std::string& yaml, double stop) {
  return test::final_value(test::compiled(yaml), "c.e", {.stop = stop});
}

TEST(LateSource, IsFollowedFromRest) {
  EXPECT_NEAR(voltage_at(lag_behind("clamp((t - 100) / 1e-6, 0, 1)", "1e-6"), 100 + 1e-6), std::exp(-1), 1e-6);
  EXPECT_NEAR(voltage_at(lag_behind("1 - exp(-max(t - 100, 0) / 1e-6)", "1e-6"), 100 + 2e-6), 1 - 3 * std::exp(-2),
              1e-6);
  EXPECT_NEAR(voltage_at(lag_behind("(max(t - 1, 0) / 1e-8)^2", "1e-8"), 1 + 1e-8), 1 - 2 * std::exp(-1), 1e-6);
}

TEST(LateSource, LimitsNoStepWhileItsSineIsSwitchedOff) {
  for (const char* source : {"step(t - 7) * sin((t - 7) / 1e-7)", "if(t < 7, 0, sin((t - 7) / 1e-7))",
                             "if(t >= 7, sin((t - 7) / 1e-7), 0)"}) {
    const std::string yaml = lag_behind(source, "1e-7");
    EXPECT_NEAR(voltage_at(yaml, 7 + 3e-7), (std::sin(3) - std::cos(3) + std::exp(-3)) / 2, 1e-6) << source;
    EXPECT_LT(test::checked(yaml, 7 + 3e-7).solver.steps, 2000U) << source;
  }
}

TEST(LateSource, StillLimitsTheStepsWhereItsSineIsAlsoReadWithoutASwitch) {
  const std::string yaml = lag_behind("step(t - 2) * sin(1000 * t) + 1e-30 * sin(1000 * t) + 1", "1");
  EXPECT_GT(test::checked(yaml, 1).solver.steps, 200U);
}

TEST(LateSource, TurnsOnADiodeBehindACoilAfterLongSteps) {
  const std::string yaml = R"(
elements:
  u: {type: Se, effort: 5 * erf((t - 1) / 1e-9)}
  j: 1
  n: 0
  r: {type: R, resistance: 10}
  l: {type: I, inductance: 1e-6}
  d: {type: R, flow: 1e-14 * (exp(e / 0.026) - 1)}
  c: {type: C, capacitance: 1e-9}
  load: {type: R, resistance: 1000}
bonds:
  - u -> j -> r, l, d, n
  - n -> c, load
)";
  // SciPy's Radau and LSODA, from the middle of the edge.
  EXPECT_NEAR(voltage_at(yaml, 1 + 1e-8), 0.1805494, 2e-6);
}

TEST(LateSource, MayBeTheRateOfASignalThatSetsOffAtAKink) {
  // q = sin t rises through a triangle of unit height, over which dt = dq / cos t.
  for (const double centre : {0.21, 0.37, 0.5, 0.63, 0.78}) {
    const std::string yaml = test::series({test::moving_mass, test::unit_capacitor}) +
                             "signals: {n: {rate: 'max(0, 1 - abs(c.q - " + std::to_string(centre) + ") / 0.007)'}}\n";
    const auto twice_integrated = [](double q) { return q * std::asin(q) + std::sqrt(1 - q * q); };
    const double exact =
        (twice_integrated(centre + 0.007) - 2 * twice_integrated(centre) + twice_integrated(centre - 0.007)) / 0.007;
    EXPECT_NEAR(test::final_value(test::compiled(yaml), "n", {.stop = 1.5}), exact, 1e-5 * exact) << centre;
  }
}

TEST(LateSource, DoesNotExplainAPoleBesideIt) {
  for (const char* source : {"1 / (1 - t)^2", "1 / (1.1 - t) + step(t - 1.0999999)",
                             "tan(t) + tanh(1e6 * (t - 1.570796))", "(1.3 - t)^-1 + tanh(1e6 * (t - 1.3000001))"}) {
    EXPECT_THAT(test::codes_of(test::errors_of([&] { voltage_at(lag_behind(source, "1"), 2); })),
                testing::ElementsAre("error solver-failure"))
        << source;
  }
}

}  // namespace
}  // namespace bondsim

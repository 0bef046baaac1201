#include "solvers/src/policies/initial_scales.hpp"
#include "solvers/src/policies/rate_noise.hpp"
#include "solvers/src/policies/step_limits.hpp"
#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

using test::series;

constexpr double scales_rtol = 1e-6;

/// A model at its start, with error scales for a run of 1 s.
struct Scaled {
  explicit Scaled(const std::string& yaml, std::optional<double> atol = {})
      : system(test::compiled(yaml)),
        context(*system.data(), system.data()->start()),
        scales(context, scales_rtol, atol, 1) {}

  /// Takes an accepted point, and gives the errors allowed there.
  std::vector<double> visit(double time, const std::vector<double>& x) {
    context.set_time(time);
    context.set_coordinates(x);
    std::vector<double> allowed(x.size());
    scales.weights(x, allowed);
    scales.refresh(time);
    scales.weights(x, allowed);
    for (double& each : allowed) each = 1 / each;
    return allowed;
  }
  double allowed_at(double time, double x) { return visit(time, {x})[0]; }
  /// The same after two reviews, the second of which has only seen that point.
  double allowed_after_rest(double time, double x) {
    for (const double when : {time / 2, time}) {
      allowed_at(when, x);
      scales.review(context.state());
    }
    return allowed_at(time, x);
  }

  System system;
  core::Context context;
  ErrorScales scales;
};

std::string discharging_from(const std::string& charge) {
  return series({test::unit_resistor, "c: {type: C, capacitance: 1, initial: {q: " + charge + "}}"});
}

auto about(double value) { return testing::DoubleNear(value, 0.01 * value); }

TEST(ErrorScales, AllowAShareOfThePeakWhereAStatePassesThroughZero) {
  for (const double size : {1e-12, 1.0, 1e9}) {
    Scaled run(discharging_from("0"));
    EXPECT_THAT(run.allowed_at(0.1, size), about(1.01 * scales_rtol * size));
    EXPECT_THAT(run.allowed_at(0.2, 0), about(0.01 * scales_rtol * size));
  }
}

TEST(ErrorScales, FollowTheRangeOfAStateBesideAnOffset) {
  Scaled run(discharging_from("300"));
  // A range that is recent counts twice.
  EXPECT_THAT(run.allowed_at(0.1, 301), about(20 * scales_rtol));
  EXPECT_THAT(run.allowed_at(0.2, 400), about(404 * scales_rtol));
  // The offset's share and the floor are all that a state which stands still is allowed.
  EXPECT_THAT(Scaled(discharging_from("300")).allowed_at(0.1, 300), about(2e-5 * scales_rtol * 300));
}

TEST(ErrorScales, LetAPeakFadeButNotVanish) {
  EXPECT_THAT(Scaled(discharging_from("1")).allowed_after_rest(1, 0.01), about(scales_rtol * (0.01 + 0.01)));
  EXPECT_THAT(Scaled(discharging_from("1")).allowed_after_rest(1, 1e-5), about(scales_rtol * (1e-5 + 1e-4)));
  // A millionth of the peak, beside its rounding.
  EXPECT_THAT(Scaled(discharging_from("1")).allowed_after_rest(1, 0), about(scales_rtol * 1e-8 + 1e-15));
}

TEST(ErrorScales, DoNotFadeOverAShortTime) {
  for (const auto& [later, peak] : {std::pair{1.02, 1.0}, {1.04, 0.01}}) {
    Scaled run(discharging_from("1"));
    run.allowed_at(1, 1e-5);
    run.scales.review(run.context.state());
    run.allowed_at(later, 1e-5);
    run.scales.review(run.context.state());
    EXPECT_THAT(run.allowed_at(later, 1e-5), about(scales_rtol * (1e-5 + peak / 100))) << later;
  }
}

TEST(ErrorScales, GiveAStateAtRestAFloorFromItsNeighboursEnergy) {
  // The coil would hold the capacitor's energy at p = 10.
  Scaled run(series({"c: {type: C, capacitance: 1, initial: {q: 1}}", "l: {type: I, inductance: 100}"}));
  EXPECT_THAT(run.visit(0.1, {1, 0})[1], about(1e-5 * scales_rtol * 10));
}

TEST(ErrorScales, LoosenByFourDecadesAtMostAndComeBack) {
  Scaled run(discharging_from("300"));
  const double first = run.allowed_at(0.1, 300);
  EXPECT_FALSE(run.scales.tighten(0.1));
  for (int decade = 0; decade < 4; ++decade) EXPECT_TRUE(run.scales.loosen(0.1));
  EXPECT_FALSE(run.scales.loosen(0.1));
  EXPECT_THAT(run.allowed_at(0.1, 300), about(1e4 * first));
  while (run.scales.tighten(0.1)) {
  }
  EXPECT_THAT(run.allowed_at(0.1, 300), about(first));
}

TEST(ErrorScales, RiseToNoiseAndForgetItFasterOnceItHasGone) {
  for (const auto& [next, kept] : {std::pair{2e-4, 1.0 / 2}, {0.5e-4, 1.0 / 30}}) {
    Scaled run(discharging_from("1"));
    EXPECT_FALSE(run.scales.is_set_by_noise(std::array{1.0}));
    run.scales.accept_noise(std::array{1.0}, 0.1);
    EXPECT_TRUE(run.scales.is_set_by_noise(std::array{1.0}));
    run.scales.accept_noise(std::array{next}, 0.1);
    EXPECT_THAT(run.allowed_at(0.1, 1), about(kept));
  }
}

TEST(ErrorScales, KeepToTheUsersAbsoluteTolerance) {
  Scaled run(discharging_from("1"), 1e-9);
  run.scales.accept_noise(std::array{1.0}, 0.1);
  EXPECT_FALSE(run.scales.loosen(0.1));
  EXPECT_THAT(run.allowed_at(0.1, 0), about(1e-9));
  EXPECT_THAT(run.allowed_at(0.1, 2), about(2 * scales_rtol));
}

TEST(ErrorScales, ArePredictedFromTheSourcesAndTheTimeConstant) {
  // It charges to 5e-6 C in 1 ms.
  Scaled run(series({"u: {type: Se, effort: 5}", "r: {type: R, resistance: 1e3}", "c: {type: C, capacitance: 1e-6}"}));
  run.allowed_at(0.1, 0);
  EXPECT_TRUE(run.scales.lacks_scale());
  EXPECT_THAT(predict_scales(run.context, run.scales, 1), about(1e-3));
  EXPECT_FALSE(run.scales.lacks_scale());
  EXPECT_THAT(run.allowed_at(0.1, 0), about(1e-5 * scales_rtol * 5e-6));
}

TEST(TimeScales, GiveTheSpectralRadiusOfAnOscillator) {
  Scaled run(series({"c: {type: C, capacitance: 1e-6, initial: {q: 1}}", "l: {type: I, inductance: 0.01}"}));
  EXPECT_THAT(spectral_radius(run.context, std::array{1e-6, 1e-9}), about(1e4));
}

TEST(TimeScales, AverageOutAnOscillationWhoseCoordinatesAreBadlyScaled) {
  // Its eigenvalues, −0.3 ± 0.954 i, have the magnitude 1.
  Scaled run(
      series({"c: {type: C, capacitance: 1, initial: {q: 1}}", test::unit_mass, "r: {type: R, resistance: 0.6}"}));
  EXPECT_NEAR(spectral_radius(run.context, std::array{1e-6, 1e-9}, careful_rounds), 1, 0.1);
}

double longest_for(const std::string& source, const std::string& resistor, bool has_stages = false) {
  Scaled run(series({"u: {type: Se, effort: " + source + "}", "r: {type: R, " + resistor + "}", test::unit_capacitor}));
  return longest_step(run.context, 0, 0, 1, has_stages);
}

TEST(LongestStep, ResolvesTheRunAndItsWaves) {
  EXPECT_DOUBLE_EQ(longest_for("1", "resistance: 2"), 0.05);
  EXPECT_DOUBLE_EQ(longest_for("sin(100 * t)", "resistance: 2"), 0.01);
  EXPECT_DOUBLE_EQ(longest_for("sin(100 * t)", "flow: e^3"), 0.0025);
  EXPECT_DOUBLE_EQ(longest_for("sin(100 * t)", "flow: e^3", true), 0.01);
}

TEST(RateNoise, OfTimeIsWhatTwentyRoundingsDoInAStep) {
  Scaled run(series({"u: {type: Se, effort: 3 * (t - 1)}", test::unit_mass}));
  run.context.set_time(1);
  EXPECT_THAT(time_noise(run.context, 1e-9), testing::ElementsAre(about(20 * core::epsilon * 3e-9)));
  EXPECT_THAT(time_noise(run.context, 0), testing::ElementsAre(about(20 * core::epsilon * 3 * 1600 * core::epsilon)));
  Scaled constant(series({test::unit_effort, test::unit_mass}));
  constant.context.set_time(1);
  EXPECT_THAT(time_noise(constant.context, 1e-9), testing::IsEmpty());
}

TEST(RateNoise, ShowsCancellationInALaw) {
  const auto noise_of = [](const std::string& law) {
    Scaled run(series({"r: {type: R, flow: " + law + "}", "c: {type: C, capacitance: 1, initial: {q: 1e-9}}"}));
    return step_noise(run.context, 1, [](std::span<double>) {})[0];
  };
  EXPECT_GT(noise_of("(1 + e)^1.4 - 1"), 1e-15);
  EXPECT_LT(noise_of("(1 + e)^1.4 - 1"), 1e-13);
  EXPECT_LT(noise_of("1.4 * e"), 1e-22);
}

}  // namespace
}  // namespace bondsim::solvers

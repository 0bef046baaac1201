#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "solvers/src/stepping/feature_locator.hpp"
#include "tests/support/models.hpp"

namespace bondsim::solvers {
namespace {

using core::Shape;

/// Divides steps along features of one law, whose arguments are given as functions of the clock.
struct FeatureWalk {
  std::vector<Shape> shapes;
  std::function<std::vector<double>(double)> arguments;
  /// How far the rates are off at a clock, in tolerances for a whole step.
  std::function<double(double)> defect = [](double) { return 0.0; };
  double noise = 0;
  int samples = 0;
  FeatureLocator locator{};

  FeatureLocator::Division step(double from, double to) {
    std::vector<core::StateFeature> features;
    for (const Shape shape : shapes) features.push_back({shape, {}, {}});
    return locator.divide(from, to,
                          {.features = features,
                           .at =
                               [&](double clock, std::vector<double>& values) {
                                 ++samples;
                                 values = arguments(clock);
                               },
                           .uncertainty = [&] { return std::vector(shapes.size(), noise); },
                           .defect = [&](double clock, double width) { return defect(clock) * width; }});
  }
};

TEST(FeatureLocator, TakesOneSampleAStepFarFromAnyFeature) {
  FeatureWalk walk{{Shape::kink, Shape::edge, Shape::crest, Shape::pole}, [](double t) {
                     return std::vector{100 - t, t - 100, -100 - t * t, 50 + t};
                   }};
  walk.step(0, 1);
  walk.samples = 0;
  for (int i = 1; i <= 10; ++i) EXPECT_THAT(walk.step(i, i + 1).ends, testing::ElementsAre(i + 1));
  EXPECT_EQ(walk.samples, 10);
}

TEST(FeatureLocator, LeavesOneKinkToErrorControlButLooksBetweenTwo) {
  const auto ends_with = [](double second) {
    FeatureWalk walk{{Shape::kink, Shape::kink}, [=](double t) { return std::vector{t - 0.5, 3 * (second - t)}; }};
    return walk.step(0, 1).ends;
  };
  EXPECT_THAT(ends_with(0.5), testing::ElementsAre(1));
  EXPECT_THAT(ends_with(0.5 + 1e-8), testing::Contains(testing::AllOf(testing::Gt(0.5), testing::Lt(0.5 + 1e-8))));
}

TEST(FeatureLocator, FindsAKinkThatIsCrossedAndCrossedBackUnlessThatIsNoise) {
  const auto missed_with = [](double noise) {
    FeatureWalk walk{{Shape::kink},
                     [](double t) { return std::vector{1e-6 - (t - 0.7) * (t - 0.7)}; },
                     [](double t) { return std::abs(t - 0.7) < 1e-3 ? 1e9 : 0; },
                     noise};
    return walk.step(0, 1).missed;
  };
  EXPECT_NEAR(missed_with(0.1).value(), 0.7, 1e-3);
  EXPECT_FALSE(missed_with(10));
}

TEST(FeatureLocator, KeepsAStepWhoseDefectIsWithinTheTolerance) {
  const auto divided_with = [](double defect) {
    FeatureWalk walk{
        {Shape::edge}, [](double t) { return std::vector{10 * (t - 0.5)}; }, [=](double) { return defect; }};
    return walk.step(0, 1);
  };
  EXPECT_FALSE(divided_with(20).missed);
  EXPECT_EQ(divided_with(20).ends.back(), 1);
  EXPECT_TRUE(divided_with(40).missed);
}

TEST(FeatureLocator, TellsACrestFromARise) {
  FeatureWalk rise{{Shape::crest}, [](double t) { return std::vector{100 * t - 80}; }};
  EXPECT_EQ(rise.step(0, 1).ends.size(), 1U);
  const auto pieces_with = [](double top) {
    FeatureWalk walk{{Shape::crest}, [=](double t) { return std::vector{top - 8 * (t - 0.5) * (t - 0.5)}; }};
    return walk.step(0, 1).ends.size();
  };
  EXPECT_GT(pieces_with(-30), 1U);
  EXPECT_EQ(pieces_with(-50), 1U);
}

TEST(FeatureLocator, FindsACrestBehindAnInflection) {
  // A pulse at x = 3.47 on the path x = t², whose first three samples lie on a line.
  FeatureWalk walk{{Shape::crest},
                   [](double t) { return std::vector{-1e6 * std::pow(t * t - 3.47, 2)}; },
                   [](double t) { return std::abs(t * t - 3.47) < 3e-3 ? 1e9 : 0; }};
  EXPECT_NEAR(walk.step(0.3, 1.9).missed.value(), std::sqrt(3.47), 1e-3);
}

TEST(FeatureLocator, CutsAStepWithTooManyFeaturesButNotOneOfNoise) {
  FeatureWalk turning{{Shape::phase}, [](double t) { return std::vector{1e4 * t}; }};
  EXPECT_LT(turning.step(0, 1).missed.value(), 0.2);
  EXPECT_NEAR(turning.locator.fastest_phase(), 1e4, 1e-6);
  FeatureWalk noisy{{Shape::kink}, [](double t) { return std::vector{std::sin(1e15 * t)}; }};
  EXPECT_FALSE(noisy.step(0, 1).missed);
  EXPECT_LT(noisy.samples, 3000);
}

struct Pulse {
  std::string law;  ///< In z.
  double area;

  friend void PrintTo(const Pulse& pulse, std::ostream* stream) { *stream << pulse.law; }
};

/// A mass with 50 J meets a force that takes 32 J, over 1e-4 of the way that it has come.
std::string crossing(const Pulse& pulse) {
  return "tables: {tent: {x: [-1, 0, 1], y: [0, 1, 0]}, rising: {x: [-9, -1, 0, 1, 9], y: [-18, -2, 1, 2, 18]}}\n"
         "functions: {pulse(z): '" +
         pulse.law + "'}\n" +
         test::series(
             {"m: {type: I, mass: 1, initial: {f: 10}}",
              "hill: {type: C, effort: '" + std::to_string(3200 / pulse.area) + " * pulse((q - 100) / 0.01)'}"});
}

using NarrowFeature = testing::TestWithParam<Pulse>;

TEST_P(NarrowFeature, TakesItsAreaFromTheKineticEnergy) {
  const System system = test::compiled(crossing(GetParam()));
  for (const Method method : {Method::automatic, Method::bdf, Method::ida, Method::radau}) {
    for (const double stop : {13.0, 1000.0})
      EXPECT_NEAR(test::final_value(system, "m.f", {.stop = stop, .method = method}), 6, 1e-4) << stop;
  }
  const Report report = test::checked(crossing(GetParam()), 100);
  EXPECT_EQ(report.verdict, Verdict::pass) << test::described(report.findings);
}

INSTANTIATE_TEST_SUITE_P(Shapes, NarrowFeature,
                         testing::Values(Pulse{"max(0, 1 - abs(z))", 1}, Pulse{"max(0, 1 - z^2)", 4.0 / 3},
                                         Pulse{"clamp(z + 1, 0, 1) - clamp(z, 0, 1)", 1},
                                         Pulse{"exp(-z^2)", std::sqrt(std::numbers::pi)}, Pulse{"exp(-abs(z))", 2},
                                         Pulse{"1 / cosh(z)^2", 2}, Pulse{"1 - tanh(z)^2", 2},
                                         Pulse{"tanh(z + 1) - tanh(z - 1)", 4},
                                         Pulse{"(1 + z^2)^(-3)", 3 * std::numbers::pi / 8}, Pulse{"tent(z)", 1},
                                         Pulse{"rising(z) - 2 * clamp(z, -9, 9)", 1}));

TEST(NarrowFeatures, IncludeTheLobeOfAHighPowerOfASine) {
  // The integral of sin(x)^n over a lobe is √π Γ((n + 1) / 2) / Γ(n / 2 + 1), and the drag takes that from the speed.
  const System system = test::compiled(
      "parameters: {n: 20000}\nsignals: {angle: {rate: m.f}}\n" +
      test::series({"m: {type: I, inertia: 1, initial: {f: 10}}", "cam: {type: R, effort: f * sin(angle)^n}"}));
  const double lobe = std::sqrt(std::numbers::pi) * std::exp(std::lgamma(10000.5) - std::lgamma(10001));
  EXPECT_NEAR(test::final_value(system, "m.f", {.stop = 0.95}), 10 - 3 * lobe, 1e-5);
}

TEST(NarrowFeatures, IncludeTheFlanksOfAPulseInTime) {
  // Friction can accelerate the mass by 3 m/s². From where the base needs more, the mass gains just that, so at the
  // peak it has the least of base(t) + 3 (5 − t).
  const std::vector<std::pair<std::string, double (*)(double)>> pulses{
      {"exp(-z^2)", [](double z) { return std::exp(-z * z); }},
      {"1 / cosh(z)^2", [](double z) { return std::pow(std::cosh(z), -2); }},
      {"1 - tanh(z)^2", [](double z) { return std::pow(std::cosh(z), -2); }}};
  for (const auto& [pulse, shape] : pulses) {
    double least = 1;
    for (double t = 4.8; t < 5; t += 1e-5) least = std::min(least, 0.1 * t + 0.5 * shape((t - 5) * 40) + 3 * (5 - t));
    const System system = test::compiled("functions: {pulse(z): " + pulse + R"(}
elements:
  base: {type: Sf, flow: 0.1 * t + 0.5 * pulse((t - 5) * 40)}
  slip: 0
  rub: {type: friction, force: 3}
  m: {type: I, mass: 1}
bonds: [base -> slip -> rub, slip -> m])");
    EXPECT_NEAR(test::final_value(system, "m.f", {.stop = 5}), least, 1e-6) << pulse;
  }
}

TEST(NarrowFeatures, AreFoundInsideAComparison) {
  // The force is 1900 N within the band, so the allowed error of 1e-6 m in the place is 3e-4 m/s in the speed.
  const System system = test::compiled(crossing({"exp(-z^2) > 0.5", 2 * std::sqrt(std::numbers::ln2)}));
  EXPECT_NEAR(test::final_value(system, "m.f", {.stop = 1000}), 6, 1e-3);
}

TEST(NarrowFeatures, ABallThatGrazesACeilingComesBackAsTheClosedFormSays) {
  // Unhindered, it would rise 5 m. It meets a spring of 1e6 N/m at 4.9995 m and 0.1 m/s, and swings about the point
  // where spring and weight cancel.
  const System system =
      test::compiled(test::series({"g: {type: Se, effort: -10}", "m: {type: I, mass: 1, initial: {f: 10}}",
                                   "ceiling: {type: C, effort: '1e6 * max(0, q - 4.9995)'}"}));
  const double leaves = 0.99 + 2 * std::atan(0.1 * 1000 / 10) / 1000;
  EXPECT_NEAR(test::final_value(system, "m.f", {.stop = 20}), -0.1 - 10 * (20 - leaves), 1e-4);
}

TEST(NarrowFeatures, TheDiscreteGradientFeelsAHillInsideItsStep) {
  const System system = test::compiled(crossing({"exp(-z^2)", std::sqrt(std::numbers::pi)}));
  EXPECT_NEAR(test::final_value(system, "m.f", {.stop = 20, .method = Method::discrete_gradient, .step = 0.7}), 6,
              1e-6);
}

}  // namespace
}  // namespace bondsim::solvers

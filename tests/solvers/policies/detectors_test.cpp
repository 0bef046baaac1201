// Each threshold is tested from both sides.
#include <gmock/gmock.h>

#include "solvers/src/policies/rate_noise.hpp"
#include "solvers/src/policies/singularity_detector.hpp"
#include "solvers/src/policies/stall_detector.hpp"
#include "solvers/src/policies/step_limits.hpp"
#include "solvers/src/policies/stiffness_detection.hpp"
#include "solvers/src/policies/zeno_detector.hpp"

namespace bondsim::solvers {
namespace {

StepWindow window_of(double step, std::size_t rejections = 0, std::size_t unconverged = 0, int order = 2) {
  StepWindow window;
  window.add({step, order, rejections, unconverged});
  while (window.steps < StepWindow::length) window.add({step / 2, 1});
  return window;
}

/// For steps of 1 s.
Motion motion_of(double radius, double speed, bool has_jumped = false, double time_left = 1e6) {
  return {time_left, speed, has_jumped, [=](bool /*is_careful*/) { return radius; }};
}

TEST(StiffnessDetection, FindsStepsAtTheStabilityLimitOfTheirOrder) {
  EXPECT_TRUE(is_stiff(window_of(1), motion_of(0.15, 0)));
  EXPECT_FALSE(is_stiff(window_of(1), motion_of(0.14, 0)));
  EXPECT_TRUE(is_stiff(window_of(1, 0, 0, 10), motion_of(0.02, 0)));
  EXPECT_FALSE(is_stiff(window_of(1, 0, 0, 10), motion_of(0.018, 0)));
}

TEST(StiffnessDetection, LeavesAnOscillationThatMustBeFollowedToAdams) {
  EXPECT_TRUE(is_stiff(window_of(1), motion_of(0.5, 0.024)));
  EXPECT_FALSE(is_stiff(window_of(1), motion_of(0.5, 0.026)));
  EXPECT_FALSE(is_stiff(window_of(1), motion_of(0.5, 0, true)));
  EXPECT_TRUE(is_stiff(window_of(1), motion_of(0.71, 1)));
  EXPECT_FALSE(is_stiff(window_of(1), motion_of(0.69, 1)));
}

TEST(StiffnessDetection, WeighsRejections) {
  EXPECT_TRUE(is_stiff(window_of(1, 8, 8), motion_of(0, 1)));
  EXPECT_FALSE(is_stiff(window_of(1, 8, 7), motion_of(0, 1)));
  EXPECT_TRUE(is_stiff(window_of(1, 25), motion_of(0, 1)));
  EXPECT_FALSE(is_stiff(window_of(1, 24), motion_of(0, 1)));
}

TEST(StiffnessDetection, SparesTheEigenvalueWhereStepsFollowASmoothMotion) {
  EXPECT_FALSE(is_stiff(window_of(1, 4, 0, 5), motion_of(1e9, 0.021)));
  EXPECT_TRUE(is_stiff(window_of(1, 4, 0, 5), motion_of(1e9, 0.019)));
  EXPECT_TRUE(is_stiff(window_of(1, 4, 0, 4), motion_of(1e9, 0.021)));
  EXPECT_TRUE(is_stiff(window_of(1, 5, 0, 5), motion_of(1e9, 0.021)));
}

TEST(StiffnessDetection, OfRungeKuttaNeedsAFastModeThatLimitsTheSteps) {
  EXPECT_TRUE(is_stiff_for_runge_kutta(window_of(1), motion_of(1.1, 0)));
  EXPECT_FALSE(is_stiff_for_runge_kutta(window_of(1), motion_of(0.9, 0)));
  EXPECT_TRUE(is_stiff_for_runge_kutta(window_of(1), motion_of(5, 0.09)));
  EXPECT_FALSE(is_stiff_for_runge_kutta(window_of(1), motion_of(5, 0.11)));
  EXPECT_TRUE(is_stiff_for_runge_kutta(window_of(1), motion_of(1e9, 0.12)));
  EXPECT_FALSE(is_stiff_for_runge_kutta(window_of(1), motion_of(1e9, 0.13)));
}

TEST(StiffnessDetection, OfRungeKuttaWeighsTheWayToGo) {
  EXPECT_TRUE(is_stiff_for_runge_kutta(window_of(1), motion_of(5, 0, false, 410)));
  EXPECT_FALSE(is_stiff_for_runge_kutta(window_of(1), motion_of(5, 0, false, 390)));
  EXPECT_TRUE(is_stiff_for_runge_kutta(window_of(1), motion_of(5, 0, true, 1.1e6)));
  EXPECT_FALSE(is_stiff_for_runge_kutta(window_of(1), motion_of(5, 0, true, 0.9e6)));
  EXPECT_TRUE(is_rough(window_of(1, 25), motion_of(0, 1, false, 1.1e5)));
  EXPECT_FALSE(is_rough(window_of(1, 24), motion_of(0, 1, false, 1.1e5)));
  EXPECT_FALSE(is_rough(window_of(1, 25), motion_of(0, 1, false, 0.9e5)));
}

TEST(StiffnessDetection, OfRungeKuttaFindsStepsThatFollowNoise) {
  const auto with_rough = [](std::size_t steps) {
    StepWindow window = window_of(1);
    window.rough_steps = steps;
    return window;
  };
  EXPECT_TRUE(is_rough(with_rough(25), motion_of(0, 1, false, 1.1e4)));
  EXPECT_FALSE(is_rough(with_rough(24), motion_of(0, 1, false, 1.1e4)));
  EXPECT_FALSE(is_rough(with_rough(25), motion_of(0, 1, false, 0.9e4)));
  EXPECT_FALSE(is_rough(with_rough(25), motion_of(0, 1, true, 1.1e4)));
}

TEST(StiffnessDetection, ConfirmsARoughEstimate) {
  EXPECT_FALSE(is_stiff(window_of(1), {1e6, 0, false, [](bool is_careful) { return is_careful ? 0.1 : 1; }}));
}

TEST(StiffnessDetection, DoesNotSwitchJustBeforeTheEnd) {
  EXPECT_TRUE(is_stiff(window_of(1), motion_of(1, 0, false, 101)));
  EXPECT_FALSE(is_stiff(window_of(1), motion_of(1, 0, false, 99)));
}

using Advice = StallDetector::Advice;

/// The windows after which the detector advises loosening, 1 s and `steps` steps after a restart; 0 for never.
int windows_to_stall(const StepWindow& window, bool is_noise, std::size_t steps = 1000) {
  StallDetector detector;
  for (int count = 1; count < 100; ++count) {
    if (detector.review(window, 1, steps, [=] { return is_noise; }) == Advice::loosen) return count;
  }
  return 0;
}

TEST(StallDetector, WaitsOutASharpEdgeButNotNoise) {
  EXPECT_EQ(windows_to_stall(window_of(9e-6), true), 10);
  EXPECT_EQ(windows_to_stall(window_of(1.1e-5), true), 0);
  EXPECT_EQ(windows_to_stall(window_of(9e-6, 15), false, 100'000), 10);
  EXPECT_EQ(windows_to_stall(window_of(9e-6, 14), false, 100'000), 0);
}

TEST(StallDetector, TakesSlowStepsForAStallOnlyWithRejections) {
  EXPECT_EQ(windows_to_stall(window_of(9e-7, 3), false, 10'000), 10);
  EXPECT_EQ(windows_to_stall(window_of(9e-7, 2), false, 10'000), 0);
  EXPECT_EQ(windows_to_stall(window_of(1.1e-6, 3), false, 10'000), 0);
}

TEST(StallDetector, ActsAtOnceWhereNewtonKeepsFailing) {
  EXPECT_EQ(windows_to_stall(window_of(0.01, 8, 8), false), 1);
  EXPECT_EQ(windows_to_stall(window_of(0.01, 8, 7), false), 0);
  EXPECT_EQ(windows_to_stall(window_of(0.01, 8, 8), false, StepWindow::length - 1), 0);
}

TEST(StallDetector, TightensEverMoreSlowly) {
  StallDetector detector;
  std::vector<int> tightened;
  for (int count = 1; count <= 15; ++count) {
    if (detector.review(window_of(0.01), 1, 1000, [] { return false; }) != Advice::tighten) continue;
    tightened.push_back(count);
    detector.on_tightened();
  }
  EXPECT_THAT(tightened, testing::ElementsAre(1, 3, 7, 15));
}

/// The steps after which a run is given up, if each covers this share of what is left; 0 for never.
std::size_t steps_to_despair(double share, std::size_t rejections) {
  ProgressMonitor monitor(0);
  const StepWindow window = window_of(share, rejections);
  for (std::size_t steps = StepWindow::length; steps < 5'000'000; steps += StepWindow::length) {
    if (monitor.is_hopeless(window, share * static_cast<double>(steps), 1)) return steps;
  }
  return 0;
}

TEST(ProgressMonitor, GivesUpOnlyOnARunThatWouldNeverEnd) {
  EXPECT_EQ(steps_to_despair(4e-11, 9), 2'000'000U);
  EXPECT_EQ(steps_to_despair(6e-11, 9), 0U);
  EXPECT_EQ(steps_to_despair(3e-8, 10), 25'000U);
  EXPECT_EQ(steps_to_despair(5e-8, 10), 0U);
}

/// Steps of this length at t = 1, over which the speed goes from the first to the last by equal factors.
bool finds_pole(double step, double first, ErrorScales::Speed last, int steps = 50) {
  SingularityDetector detector;
  bool is_found = false;
  for (int k = 0; k <= steps; ++k) {
    const double speed = first * std::pow(last.value / first, static_cast<double>(k) / steps);
    is_found = detector.is_singular(step, 1, 1, [&] { return ErrorScales::Speed{speed, last.is_established}; });
  }
  return is_found;
}

TEST(SingularityDetector, NeedsASpeedThatGrowsStepAfterStep) {
  EXPECT_TRUE(finds_pole(1e-9, 1, {1e12}, 7));
  EXPECT_FALSE(finds_pole(1e-9, 1, {1e12}, 6));
}

TEST(SingularityDetector, NeedsTinySteps) {
  EXPECT_TRUE(finds_pole(9e-8, 1, {1e12}));
  EXPECT_FALSE(finds_pole(1.1e-7, 1, {1e12}));
}

TEST(SingularityDetector, NeedsASpeedThatGrowsPastWhatTimeResolves) {
  EXPECT_TRUE(finds_pole(1e-9, 1e10, {1.1e12}));
  EXPECT_FALSE(finds_pole(1e-9, 1e10, {0.9e12}));
  EXPECT_TRUE(finds_pole(1e-9, 1, {3e8}));
  EXPECT_FALSE(finds_pole(1e-9, 1, {2.5e8}));
  EXPECT_FALSE(finds_pole(1e-9, 1, {1e12, false}));
}

/// The verdict on 200 jumps this far apart, in a run of 1 s.
ZenoDetector::Verdict verdict_on(double spacing, bool has_hysteresis) {
  ZenoDetector detector(0);
  for (int jump = 1; jump < 200; ++jump)
    EXPECT_EQ(detector.on_jump(jump * spacing, 1, has_hysteresis, {}), ZenoDetector::Verdict::sound);
  return detector.on_jump(200 * spacing, 1, has_hysteresis, {});
}

TEST(ZenoDetector, TriesHysteresisBeforeItGivesUp) {
  EXPECT_EQ(verdict_on(1.1e-9, false), ZenoDetector::Verdict::sound);
  EXPECT_EQ(verdict_on(0.9e-9, false), ZenoDetector::Verdict::chattering);
  EXPECT_EQ(verdict_on(1.1e-6, true), ZenoDetector::Verdict::sound);
  EXPECT_EQ(verdict_on(0.9e-6, true), ZenoDetector::Verdict::endless);
}

TEST(ZenoDetector, BlamesOnlyTheLastJumps) {
  ZenoDetector detector(0);
  for (std::size_t jump = 1; jump <= 200; ++jump)
    detector.on_jump(0, 1, true, std::array{core::id_at<core::Owner>(jump)});
  ASSERT_EQ(detector.causes().size(), 10U);
  EXPECT_EQ(core::position(detector.causes().front()), 191U);
}

TEST(RetryCounter, AllowsTwoRetriesAtOnePlace) {
  for (const auto& [spacing, is_exhausted] : {std::pair{0.9e-9, true}, {1.1e-9, false}}) {
    RetryCounter counter;
    counter.on_failure(0, 1);
    counter.on_failure(spacing, 1);
    EXPECT_FALSE(counter.is_exhausted());
    counter.on_failure(2 * spacing, 1);
    EXPECT_EQ(counter.is_exhausted(), is_exhausted);
    EXPECT_TRUE(counter.has_failed_at(2 * spacing));
    EXPECT_FALSE(counter.has_failed_at(0.5));
  }
}

TEST(FirstStep, IsLeftToTheMethodUnlessItCouldNotFindIt) {
  EXPECT_EQ(first_step(1, 1.1e-19, false), 0);
  EXPECT_DOUBLE_EQ(first_step(1, 0.9e-19, false), 0.9e-23);
  EXPECT_DOUBLE_EQ(first_step(1, 0, true), 1e-20);
}

TEST(RateNoise, IsMeasuredOnlyOverStepsThatTimeResolves) {
  EXPECT_TRUE(is_resolved(4e-11, 1));
  EXPECT_FALSE(is_resolved(3e-11, 1));
}

TEST(RateNoise, IsFollowedByACoordinateThatHardlyMoves) {
  // At rtol 1e-9, a step must cover 1000 tolerances. The second coordinate sets the step.
  const auto follows = [](double rate) {
    return follows_noise(std::array{1e9, rate}, std::array{0.1, -0.9}, std::array{1.0, 1.0}, 1, 1e-9);
  };
  EXPECT_TRUE(follows(990));
  EXPECT_FALSE(follows(1010));
}

}  // namespace
}  // namespace bondsim::solvers

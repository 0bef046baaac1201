// The small classes of the audit, each by itself.

#include <gmock/gmock.h>

#include <cmath>

#include "core/src/support/numbers.hpp"
#include "solvers/src/audit/chatter_detector.hpp"
#include "solvers/src/audit/residual_history.hpp"
#include "solvers/src/audit/sign_test.hpp"
#include "solvers/src/audit/works.hpp"

namespace bondsim::test {
namespace {

using solvers::ChatterDetector, solvers::LedgerValues, solvers::ResidualHistory, solvers::SignTest, solvers::Works;
using testing::ElementsAre, testing::IsEmpty, testing::Key;

/// A supplied, a dissipated, a converted and an untested power, and a sign condition.
core::Ledger small_ledger() {
  using Booking = core::PowerTerm::Booking;
  core::Ledger ledger;
  for (const Booking booking : {Booking::supplied, Booking::dissipated, Booking::converted, Booking::dissipated})
    ledger.powers.add({{}, booking, {}});
  ledger.powers.back().is_tested = false;
  ledger.sign_conditions.resize(1);
  return ledger;
}

TEST(LedgerValues, AreSplitInTheOrderOfTheLedger) {
  core::Ledger ledger = small_ledger();
  ledger.reversals.resize(2);
  ledger.stores.resize(1);
  const std::vector<double> all{1, 2, 3, 4, 5, 6, 7, 8};
  const LedgerValues values = solvers::split_values(ledger, all);
  EXPECT_THAT(values.powers, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(values.sign_conditions, ElementsAre(5));
  EXPECT_THAT(values.reversals, ElementsAre(6, 7));
  EXPECT_THAT(values.energies, ElementsAre(8));
  EXPECT_THROW(solvers::split_values(ledger, std::span(all).first(7)), std::logic_error);
}

/// Integrates two powers in steps of equal length, and counts the evaluations inside steps.
struct Quadrature {
  std::function<std::array<double, 2>(double)> powers;
  Works works{2, 1e-8};
  double time = 0;
  int evaluations = 0;
  bool are_long = false;

  void run(int steps, double length) {
    if (time == 0) works.restart(powers(0));
    Works::Scratch scratch;
    std::array<double, 2> inner{};
    const auto powers_at = [&](double t) {
      ++evaluations;
      return std::span<const double>(inner = powers(t));
    };
    evaluations = 0;
    for (int i = 0; i < steps; ++i, time += length)
      works.advance(time, time + length, powers(time + length), powers_at, scratch, are_long);
  }
};

TEST(Works, OfSmoothPowersCostNoEvaluationsOnceStarted) {
  Quadrature sums{[](double t) { return std::array{std::cos(t), std::exp(-t)}; }};
  sums.run(10, 0.02);
  EXPECT_GT(sums.evaluations, 0);
  sums.run(140, 0.02);
  EXPECT_EQ(sums.evaluations, 0);
  EXPECT_NEAR(sums.works.net()[0], std::sin(3), 1e-9);
  EXPECT_NEAR(sums.works.net()[1], 1 - std::exp(-3), 1e-9);
  EXPECT_NEAR(sums.works.gross()[0], 2 - std::sin(3), 1e-3);
}

TEST(Works, OfLongStepsCostThreeOrFiveEvaluations) {
  Quadrature sums{.powers = [](double t) { return std::array{2 + std::cos(t), 1.0}; }, .are_long = true};
  sums.run(10, 0.01);
  EXPECT_EQ(sums.evaluations, 30);
  sums.run(10, 0.5);
  EXPECT_EQ(sums.evaluations, 50);
  sums.run(1, 10);
  EXPECT_NEAR(sums.works.net()[0], 30.2 + std::sin(15.1), 1e-9);
}

TEST(Works, ResolveASmallPowerUnlessItIsNegligible) {
  const auto beside_one = [](double size) {
    Quadrature sums{[=](double t) { return std::array{1.0, size * std::cos(40 * t)}; }};
    sums.run(10, 0.1);
    sums.run(10, 0.1);
    return sums;
  };
  EXPECT_NEAR(beside_one(1e-6).works.net()[1] / 1e-6, std::sin(80) / 40, 1e-8);
  EXPECT_EQ(beside_one(1e-18).evaluations, 0);
}

TEST(Works, FindADiscontinuityWithinAStep) {
  Quadrature sums{[](double t) { return std::array{1.0, t < 0.777 ? 1.0 : 3.0}; }};
  sums.run(10, 0.1);
  EXPECT_NEAR(sums.works.net()[1], 0.777 + 3 * 0.223, 1e-6);
}

TEST(Works, LearnTheNoiseOfAPower) {
  std::uint64_t seed = 0;
  Quadrature sums{[&](double /*t*/) { return std::array{1.0, 1 + 1e-3 * core::scatter(seed++)}; }};
  sums.run(1, 0.1);
  EXPECT_GT(sums.evaluations, 1000);
  EXPECT_LT(sums.evaluations, 4300);
  sums.run(20, 0.1);
  EXPECT_LT(sums.evaluations, 4300);
  EXPECT_NEAR(sums.works.net()[1], 2.1, 2e-3);
}

/// Gives all values of small_ledger() the same number, and the same uncertainty.
struct Signs {
  core::Ledger ledger = small_ledger();
  SignTest signs{ledger};
  int measurements = 0;

  void test(double time, double value, double uncertainty) {
    const std::vector<double> values(5, value);
    const std::vector<double> errors(5, uncertainty);
    signs.test(time, solvers::split_values(ledger, values), [&] {
      ++measurements;
      return solvers::split_values(ledger, errors);
    });
  }
};

TEST(SignTest, ConvictsOnlyBeyondTwentyUncertainties) {
  Signs run;
  run.test(0, 1, 1);
  EXPECT_EQ(run.measurements, 0);
  run.test(1, -19.9, 1);
  EXPECT_THAT(run.signs.power_violations(), IsEmpty());
  EXPECT_THAT(run.signs.condition_violations(), IsEmpty());
  run.test(2, -20.1, 1);
  EXPECT_THAT(run.signs.power_violations(), ElementsAre(Key(1), Key(2)));
  EXPECT_THAT(run.signs.condition_violations(), ElementsAre(Key(0)));
}

TEST(SignTest, MeasuresAgainBeforeItConvicts) {
  Signs run;
  run.test(0, -1, 1);
  run.test(1, -100, 10);
  EXPECT_EQ(run.measurements, 2);
  EXPECT_THAT(run.signs.power_violations(), IsEmpty());
}

TEST(SignTest, TrustsAnUncertaintyForTwentyPoints) {
  Signs run;
  run.test(0, -1, 1);
  for (int i = 1; i <= 20; ++i) run.test(i, -1, 0);
  EXPECT_THAT(run.signs.power_violations(), IsEmpty());
  run.test(21, -1, 0);
  EXPECT_EQ(run.signs.power_violations().at(1).first_time, 21);
}

TEST(SignTest, KeepsTheWorstValueAndTheEnergyReleased) {
  Signs run;
  for (const auto& [time, value] : {std::pair{1.0, -1.0}, {2.0, -3.0}, {3.0, 5.0}, {4.0, -2.0}}) {
    run.test(time, value, 0);
    run.signs.add_released(std::vector(4, value), std::vector{value}, 0.5);
  }
  const SignTest::Violation& power = run.signs.power_violations().at(1);
  EXPECT_THAT((std::array{power.first_time, power.worst, power.worst_time, power.released}), ElementsAre(1, -3, 2, 6));
  EXPECT_EQ(run.signs.condition_violations().at(0).released, 3);
}

TEST(SignTest, TakesAWorkAsAPowerInTheMiddleOfItsStep) {
  SignTest signs(small_ledger());
  signs.test_works(std::vector{-9.0, -1.5, -0.9, -9.0}, 1, 3, 0.5);
  ASSERT_THAT(signs.power_violations(), ElementsAre(Key(1)));
  EXPECT_EQ(signs.power_violations().at(1).worst, -3);
  EXPECT_EQ(signs.power_violations().at(1).first_time, 2.75);
}

/// In a run of 1 s. The toggle with the number `intended` is so.
ChatterDetector toggled(int count, double interval, double frequency = 0, int intended = 0) {
  ChatterDetector detector(false, 0, 1);
  for (int i = 1; i <= count; ++i)
    detector.on_instant(i * interval, i % 2 == 1, i == intended, [=] { return frequency; });
  return detector;
}

TEST(ChatterDetector, NeedsTwentyFastTogglesInARow) {
  EXPECT_FALSE(toggled(19, 1e-4).chatter());
  const ChatterDetector detector = toggled(20, 1e-4);
  ASSERT_TRUE(detector.chatter());
  EXPECT_NEAR(detector.chatter()->interval, 1e-4, 1e-12);
  EXPECT_NEAR(detector.chatter()->time, 2e-3, 1e-12);
  EXPECT_EQ(detector.toggles(), 20U);
  EXPECT_EQ(detector.closings(), 10U);
  EXPECT_FALSE(toggled(28, 1e-4, 0, 10).chatter());
  EXPECT_TRUE(toggled(29, 1e-4, 0, 10).chatter());
}

TEST(ChatterDetector, MeasuresSpeedAgainstTheRunAndTheSources) {
  EXPECT_TRUE(toggled(50, 0.99e-3).chatter());
  EXPECT_FALSE(toggled(50, 1.01e-3).chatter());
  EXPECT_TRUE(toggled(50, 1e-4, 290).chatter());
  EXPECT_FALSE(toggled(50, 1e-4, 310).chatter());
}

TEST(ChatterDetector, SuspectsItFromHalfWay) {
  EXPECT_FALSE(toggled(10, 1e-4).is_suspected());
  EXPECT_TRUE(toggled(11, 1e-4).is_suspected());
  EXPECT_FALSE(toggled(20, 1e-4).is_suspected());
}

/// Over 1 s. With `is_scale`, the energy scale grows with the residual.
ResidualHistory history_of(const std::function<double(double)>& residual, int steps = 1000, bool is_scale = false) {
  ResidualHistory history(0);
  for (int i = 1; i <= steps; ++i) {
    const double t = static_cast<double>(i) / steps;
    history.add(t, residual(t), is_scale ? residual(t) : 1);
  }
  return history;
}

TEST(ResidualHistory, FindsASpikeOfOverHalfThePeak) {
  // The drift is over before the step.
  const auto with_step = [](double size) {
    return history_of([=](double t) { return (1 - size) * std::min(2 * t, 1.0) + (t > 0.8005 ? size : 0); });
  };
  EXPECT_FALSE(with_step(0.49).spike());
  EXPECT_NEAR(with_step(0.51).spike().value_or(0), 0.801, 1e-9);
}

TEST(ResidualHistory, FindsASpikeWithinATwentiethOfTheRun) {
  // Half of a ramp takes half of its length. It is a little steeper at first, so the first window is the steepest.
  const auto ramp = [](double length) {
    return history_of([=](double t) { return std::min(t / length, 1.0) + 1e-3 * std::min(t, 0.01); });
  };
  EXPECT_TRUE(ramp(0.09).spike());
  EXPECT_FALSE(ramp(0.11).spike());
}

TEST(ResidualHistory, TakesGrowthWithTheMotionForNoSpike) {
  const auto growth = [](double t) { return std::exp(40 * t); };
  EXPECT_FALSE(history_of(growth, 1000, true).spike());
  EXPECT_TRUE(history_of(growth, 1000, false).spike());
}

TEST(ResidualHistory, KeepsThePeakAndTheSpikeOfALongRun) {
  const ResidualHistory history = history_of([](double t) { return t == 0.5 ? -1.5 : t > 0.3 ? -1.0 : 0; }, 100'000);
  EXPECT_EQ(history.peak(), 1.5);
  EXPECT_EQ(history.peak_time(), 0.5);
  EXPECT_NEAR(history.spike().value_or(0), 0.3, 0.01);
}

}  // namespace
}  // namespace bondsim::test

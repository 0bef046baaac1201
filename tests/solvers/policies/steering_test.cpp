#include <gmock/gmock.h>

#include "solvers/src/policies/handover.hpp"
#include "solvers/src/policies/residual_control.hpp"

namespace bondsim::solvers {
namespace {

TEST(Handover, IsDueWhenIterationsKeepFailing) {
  Handover handover;
  handover.add({.unconverged = 7});
  handover.add({});
  handover.add({.unconverged = 7});
  EXPECT_FALSE(handover.is_due());
  handover.add({.unconverged = 1});
  EXPECT_TRUE(handover.is_due());
  handover.begin(0);
  EXPECT_FALSE(handover.is_due());
}

TEST(Handover, IsDueWhenOverAThirdOfTheStepsAreStrained) {
  for (const int period : {2, 3}) {
    Handover handover;
    for (int step = 0; step < 50; ++step) handover.add({.is_strained = step % period == 0});
    EXPECT_EQ(handover.is_due(), period == 2);
  }
}

TEST(Handover, LastsLongerIfTroubleSoonComesBack) {
  Handover handover;
  handover.begin(1000);
  EXPECT_FALSE(handover.is_over(1099, {}));
  EXPECT_TRUE(handover.is_over(1100, {}));
  handover.begin(1300);
  EXPECT_FALSE(handover.is_over(1699, {}));
  EXPECT_FALSE(handover.is_over(1700, {.rejections = StepWindow::many_rejections}));
  EXPECT_TRUE(handover.is_over(1700, {}));
  handover.begin(1901);
  EXPECT_TRUE(handover.is_over(2001, {}));
}

TEST(ResidualControl, ActsOnADriftThatWouldPassTheGoal) {
  for (const double last : {0.7, 0.9}) {
    ResidualControl control(0, 1);
    EXPECT_EQ(control.review(0.1, 0.1 * last), 0);
    EXPECT_EQ(control.review(0.2, 0.2 * last) > 1, last > 0.8);
  }
}

TEST(ResidualControl, LeavesATransientAndWhatIsPastMending) {
  ResidualControl control(0, 1);
  for (const auto& [time, residual] : {std::pair{0.1, 0.0}, {0.2, 0.9}, {0.3, 0.9}, {0.4, 2.0}, {0.5, 3.0}})
    EXPECT_EQ(control.review(time, residual), 0) << time;
}

TEST(ResidualControl, ChangesRtolByOneToThreeDecades) {
  EXPECT_DOUBLE_EQ(rtol_for_excess(1e-8, 1.1), 1e-9);
  EXPECT_DOUBLE_EQ(rtol_for_excess(1e-8, 20), 1e-10);
  EXPECT_DOUBLE_EQ(rtol_for_excess(1e-8, 1e6), 1e-11);
}

}  // namespace
}  // namespace bondsim::solvers

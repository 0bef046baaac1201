#include <gtest/gtest.h>

#include "core/src/program/evaluator.hpp"
#include "core/src/program/program.hpp"

namespace bondsim::core::test {
namespace {

/// A z = (1, t), where A is `fixed` + t `moving`, row by row.
struct TwoEquations {
  explicit TwoEquations(std::array<double, 4> fixed, std::array<double, 4> moving = {}) {
    Equations equations;
    const std::array z{equations.declare(), equations.declare()};
    const auto entry = [&](std::size_t at) {
      const Var constant = equations.literal(fixed.at(at));
      if (moving.at(at) == 0) return constant;
      return equations.sum({{Equations::one, constant}, {equations.literal(moving.at(at)), Equations::time}});
    };
    for (std::size_t row = 0; row < 2; ++row) {
      const Var side = row == 0 ? Equations::one : Equations::time;
      equations.define_unknown(
          z.at(row), equations.sum({{entry(2 * row), z[0]}, {entry(2 * row + 1), z[1]}, {Equations::minus_one, side}}));
    }
    program = std::make_shared<Program>(sort_into_blocks(std::move(equations), z), z);
  }

  [[nodiscard]] std::array<double, 2> at(double time) const {
    std::array<double, 2> guesses{};
    std::array<double, 2> z{};
    Evaluator(program).run({.time = time, .guesses = guesses}, z);
    return z;
  }

  std::shared_ptr<const Program> program;
};

TEST(LinearBlock, IsInvertedIfItIsConstantWhateverItsUnits) {
  const TwoEquations block({2, 1e12, 1, 3e12});
  EXPECT_TRUE(block.program->phases[0].blocks.empty());
  EXPECT_DOUBLE_EQ(block.at(7)[0], -0.8);
  EXPECT_DOUBLE_EQ(block.at(7)[1], 2.6e-12);
}

TEST(LinearBlock, IsNotInvertedIfItIsIllConditioned) {
  const TwoEquations block({1, 1, 1, 1 + 0x1p-30});
  EXPECT_EQ(block.program->phases[0].blocks.size(), 1);
  EXPECT_DOUBLE_EQ(block.at(2)[1], 0x1p30);
}

TEST(LinearBlock, IsPredictedIfItsCoefficientsMove) {
  const TwoEquations block({2, 0, 0, 3}, {1, 1, 1, 0});
  EXPECT_EQ(block.program->phases[0].blocks.at(0).prediction.size(), 2);
  for (const double t : {0.0, 0.1, 2.0}) {
    const double determinant = 3 * (2 + t) - t * t;
    EXPECT_NEAR(block.at(t)[0], (3 - t * t) / determinant, 1e-15);
    EXPECT_NEAR(block.at(t)[1], (t + t * t) / determinant, 1e-15);
  }
}

TEST(LinearBlock, IsSolvedWithPivotingWhereTheDiagonalVanishes) {
  const TwoEquations block({-3, 1, 1, -3}, {1, 0, 0, 1});
  for (const double t : {3.0, 3 + 1e-14, 3 + 1e-9, 3 + 1e-4}) {
    const double d = t - 3;
    EXPECT_NEAR(block.at(t)[0], (d - t) / (d * d - 1), 1e-14);
    EXPECT_NEAR(block.at(t)[1], (d * t - 1) / (d * d - 1), 1e-14);
  }
}

TEST(LinearBlock, HasNoValueWhereItIsSingular) {
  EXPECT_TRUE(std::isnan(TwoEquations({-3, 1, 1, -3}, {1, 0, 0, 1}).at(4)[0]));
  EXPECT_TRUE(std::isnan(TwoEquations({1, 2, 2, 4}).at(1)[0]));
}

}  // namespace
}  // namespace bondsim::core::test

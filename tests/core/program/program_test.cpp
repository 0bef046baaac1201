#include <gtest/gtest.h>

#include <Eigen/Core>
#include <cmath>

#include "core/src/program/lu.hpp"
#include "core/src/program/tuned_law.hpp"
#include "core/src/support/numbers.hpp"
#include "tests/support/formula.hpp"

namespace bondsim::core::test {
namespace {

TEST(Lu, StaysAccurateAsTheValuesChangeByDecades) {
  std::uint64_t seed = 0;
  for (const std::uint32_t size : {2U, 3U, 4U, 9U, 17U, 40U, 200U}) {
    std::vector<Lu::Place> places;
    for (std::uint32_t i = 0; i < size; ++i) {
      for (const std::uint32_t offset : {0U, 1U, 5U, size - 1}) places.push_back({i, (i + offset) % size});
    }
    const std::unique_ptr<Lu> lu = Lu::create(size, places);
    std::vector<double> values(places.size());
    for (double& value : values) value = scatter(seed++);
    for (std::size_t round = 0; round < 60; ++round) {
      // Now and then a pivot all but vanishes.
      values[4 * (round % size)] = scatter(seed++) * (round % 10 == 9 ? 1e-14 : 1);
      Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size, size);
      for (std::size_t i = 0; i < places.size(); ++i) matrix(places[i].row, places[i].column) += values[i];
      Eigen::VectorXd x = Eigen::VectorXd::Ones(size);
      ASSERT_TRUE(lu->factor(values));
      lu->solve({x.data(), size});
      ASSERT_LT(((matrix * x).array() - 1).abs().maxCoeff(), 1e-9 * x.norm()) << size << ", round " << round;
    }
    std::fill_n(values.begin(), 4, 0.0);
    EXPECT_FALSE(lu->factor(values)) << size;
  }
}

/// The value of `text` in its tuned form, with y constant.
double tuned_value(std::string_view text, double x, double y) {
  const TunedLaw law = tuned(law_of(text), {false, true});
  std::vector<double> arguments{x, y};
  for (const Expression& constant : law.constants) arguments.push_back(value_at(constant, not_a_number, y));
  arguments[1] = not_a_number;
  return law.moving.value(arguments);
}

TEST(TunedLaw, NeedsItsConstantsOnlyOnce) {
  EXPECT_DOUBLE_EQ(tuned_value("x^3 / 4 * sqrt(y) + y / x^2", 2, 9), 8.25);
  EXPECT_DOUBLE_EQ(tuned_value("max(x, y + 1) * (y + 1)", 2, 9), 100);
  EXPECT_FALSE(tuned(law_of("x * log(y)"), {false, true}).moving.holds(Op::log));
}

TEST(TunedLaw, MakesRootsOfHalfPowers) {
  EXPECT_DOUBLE_EQ(tuned_value("x^1.5 + x^-0.5", 4, 0), 8.5);
  EXPECT_TRUE(std::isnan(tuned_value("x^2.5", -4, 0)));
  EXPECT_EQ(tuned_value("x^-0.5", -0.0, 0), infinity);
  const auto needs_power = [](double y) {
    return tuned(law_of("x^(y + 1)"), {false, true}, std::array{not_a_number, y}).moving.holds(Op::power);
  };
  EXPECT_FALSE(needs_power(0.5));
  EXPECT_TRUE(needs_power(0.4));
  EXPECT_TRUE(needs_power(not_a_number));
}

TEST(TunedLaw, KeepsTheDigitsOfDifferencesNearZero) {
  EXPECT_DOUBLE_EQ(tuned_value("y - y * exp(x)", 1e-20, 3), -3e-20);
  EXPECT_DOUBLE_EQ(tuned_value("y * (1 - cos(x))", 1e-20, 3), 1.5e-40);
  EXPECT_DOUBLE_EQ(tuned_value("cos(x) * y - y", 1, 3), 3 * std::cos(1) - 3);
  EXPECT_DOUBLE_EQ(tuned_value("2 - cos(x)", 1, 3), 2 - std::cos(1));
  EXPECT_DOUBLE_EQ(tuned_value("y * (exp(x) - 1)", 1e-20, 3), 3e-20);
}

}  // namespace
}  // namespace bondsim::core::test

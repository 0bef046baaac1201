#include "core/src/program/dense_tail_lu.hpp"

#include <gmock/gmock.h>

#include <random>

namespace bondsim::core {
namespace {

TEST(DenseTailLu, SolvesAMatrixThatFillsIn) {
  constexpr std::uint32_t size = 700;
  std::mt19937 random(1);
  std::uniform_int_distribution<std::uint32_t> any_index(0, size - 1);
  std::vector<Lu::Place> places;
  std::vector<double> values;
  for (std::uint32_t row = 0; row < size; ++row) {
    const double unit = std::pow(10.0, row % 7);
    for (int k = 0; k < 12; ++k) {
      places.push_back({row, k == 0 ? row : any_index(random)});
      values.push_back(unit * (k == 0 ? 20 : std::sin(row + 3.0 * k)));
    }
  }
  std::vector<double> b(size);
  for (std::size_t i = 0; i < places.size(); ++i) b[places[i].row] += values[i] * std::cos(places[i].column);
  const std::unique_ptr<Lu> factors = Lu::create(size, places);
  ASSERT_TRUE(factors->factor(values));
  factors->solve(b);
  for (std::uint32_t i = 0; i < size; ++i) EXPECT_NEAR(b[i], std::cos(i), 1e-12);
}

TEST(DenseTailLu, RefusesFactorsThatGrow) {
  const std::array starts{0, 2, 4};
  const std::array rows{0, 1, 0, 1};
  const std::array order{0, 1};
  const std::unique_ptr<Lu> factors = make_dense_tail_lu({starts, rows}, order, order, 1);
  EXPECT_FALSE(factors->factor(std::array{1e-14, 1.0, 1.0, 1.0}));
  ASSERT_TRUE(factors->factor(std::array{1e-3, 1.0, 1.0, 1.0}));
  std::array b{2.001, 3.0};
  factors->solve(b);
  EXPECT_THAT(b, testing::Pointwise(testing::DoubleNear(1e-11), std::array{1.0, 2.0}));
}

}  // namespace
}  // namespace bondsim::core

#include "core/src/program/symmetric_factors.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "core/src/support/numbers.hpp"

namespace bondsim::core::test {
namespace {

/// Each node has a leak, and a conductance to those that are some offsets further on. Each row has a scale of its own.
struct LeakyNetwork {
  LeakyNetwork(std::size_t size, const std::vector<std::size_t>& offsets, double leak) {
    std::vector<std::map<std::size_t, double>> columns(size);
    for (std::size_t i = 0; i < size; ++i) {
      columns[i][i] += leak;
      for (const std::size_t offset : offsets) {
        const std::size_t j = i + offset;
        if (j >= size || (i * j) % 11 == 1) continue;
        const double conductance = std::abs(scatter(i * size + j));
        columns[i][j] = columns[j][i] = -conductance;
        columns[i][i] += conductance;
        columns[j][j] += conductance;
      }
    }
    sides.resize(size);
    for (std::size_t column = 0; column < size; ++column) {
      for (const auto& [row, value] : columns[column]) {
        rows.push_back(static_cast<int>(row));
        values.push_back(value * std::exp(10 * scatter(row)));
        sides[row] += values.back() * scatter(column);
      }
      starts.push_back(static_cast<int>(rows.size()));
    }
  }

  std::vector<int> starts{0};
  std::vector<int> rows;
  std::vector<double> values;
  std::vector<double> sides;  ///< For the solution scatter(0), scatter(1), ….
};

TEST(SymmetricFactors, SolveChainsMeshesAndDenseNetworks) {
  const std::vector<std::vector<std::size_t>> patterns{{}, {1}, {1, 17}, {1, 7, 49}, {2, 6, 22, 58, 74, 130, 202}};
  for (const std::vector<std::size_t>& offsets : patterns) {
    const LeakyNetwork pattern(301, offsets, 1);
    const std::unique_ptr<SymmetricFactors> factors = SymmetricFactors::create(pattern.starts, pattern.rows);
    ASSERT_NE(factors, nullptr);
    for (const double leak : {1.0, 0.01}) {
      LeakyNetwork network(301, offsets, leak);
      ASSERT_TRUE(factors->factor(network.values));
      factors->solve(network.sides);
      for (std::size_t i = 0; i < network.sides.size(); ++i) ASSERT_NEAR(network.sides[i], scatter(i), 1e-12) << i;
    }
    EXPECT_FALSE(factors->factor(LeakyNetwork(301, offsets, -0.01).values)) << "it is not positive definite";
  }
}

}  // namespace
}  // namespace bondsim::core::test

#include "tests/oracle/random_graph.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "tests/oracle/allowance.hpp"
#include "tests/oracle/family_fixture.hpp"
#include "tests/oracle/state_space.hpp"
#include "tests/oracle/trajectory.hpp"

namespace bondsim::oracle {
namespace {

/// The percentage of a family's graphs that fall in each class.
std::map<std::string, double> take_census(const Family& family) {
  std::map<std::string, double> census;
  const auto count = [&](const std::string& name, bool holds) {
    census[name] += holds ? 100 / static_cast<double>(family.size) : 0;
  };
  for (std::uint64_t seed = 0; seed < family.size; ++seed) {
    const LinearGraph graph = random_graph(family, seed);
    const StateSpace space = derive_state_space(graph);
    count(std::string(to_string(space.outcome)), true);
    if (space.outcome != Outcome::runs) continue;
    const auto storages = static_cast<std::size_t>(std::ranges::count_if(graph.elements, &Element::is_storage));
    count("junction loop", graph.bonds.size() >= graph.elements.size());
    count("gyrator", std::ranges::count(graph.elements, Kind::gyrator, &Element::kind) > 0);
    count("algebraic loop", space.algebraic_loop);
    count("dependent storage", space.order < storages);
    count("behind a varying source", space.follows_varying_source);
    count("floating", space.floating);
    count("not floating", !space.floating);
    count("order over 2", space.order > 2);
    count("stiff", stiffness(graph, space) > 1e6);
  }
  return census;
}

/// The percentages that a family must reach for its agreement with the product to mean something.
std::map<std::string, double> quotas(const Family& family) {
  std::map<std::string, double> least{{"runs", 60},         {"causal-conflict", 2},    {"inconsistent-initial", 2},
                                      {"not floating", 20}, {"dependent storage", 25}, {"behind a varying source", 5}};
  if (family.shape != Shape::tree) least["junction loop"] = 60;
  if (family.shape == Shape::circuit || family.shape == Shape::gear_train) least["floating"] = 15;
  if (family.shape != Shape::gear_train) least.insert({{"gyrator", 10}, {"algebraic loop", 10}, {"order over 2", 20}});
  if (family.values == Values::twelve_decades) least["stiff"] = 10;
  return least;
}

class RandomGraphs : public FamilyTest {};

TEST_P(RandomGraphs, HoldEveryClassInQuantity) {
  std::map<std::string, double> census = take_census(GetParam());
  for (const auto& [name, least] : quotas(GetParam())) EXPECT_GE(census[name], least) << name;
  if (GetParam().shape == Shape::tree) {
    EXPECT_EQ(census["junction loop"], 0);
  }
}

// Another order of equations gives other pivots, other states and other rounding.
TEST_P(RandomGraphs, LeaveTheOracleDigitsToSpare) {
  for (std::uint64_t seed = 0; seed < GetParam().size; seed += 3) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const LinearGraph graph = random_graph(GetParam(), seed);
    const ScrambledGraph scrambled = scramble(graph, seed);
    const StateSpace space = derive_state_space(graph);
    const StateSpace other_space = derive_state_space(scrambled.graph);
    ASSERT_EQ(space.outcome, other_space.outcome);
    if (space.outcome != Outcome::runs) continue;
    ASSERT_EQ(space.order, other_space.order);
    ASSERT_EQ(space.floating, other_space.floating);
    ASSERT_EQ(space.probes.size(), other_space.probes.size());

    const std::vector<Series> series = propagate(graph, space);
    const std::vector<Series> other_series = propagate(scrambled.graph, other_space);
    const std::vector<double> allowed = allowances(graph, space, series);
    for (std::size_t i = 0; i < series.size(); ++i) {
      const auto twin = std::ranges::find_if(other_space.probes, [&](const Probe& probe) {
        return probe.element == scrambled.new_index[space.probes[i].element] &&
               probe.variable == space.probes[i].variable;
      });
      const Series& other = other_series.at(static_cast<std::size_t>(twin - other_space.probes.begin()));
      for (std::size_t row = 0; row <= row_intervals; ++row) {
        ASSERT_NEAR(series[i].rows[row], other.rows[row], 1e-6 * allowed[i]);
      }
    }
  }
}

TEST_P(RandomGraphs, AreJudgedByTheirPeaksAndNotByTheFloor) {
  double moving = 0;
  double judged_closely = 0;
  for (std::uint64_t seed = 0; seed < GetParam().size; seed += 3) {
    const LinearGraph graph = random_graph(GetParam(), seed);
    const StateSpace space = derive_state_space(graph);
    if (space.outcome != Outcome::runs) continue;
    const std::vector<Series> series = propagate(graph, space);
    const std::vector<double> allowed = allowances(graph, space, series);
    for (std::size_t i = 0; i < series.size(); ++i) {
      if (series[i].peak == 0) continue;
      ++moving;
      if (allowed[i] < 2e-5 * series[i].peak) ++judged_closely;
    }
  }
  EXPECT_GT(judged_closely / moving, GetParam().values == Values::twelve_decades ? 0.8 : 0.98);
}

INSTANTIATE_TEST_SUITE_P(Families, RandomGraphs, testing::ValuesIn(families), family_name);

}  // namespace
}  // namespace bondsim::oracle

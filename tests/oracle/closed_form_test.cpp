// The oracle on its own, against solutions worked out by hand.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <initializer_list>
#include <string>

#include "tests/oracle/state_space.hpp"
#include "tests/oracle/trajectory.hpp"

namespace bondsim::oracle {
namespace {

Element resistor(const std::string& name, Constant value) { return {name, Kind::resistor, value}; }

Element capacitor(const std::string& name, Constant value, std::optional<Constant> effort = {}) {
  return {.name = name, .kind = Kind::capacitor, .value = value, .initial = effort};
}

Element inertia(const std::string& name, Constant value, std::optional<Constant> flow = {}) {
  return {.name = name, .kind = Kind::inertia, .value = value, .initial = flow};
}

Element effort_source(const std::string& name, const Waveform& waveform) {
  return {.name = name, .kind = Kind::effort_source, .waveform = waveform};
}

/// Adds a junction with one-ports. The bonds of sources point to the junction.
std::size_t add_junction(LinearGraph& graph, Kind kind, std::initializer_list<Element> one_ports) {
  const std::size_t junction = graph.add({.kind = kind});
  for (const Element& element : one_ports) {
    const std::size_t index = graph.add(element);
    graph.bonds.push_back(element.is_source() ? Bond{index, junction} : Bond{junction, index});
  }
  return junction;
}

LinearGraph star(Kind kind, std::initializer_list<Element> one_ports) {
  LinearGraph graph;
  add_junction(graph, kind, one_ports);
  return graph;
}

void chain(LinearGraph& graph, std::size_t from, std::size_t through, std::size_t to) {
  graph.bonds.push_back({from, through});
  graph.bonds.push_back({through, to});
}

void expect_course(const LinearGraph& graph, const std::string& name, const std::function<double(double)>& expected) {
  const StateSpace space = derive_state_space(graph);
  ASSERT_EQ(space.outcome, Outcome::runs);
  const std::vector<Series> series = propagate(graph, space);
  const auto stop = static_cast<double>(Number(graph.stop).value());
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (graph.elements[space.probes[i].element].name + "." + space.probes[i].variable != name) continue;
    for (std::size_t row = 0; row <= row_intervals; ++row) {
      const double time = stop * static_cast<double>(row) / row_intervals;
      const double value = expected(time);
      EXPECT_NEAR(series[i].rows[row], value, 1e-12 * std::abs(value) + 1e-15 * series[i].peak)
          << name << " at " << time;
    }
    return;
  }
  FAIL() << name << " is not determined";
}

TEST(Oracle, TellsZeroFromSmall) {
  const Number third(Constant{1, 3});
  EXPECT_TRUE((third + third + third - Number(1)).is_zero());
  EXPECT_FALSE((Number(1) + Number::power_of_ten(-60) - Number(1)).is_zero());
}

TEST(Oracle, RingsLikeASeriesRlc) {
  LinearGraph graph = star(Kind::one_junction, {effort_source("supply", {.offset = {5}}), resistor("R", {2}),
                                                inertia("L", {1}), capacitor("C", {1, 5})});
  graph.stop = {6};
  EXPECT_EQ(derive_state_space(graph).order, 2U);
  expect_course(graph, "C.q", [](double t) { return 1 - std::exp(-t) * (std::cos(2 * t) + std::sin(2 * t) / 2); });
  expect_course(graph, "R.e", [](double t) { return 5 * std::exp(-t) * std::sin(2 * t); });
}

TEST(Oracle, DifferentiatesASourceAcrossACapacitor) {
  LinearGraph graph = star(Kind::zero_junction, {effort_source("supply", {.sine = {1}, .cosine = {2}}),
                                                 capacitor("C", {7, 10}), resistor("R", {4})});
  graph.frequency = {3};
  const StateSpace space = derive_state_space(graph);
  EXPECT_EQ(space.order, 0U);
  EXPECT_TRUE(space.follows_varying_source);
  expect_course(graph, "supply.f", [](double t) {
    return 2.1 * (std::cos(3 * t) - 2 * std::sin(3 * t)) + (std::sin(3 * t) + 2 * std::cos(3 * t)) / 4;
  });
}

TEST(Oracle, ConservesChargeAtTheStartAndInAStep) {
  LinearGraph graph;
  const std::size_t series = add_junction(
      graph, Kind::one_junction, {effort_source("supply", {.offset = {6}, .step = {3}}), capacitor("upper", {1})});
  graph.bonds.push_back(
      {series, add_junction(graph, Kind::zero_junction, {capacitor("lower", {2}), resistor("leak", {1})})});
  expect_course(graph, "lower.e",
                [](double t) { return 2 * std::exp(-t / 3) + (t > 0.525 ? std::exp(-(t - 0.525) / 3) : 0); });
}

TEST(Oracle, LetsStoragesFollowAGivenValue) {
  const LinearGraph graph =
      star(Kind::zero_junction, {capacitor("follower", {2}), capacitor("given", {1}, Constant{5}), resistor("R", {1})});
  expect_course(graph, "follower.q", [](double t) { return 10 * std::exp(-t / 3); });
}

TEST(Oracle, RefusesGivenValuesOnlyWhereTheyContradict) {
  const auto outcome = [](Constant second) {
    return derive_state_space(star(Kind::one_junction, {inertia("a", {1}, Constant{5}), inertia("b", {2}, second)}))
        .outcome;
  };
  EXPECT_EQ(outcome({5}), Outcome::runs);
  EXPECT_EQ(outcome({3}), Outcome::inconsistent_initial);
}

TEST(Oracle, RefusesParallelSourcesUnlessBothAreZero) {
  const auto solve = [](Constant first, Constant second) {
    return derive_state_space(
        star(Kind::zero_junction, {effort_source("a", {first}), effort_source("b", {second}), capacitor("C", {1})}));
  };
  EXPECT_EQ(solve({12}, {5}).outcome, Outcome::causal_conflict);
  EXPECT_EQ(solve({12}, {0}).outcome, Outcome::causal_conflict);
  EXPECT_EQ(solve({12}, {12}).outcome, Outcome::causal_conflict);
  EXPECT_EQ(solve({0}, {0}).outcome, Outcome::runs);
  EXPECT_TRUE(solve({0}, {0}).floating);
}

TEST(Oracle, DrivesAnInertiaThroughAGyrator) {
  LinearGraph graph;
  const std::size_t loop =
      add_junction(graph, Kind::one_junction, {effort_source("supply", {{12}}), resistor("R", {2})});
  const std::size_t shaft = add_junction(graph, Kind::one_junction, {inertia("rotor", {3})});
  chain(graph, loop, graph.add({.kind = Kind::gyrator, .value = {4}}), shaft);
  EXPECT_FALSE(derive_state_space(graph).algebraic_loop);
  expect_course(graph, "rotor.f", [](double t) { return 3 * (1 - std::exp(-8 * t / 3)); });
}

TEST(Oracle, SolvesABridgeWithAndWithoutGround) {
  LinearGraph graph;
  const std::size_t top = graph.add({});
  const std::size_t left = graph.add({});
  const std::size_t right = graph.add({});
  const std::size_t bottom = graph.add({});
  const auto branch = [&graph](std::size_t from, const Element& element, std::size_t to) {
    chain(graph, from, add_junction(graph, Kind::one_junction, {element}), to);
  };
  branch(bottom, effort_source("battery", {{10}}), top);
  branch(top, resistor("R1", {1}), left);
  branch(top, resistor("R2", {2}), right);
  branch(left, resistor("R3", {3}), bottom);
  branch(right, resistor("R4", {1}), bottom);
  branch(left, capacitor("C", {1, 2}), right);
  // Thévenin: 10 (3/4 − 1/3) volts behind 3/4 + 2/3 ohms.
  const auto voltage = [](double t) { return 25.0 / 6 * (1 - std::exp(-24 * t / 17)); };
  EXPECT_TRUE(derive_state_space(graph).floating);
  EXPECT_TRUE(derive_state_space(graph).algebraic_loop);
  expect_course(graph, "C.e", voltage);

  graph.attach(bottom, effort_source("ground", {}));
  EXPECT_FALSE(derive_state_space(graph).floating);
  expect_course(graph, "C.e", voltage);
}

TEST(Oracle, TurnsAClosedGearTrainOnlyIfItsRatiosMultiplyToOne) {
  const auto train = [](Constant return_ratio) {
    LinearGraph graph;
    const std::size_t slow =
        add_junction(graph, Kind::one_junction, {effort_source("drive", {{19}}), inertia("a", {1})});
    const std::size_t fast = add_junction(graph, Kind::one_junction, {inertia("b", {2})});
    chain(graph, slow, graph.add({.kind = Kind::transformer, .value = {3}}), fast);
    chain(graph, fast, graph.add({.kind = Kind::transformer, .value = return_ratio}), slow);
    return graph;
  };
  EXPECT_EQ(derive_state_space(train({1, 3})).order, 1U);
  EXPECT_TRUE(derive_state_space(train({1, 3})).floating);
  expect_course(train({1, 3}), "b.f", [](double t) { return 3 * t; });

  const StateSpace locked = derive_state_space(train({333333333333, 1, -12}));
  EXPECT_EQ(locked.outcome, Outcome::runs);
  EXPECT_EQ(locked.order, 0U);
  EXPECT_FALSE(locked.floating);
}

TEST(Oracle, KeepsASlowModeBesideOneEighteenDecadesFaster) {
  LinearGraph graph;
  const std::size_t first = add_junction(graph, Kind::zero_junction, {capacitor("a", {1}, Constant{8})});
  const std::size_t second =
      add_junction(graph, Kind::zero_junction, {capacitor("b", {3}), resistor("leak", {1, 1, 9})});
  chain(graph, first, add_junction(graph, Kind::one_junction, {resistor("strap", {1, 1, -9})}), second);
  graph.stop = {1, 1, 10};
  expect_course(graph, "b.e", [](double t) { return t == 0 ? 0 : 2 * std::exp(-t / 4e9); });
}

TEST(Oracle, ShortensOnlyRunsThatRing) {
  const StateSpace decaying = derive_state_space(star(Kind::one_junction, {resistor("R", {1000}), inertia("L", {1})}));
  EXPECT_EQ(tractable_span(decaying, 1e6), 1e6);
  const StateSpace ringing =
      derive_state_space(star(Kind::one_junction, {capacitor("C", {1, 1, -6}), inertia("L", {1})}));
  EXPECT_NEAR(1000 * tractable_span(ringing, 1e6), 13, 7);
}

}  // namespace
}  // namespace bondsim::oracle

// The product against the oracle, on seeded random graphs. To run one seed of one family:
//   BONDSIM_SEED=17 <this program> --gtest_filter='*Agreement*/wide_trees'

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <optional>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bondsim/model.hpp"
#include "bondsim/simulation.hpp"
#include "tests/oracle/allowance.hpp"
#include "tests/oracle/family_fixture.hpp"
#include "tests/oracle/random_graph.hpp"
#include "tests/oracle/state_space.hpp"
#include "tests/oracle/trajectory.hpp"

namespace bondsim::oracle {
namespace {

constexpr double solver_rtol = 1e-10;
constexpr std::size_t most_steps = 500'000;
constexpr std::size_t failures_shown = 3;

/// Thrown at the first difference in one graph.
struct Disagreement : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Parts>
[[noreturn]] void disagree(const Parts&... parts) {
  std::ostringstream message;
  message.precision(12);
  (message << ... << parts);
  throw Disagreement(message.str());
}

/// Ends a run that makes no headway, so that one graph cannot hang the suite.
Options with_step_limit(Options options) {
  options.progress = [steps = std::size_t{0}](const Progress&) mutable { return ++steps < most_steps; };
  return options;
}

/// The system, or nothing if the product refuses the graph for the reason that the oracle gives.
std::optional<System> compile_as_expected(const LinearGraph& graph, const StateSpace& space) {
  std::optional<System> system;
  try {
    system = compile(parse_model(to_yaml(graph)));
  } catch (const Error& error) {
    const Code code = space.outcome == Outcome::causal_conflict ? Code::causal_conflict : Code::inconsistent_initial;
    if (space.outcome != Outcome::runs && std::ranges::count(error.findings(), code, &Finding::code) > 0) return {};
    disagree("expected: ", to_string(space.outcome), "; refused with: ", error.what());
  }
  if (space.outcome != Outcome::runs) disagree("expected: ", to_string(space.outcome), "; it compiled");
  if (system->causality().order != space.order) {
    disagree("the order is ", system->causality().order, ", expected ", space.order);
  }
  if ((std::ranges::count(system->warnings(), Code::floating, &Finding::code) > 0) != space.floating) {
    disagree("the warning `floating` is ", space.floating ? "missing" : "unexpected");
  }
  return system;
}

/// The product's rows for one probe.
struct Column {
  std::string name;
  std::vector<double> rows{};
};

std::vector<Column> simulate_probes(const System& system, const LinearGraph& graph, const std::vector<Probe>& probes) {
  std::vector<Column> columns;
  std::vector<Output> outputs;
  for (const Probe& probe : probes) {
    const std::string name = graph.elements[probe.element].name + "." + probe.variable;
    columns.push_back({name});
    outputs.push_back({name, system.variable(name)});
  }
  const auto keep = [&columns](double, std::span<const double> values) {
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].rows.push_back(values[i]);
  };
  simulate(system, outputs, keep, with_step_limit({.rtol = solver_rtol}));
  return columns;
}

void compare(const Column& column, const std::vector<double>& expected, double allowed) {
  if (column.rows.size() != expected.size()) disagree(column.rows.size(), " rows, expected ", expected.size());
  for (std::size_t row = 0; row < expected.size(); ++row) {
    if (std::abs(column.rows[row] - expected[row]) <= allowed) continue;
    disagree(column.name, " in row ", row, " is ", column.rows[row], ", expected ", expected[row], " within ", allowed);
  }
}

void compare_with_oracle(const LinearGraph& graph) {
  const StateSpace space = derive_state_space(graph);
  const std::optional<System> system = compile_as_expected(graph, space);
  if (!system) return;
  const std::vector<Series> exact = propagate(graph, space);
  const std::vector<double> allowed = allowances(graph, space, exact);
  const std::vector<Column> columns = simulate_probes(*system, graph, space.probes);
  for (std::size_t i = 0; i < columns.size(); ++i) compare(columns[i], exact[i].rows, allowed[i]);
}

void audit(const LinearGraph& graph) {
  if (derive_state_space(graph).outcome != Outcome::runs) return;
  const Report report = check(compile(parse_model(to_yaml(graph))), with_step_limit({}));
  if (report.verdict == Verdict::pass) return;
  disagree("check fails: ", report.findings.empty() ? "with no finding" : describe(report.findings.front()));
}

void compare_with_scrambled(const LinearGraph& graph, const ScrambledGraph& scrambled) {
  const StateSpace space = derive_state_space(graph);
  const std::optional<System> system = compile_as_expected(graph, space);
  const std::optional<System> other_system = compile_as_expected(scrambled.graph, space);
  if (!system || !other_system) return;
  std::vector<Probe> other_probes = space.probes;
  for (Probe& probe : other_probes) probe.element = scrambled.new_index[probe.element];

  const std::vector<double> allowed = allowances(graph, space, propagate(graph, space));
  const std::vector<Column> columns = simulate_probes(*system, graph, space.probes);
  const std::vector<Column> other_columns = simulate_probes(*other_system, scrambled.graph, other_probes);
  for (std::size_t i = 0; i < columns.size(); ++i) compare(other_columns[i], columns[i].rows, 2 * allowed[i]);
}

/// The sanitizers make a graph take five times as long, so they get every fifth.
#ifdef BONDSIM_SANITIZED
constexpr std::uint64_t thinning = 5;
#else
constexpr std::uint64_t thinning = 1;
#endif

class Agreement : public FamilyTest {
 protected:
  /// Shows the first few graphs for which `test` throws, and the seeds of all of them.
  static void for_each_graph(std::uint64_t stride, const std::function<void(const LinearGraph&, std::uint64_t)>& test) {
    const char* chosen_seed = std::getenv("BONDSIM_SEED");  // NOLINT(concurrency-mt-unsafe)
    const std::uint64_t first = chosen_seed != nullptr ? std::stoull(chosen_seed) : 0;
    const std::uint64_t end = chosen_seed != nullptr ? first + 1 : GetParam().size;
    std::size_t failures = 0;
    std::string failed_seeds;
    for (std::uint64_t seed = first; seed < end; seed += stride * thinning) {
      const LinearGraph graph = random_graph(GetParam(), seed);
      try {
        test(graph, seed);
      } catch (const std::exception& error) {
        failed_seeds += " " + std::to_string(seed);
        if (++failures > failures_shown) continue;
        ADD_FAILURE() << error.what() << "\n# " << GetParam() << ", BONDSIM_SEED=" << seed << "\n" << to_yaml(graph);
      }
    }
    EXPECT_EQ(failures, 0U) << "seeds:" << failed_seeds;
  }
};

TEST_P(Agreement, OnSolvabilityOrderAndTrajectory) {
  for_each_graph(1, [](const LinearGraph& graph, std::uint64_t) { compare_with_oracle(graph); });
}

TEST_P(Agreement, CheckPassesWhereverThereIsASolution) {
  for_each_graph(1, [](const LinearGraph& graph, std::uint64_t) { audit(graph); });
}

TEST_P(Agreement, SurvivesRenamingAndReordering) {
  for_each_graph(3, [](const LinearGraph& graph, std::uint64_t seed) {
    const ScrambledGraph scrambled = scramble(graph, seed);
    try {
      compare_with_scrambled(graph, scrambled);
    } catch (const std::exception& error) {
      disagree(error.what(), "\n# scrambled\n", to_yaml(scrambled.graph));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Families, Agreement, testing::ValuesIn(families), family_name);

}  // namespace
}  // namespace bondsim::oracle

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "tests/support/program.hpp"

namespace bondsim::cli::test {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class CommandLine : public Program {};
class Check : public Program {};
class Simulate : public Program {};

std::string text_at(const Outcome& outcome, const char* pointer) {
  return Json::parse(outcome.out).at(Json::json_pointer(pointer));
}

double number_at(const Outcome& outcome, const char* pointer) {
  return Json::parse(outcome.out).at(Json::json_pointer(pointer));
}

TEST_F(CommandLine, GivesHelpAndVersion) {
  EXPECT_THAT(run("--help").out, AllOf(HasSubstr("check"), HasSubstr("simulate")));
  EXPECT_THAT(run("simulate --help").out, HasSubstr("--vars"));
  EXPECT_EQ(run("simulate decay.yaml -qh").out, run("simulate --help").out);
  const Outcome version = run("--version");
  EXPECT_EQ(version.exit_code, 0);
  EXPECT_THAT(version.out, ContainsRegex("^bondsim [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
}

TEST_F(CommandLine, ExplainsAWrongCallAsTextAndAsJson) {
  const std::pair<std::string, std::string> calls[] = {
      {"", "a command is missing"},
      {"chek decay.yaml", "did you mean 'check'"},
      {"check", "MODEL"},
      {"check decay.yaml other.yaml", "left over"},
      {"check decay.yaml --stpo=1", "did you mean '--stop'"},
      {"check decay.yaml --outptu x", "did you mean '--output'"},
      {"check decay.yaml --stop 1,5", "--stop takes a number"},
      {"check decay.yaml --stop nan", "--stop takes a number"},
      {"check decay.yaml --rtol 0", "positive"},
      {"check decay.yaml --set r", "NAME=VALUE"},
      {"check decay.yaml --method euler", "adams"},
      {"simulate decay.yaml --points -3", "whole number"},
      {"simulate decay.yaml --vars a,,b", "--vars"},
      {"simulate decay.yaml -o ./decay.yaml", "would replace the input"},
  };
  for (const auto& [call, message] : calls) {
    SCOPED_TRACE(call);
    const Outcome text = run(call);
    EXPECT_EQ(text.exit_code, 2);
    EXPECT_EQ(text.out, "");
    EXPECT_THAT(text.err, HasSubstr(message));
    const Outcome json = run(call + " --json");
    EXPECT_EQ(json.exit_code, 2);
    EXPECT_EQ(text_at(json, "/verdict"), "error");
    EXPECT_EQ(text_at(json, "/findings/0/code"), "usage");
    EXPECT_THAT(text_at(json, "/findings/0/message"), HasSubstr(message));
  }
}

TEST_F(CommandLine, ShowsWhereAModelIsWrong) {
  const Outcome outcome = shell(R"(printf 'a: 1\na: 2\n' | bondsim check - --json)");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, AllOf(StartsWith("<stdin>:2:1: error"), HasSubstr("2 | a: 2\n      | ^")));
  EXPECT_EQ(text_at(outcome, "/findings/0/file"), "<stdin>");
  EXPECT_EQ(number_at(outcome, "/findings/0/line"), 2);
  EXPECT_EQ(number_at(outcome, "/findings/0/related/0/line"), 1);
}

TEST_F(CommandLine, WritesValidJsonAboutBytesThatAreNotUtf8) {
  write("latin.yaml", "elements:\n  k\xE4se: 0\n  k\xE4se: 1\n");
  EXPECT_EQ(text_at(run("check latin.yaml --json"), "/findings/0/elements/0"), "k\uFFFDse");
}

TEST_F(CommandLine, LogsAsMuchAsAsked) {
  EXPECT_THAT(run("simulate decay.yaml").err, AllOf(ContainsRegex("solver: dop853"), Not(HasSubstr("compiled"))));
  EXPECT_THAT(run("-v simulate decay.yaml").err, HasSubstr("compiled"));
  EXPECT_EQ(run("simulate decay.yaml -q").err, "");
  EXPECT_THAT(run("simulate missing.yaml -q").err, HasSubstr("missing.yaml"));
}

TEST_F(Check, ShowsTheLedgerAndEndsWithTheVerdict) {
  const Outcome outcome = run("check decay.yaml");
  EXPECT_EQ(outcome.exit_code, 0);
  // The 2 J at the start fall to 2 exp(-2) = 0.27067 J.
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("Decay"), HasSubstr("ODE of order 1"), HasSubstr("from 2 J to 270.7 mJ"),
                                 ContainsRegex("dissipated +1.729 J +load"), EndsWith("verdict    pass\n")));
  EXPECT_THAT(run("check decay.yaml --set v0=2e-3").out, HasSubstr("from 2 µJ to 270.7 nJ"));
  EXPECT_THAT(run("check decay.yaml --brief").out, Not(HasSubstr("load")));
}

TEST_F(Check, GivesTheReportAsJson) {
  const Outcome outcome =
      run("check - --json --set v0=1 --set r=4 --set 'v0=1 + 2' --stop 2 --method ida "
          "--rtol 1e-9 --tolerance 1e-4 <decay.yaml");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const double lost = 4.5 * (1 - std::exp(-1));
  EXPECT_EQ(text_at(outcome, "/verdict"), "pass");
  EXPECT_EQ(text_at(outcome, "/causality/form"), "ode");
  EXPECT_EQ(text_at(outcome, "/causality/bonds/0/effort_from"), "cap");
  EXPECT_NEAR(number_at(outcome, "/energy/initial"), 4.5, 1e-9);
  EXPECT_NEAR(number_at(outcome, "/elements/load/dissipated"), lost, 1e-5);
  EXPECT_NEAR(number_at(outcome, "/elements/cap/change"), -lost, 1e-5);
  EXPECT_EQ(text_at(outcome, "/solver/method"), "ida");
  EXPECT_EQ(number_at(outcome, "/solver/rtol"), 1e-9);
  EXPECT_EQ(number_at(outcome, "/tolerance"), 1e-4);
}

TEST_F(Check, LeavesOutBondsAndElementsWhenBrief) {
  const Json report = Json::parse(run("check decay.yaml --json --brief").out);
  EXPECT_TRUE(report.contains("energy"));
  EXPECT_FALSE(report.contains("elements"));
  EXPECT_FALSE(report.at("causality").contains("bonds"));
}

TEST_F(Check, FitsAScreenWithManyFaults) {
  write("many.yaml", R"(
repeat:
  - for: {k: 1..300}
    elements:
      node[k]: 0
      cap[k]: {type: C, capacitance: 1, initial: {e: k}}
      load[k]: {type: R, resistance: -1}
    bonds:
      - node[k] -> cap[k], load[k]
simulation: {stop: 1}
)");
  const Outcome outcome = run("check many.yaml");
  EXPECT_EQ(outcome.exit_code, 1);
  const auto lines = split(outcome.out, '\n');
  ASSERT_FALSE(lines.empty());
  EXPECT_LE(lines.size(), 40);
  EXPECT_THAT(lines.back(), StartsWith("verdict    fail"));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("active-element"), ContainsRegex("largest .*\\[300\\]")));
}

TEST_F(Check, EndsWithThreeWhereTheSolverCannotGoOn) {
  const Outcome outcome = run("check blows_up.yaml --json");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(text_at(outcome, "/findings/0/code"), "solver-failure");
  EXPECT_NEAR(number_at(outcome, "/findings/0/time"), 1, 1e-3);
}

TEST_F(Simulate, WritesEvenlySpacedRows) {
  const auto lines = split(run("simulate decay.yaml --points 5").out, '\n');
  ASSERT_EQ(lines.size(), 6);
  EXPECT_EQ(lines[0], "t,v");
  for (std::size_t row = 0; row < 5; ++row) {
    const auto cells = split(lines[row + 1], ',');
    const double time = static_cast<double>(row) / 4;
    EXPECT_EQ(std::stod(cells.at(0)), time);
    EXPECT_NEAR(std::stod(cells.at(1)), 2 * std::exp(-time), 1e-6);
  }
}

TEST_F(Simulate, WritesChosenVariablesExactly) {
  EXPECT_THAT(run("simulate decay.yaml --vars 'r, cap.q' --vars v --set r=0.1+0.2").out,
              StartsWith("t,r,cap.q,v\n0,0.30000000000000004,2,2\n"));
}

TEST_F(Simulate, NamesEveryUnknownVariable) {
  const Outcome outcome = run("simulate decay.yaml --vars cpa.e,laod.f");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cpa"), HasSubstr("laod")));
}

TEST_F(Simulate, KeepsHeadersAsTextInASpreadsheet) {
  const Outcome outcome =
      shell(R"(sed 's/{v: cap.e}/{"=1+1": cap.e, '\''a,"b"'\'': cap.e}/' decay.yaml | bondsim simulate -)");
  EXPECT_THAT(outcome.out, StartsWith(R"(t,"'=1+1","a,""b""")"));
}

TEST_F(Simulate, SaysWhenItChoseTheStopTime) {
  EXPECT_THAT(shell("grep -v simulation decay.yaml | bondsim simulate -").err, HasSubstr("estimated"));
  EXPECT_THAT(run("simulate decay.yaml").err, Not(HasSubstr("estimated")));
}

TEST_F(Simulate, GivesOneJsonObjectHoweverTheRunEnds) {
  const Outcome whole = run("simulate decay.yaml --json --points 3");
  EXPECT_EQ(text_at(whole, "/columns/1"), "v");
  EXPECT_NEAR(number_at(whole, "/rows/2/1"), 2 * std::exp(-1), 1e-6);

  const Outcome cut = run("simulate blows_up.yaml --json --points 9 --vars cap.q");
  EXPECT_EQ(cut.exit_code, 3);
  EXPECT_EQ(text_at(cut, "/verdict"), "error");
  EXPECT_NEAR(number_at(cut, "/rows/2/1"), 1 / (1 - 0.5), 1e-5);
}

}  // namespace
}  // namespace bondsim::cli::test

// Whatever goes wrong, a command leaves every file as it was, and says so.
#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace bondsim::cli::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;

/// Each command, with all the files that it can write beside its main result.
constexpr auto every_call = std::to_array<const char*>({
    "check lag.yaml --report old.html",
    "check decay.yaml --trajectory states.csv --report old.html",
    "simulate lag.yaml --plot old.svg",
    "equations lag.yaml",
    "draw lag.yaml",
    "import lag.cir",
    "library",
    "audit energies.csv --report old.html",
    "linearize lag.yaml --bode old.csv --plot old.svg --export new/folder",
    "sweep decay.yaml --vary r=1,2",
    "fit decay.yaml states.csv --estimate r --plot old.svg",
});

constexpr std::array earlier_results{"old", "old.html", "old.svg", "old.csv"};

class AllResults : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    write("lag.yaml", R"(
include: [parts.yaml]
tables: {push: {file: push.csv}}
elements: {u: {type: Se, effort: push(t)}, j: 1, r: {type: R, resistance: 2}, c: {type: C, capacitance: 1}}
bonds: [u -> j, j -> r, j -> c]
simulation: {stop: 1}
)");
    write("parts.yaml", "components: {}\n");
    write("push.csv", "x,y\n0,0\n2,1\n");
    write("lag.cir", "lag\nv1 a 0 1\n.include load.inc\n.tran 1m 1\n.end\n");
    write("load.inc", "r1 a b 2\nc1 b 0 1\n");
    write("energies.csv", "t,kinetic,internal\n0,1,0\n1,0,1\n");
    write("states.csv", "t,v\n0,2\n0.25,1.5576\n0.5,1.2131\n0.75,0.9447\n1,0.7358\n");
    for (const char* name : earlier_results) write(name, "old");
    files_ = new_files();
  }

  /// With no Graphviz, which would take most of the time.
  [[nodiscard]] Outcome call(const std::string& arguments) const { return shell("PATH=; bondsim " + arguments); }

  void expect_no_change() const {
    EXPECT_EQ(new_files(), files_);
    for (const char* name : earlier_results) EXPECT_EQ(read(name), "old") << name;
  }

  void expect_failure(const Outcome& outcome, const std::string& words) const {
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(words));
    expect_no_change();
  }

 private:
  std::vector<std::string> files_;
};

TEST_F(AllResults, StayAsTheyWereIfTheMainOneFindsNoRoom) {
  for (const std::string arguments : every_call) {
    SCOPED_TRACE(arguments);
    expect_failure(call(arguments + " >/dev/full"), "standard output: No space left");
    const Outcome json = call(arguments + " --json -o /dev/full");
    expect_failure(json, "/dev/full: No space left");
    EXPECT_EQ(nlohmann::json::parse(json.out)["findings"][0]["code"], "output");
  }
  expect_failure(call("draw lag.yaml --json -o old >/dev/full"), "No space left");
}

TEST_F(AllResults, StayAsTheyWereIfAnotherFindsNoRoom) {
  for (const std::string arguments :
       {"check lag.yaml --report", "audit energies.csv --report", "simulate lag.yaml --plot",
        "linearize lag.yaml --export new --bode old.csv --plot", "linearize lag.yaml --bode",
        "fit decay.yaml states.csv --estimate r --plot"}) {
    SCOPED_TRACE(arguments);
    expect_failure(call(arguments + " /dev/full -o old"), "No space left");
    const Outcome json = call(arguments + " /dev/full --json");
    expect_failure(json, "No space left");
    EXPECT_EQ(nlohmann::json::parse(json.out)["verdict"], "error");
  }
}

TEST_F(AllResults, StayAsTheyWereUnderALimitOnTheSizeOfFiles) {
  for (const std::string arguments : every_call) {
    SCOPED_TRACE(arguments);
    // The limit does not hold for a pipe.
    const Outcome outcome = shell("(ulimit -f 0; PATH=; bondsim " + arguments + " -o old; echo exit $?) 2>&1 | cat");
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("File too large"), EndsWith("exit 2\n")));
    expect_no_change();
  }
}

TEST_F(AllResults, StayAsTheyWereIfThePipeIsClosed) {
  ASSERT_EQ(shell("mkfifo ../pipe").exit_code, 0);
  for (const std::string arguments : every_call) {
    SCOPED_TRACE(arguments);
    expect_failure(shell("PATH=; exec 3<>../pipe 4>../pipe 3<&-; bondsim " + arguments + " >&4"), "Broken pipe");
  }
}

TEST_F(AllResults, NeverReplaceAFileThatTheModelReads) {
  for (const char* arguments :
       {"simulate lag.yaml -o push.csv", "check lag.yaml -o parts.yaml", "draw lag.yaml --format dot -o push.csv",
        "equations lag.yaml -o ./lag.yaml", "linearize lag.yaml --bode push.csv", "simulate lag.cir -o load.inc",
        "import lag.cir -o load.inc", "check decay.yaml --trajectory states.csv -o states.csv"}) {
    SCOPED_TRACE(arguments);
    expect_failure(call(arguments), "would replace the input");
  }
}

TEST_F(AllResults, NeverReplaceEachOther) {
  for (const char* arguments : {"--bode new.svg --plot ./new.svg", "--export . -o A.mtx", "--export . --bode B.mtx"})
    expect_failure(call(std::string("linearize lag.yaml ") + arguments), "goes too");
}

TEST_F(AllResults, DoNotTakeThePlaceOfAClosedStream) {
  expect_failure(call("simulate lag.yaml --plot old.svg >&-"), "cannot write to standard output");
  EXPECT_EQ(call("simulate decay.yaml -v -o result 2>&-").exit_code, 0);
  EXPECT_EQ(read("result"), call("simulate decay.yaml").out);
}

}  // namespace
}  // namespace bondsim::cli::test

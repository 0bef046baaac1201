#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tests/support/program.hpp"

namespace bondsim::cli::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class OutputFile : public Program {};

TEST_F(OutputFile, IsReplacedAndKeepsItsPermissions) {
  constexpr auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  write("result", "old");
  fs::permissions(path("result"), permissions);
  EXPECT_EQ(run("simulate decay.yaml -o result").out, "");
  EXPECT_THAT(read("result"), StartsWith("t,v\n"));
  EXPECT_EQ(run("check decay.yaml -o result").out, "");
  EXPECT_THAT(read("result"), EndsWith("pass\n"));
  EXPECT_EQ(fs::status(path("result")).permissions(), permissions);
  EXPECT_THAT(new_files(), ElementsAre("result"));
}

TEST_F(OutputFile, SurvivesARunThatFails) {
  write("result", "old");
  const Outcome outcome = run("simulate blows_up.yaml -o result --json");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, StartsWith(R"({"verdict": "error")"));
  EXPECT_EQ(read("result"), "old");
  EXPECT_THAT(new_files(), ElementsAre("result"));
}

TEST_F(OutputFile, SurvivesAWriteThatFails) {
  write("result", "old");
  const Outcome outcome = shell("ulimit -f 2; bondsim simulate decay.yaml -o result");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write to result"));
  EXPECT_EQ(read("result"), "old");
  EXPECT_THAT(new_files(), ElementsAre("result"));
}

TEST_F(OutputFile, IsWrittenThroughASymbolicLink) {
  fs::create_symlink("target", path("link"));
  EXPECT_EQ(run("simulate decay.yaml -o link").exit_code, 0);
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_THAT(read("target"), StartsWith("t,v\n"));
}

TEST_F(OutputFile, MayBeStandardOutputOrAPipe) {
  EXPECT_THAT(shell("echo first; bondsim simulate decay.yaml -o /dev/stdout").out, StartsWith("first\nt,v\n"));
  EXPECT_THAT(shell("mkfifo pipe; cat pipe & bondsim simulate decay.yaml -o pipe; wait").out, StartsWith("t,v\n"));
  EXPECT_TRUE(fs::is_fifo(path("pipe")));
}

TEST_F(OutputFile, ReportsWhatCannotBeWritten) {
  EXPECT_THAT(run("check decay.yaml -o missing/result").err, HasSubstr("missing/result: No such file"));
  const Outcome full = run("check decay.yaml >/dev/full");
  EXPECT_EQ(full.exit_code, 2);
  EXPECT_THAT(full.err, HasSubstr("No space left"));
  EXPECT_THAT(shell("{ bondsim simulate decay.yaml --points 1e6; echo exit $? >&2; } | head -n 1").err,
              EndsWith("Broken pipe\nexit 2\n"));
}

class Signal : public Program {
 protected:
  /// Starts a run that would take days, and waits until rows have reached its temporary file.
  [[nodiscard]] pid_t start_long_run() const {
    write("../ring.yaml", R"(
elements:
  loop: 1
  coil: {type: I, inductance: 1}
  cap: {type: C, capacitance: 1, initial: {e: 1}}
  push: {type: Se, effort: sin(3 * t)}
bonds:
  - push -> loop -> coil, cap
)");
    const pid_t process = start_program("simulate ../ring.yaml --stop 1e11 --points 1e11 -o result --json");
    const auto has_rows = [&] { return !new_files().empty() && !fs::is_empty(path(new_files().front())); };
    while (!has_rows() && read("../err").empty()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return process;
  }
};

TEST_F(Signal, CtrlCStopsARunAndLeavesNoFile) {
  const pid_t process = start_long_run();
  kill(process, SIGINT);
  const Outcome outcome = wait_for(process);
  EXPECT_EQ(outcome.exit_code, 130);
  EXPECT_THAT(outcome.out, HasSubstr(R"("code":"interrupted")"));
  EXPECT_THAT(new_files(), IsEmpty());
}

TEST_F(Signal, TerminationSaysHowFarTheRunCame) {
  const pid_t process = start_long_run();
  kill(process, SIGTERM);
  const Outcome outcome = wait_for(process);
  EXPECT_EQ(outcome.exit_code, 128 + SIGTERM);
  EXPECT_THAT(outcome.err, HasSubstr("interrupted at t = "));
  EXPECT_THAT(outcome.out, HasSubstr(R"("code":"interrupted")"));
  EXPECT_THAT(new_files(), IsEmpty());
}

TEST_F(Signal, OthersLeaveNoFile) {
  for (const int signal : {SIGHUP, SIGUSR1, SIGALRM}) {
    write("../err", "");
    const pid_t process = start_long_run();
    kill(process, signal);
    EXPECT_EQ(wait_for(process).exit_code, 128 + signal);
    EXPECT_THAT(new_files(), IsEmpty());
  }
}

TEST_F(Signal, CtrlCStopsTheWaitForInput) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), S_IRWXU), 0);
  const pid_t process = start_program("check pipe --json");
  // This returns once the program has opened the other end.
  const int pipe = open(path("pipe").c_str(), O_WRONLY);
  kill(process, SIGINT);
  const Outcome outcome = wait_for(process);
  close(pipe);
  EXPECT_EQ(outcome.exit_code, 130);
  EXPECT_THAT(outcome.out, HasSubstr(R"("code":"interrupted")"));
}

}  // namespace
}  // namespace bondsim::cli::test

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "tests/support/memory_cap.hpp"
#include "tests/support/program.hpp"

namespace bondsim::cli::test {
namespace {

using bondsim::test::can_cap_memory;
using bondsim::test::memory_cap;
using ::testing::HasSubstr;

const std::string ladder_file = " " BONDSIM_SOURCE_DIR "/tools/bench/ladder.yaml ";

class CommandLimits : public Program {};

TEST_F(CommandLimits, AreRefusedByName) {
  write("fan.yaml", R"(
repeat:
  - for: {k: 1..11}
    elements: {"u[k]": {type: Sf, flow: 1}, "c[k]": {type: C, capacitance: 1}}
    bonds: ["u[k] -> c[k]"]
)");
  const std::pair<const char*, const char*> calls[] = {
      {"simulate decay.yaml --points 1000000000001", "--points takes a whole number from 2 to 1e12"},
      {"simulate decay.yaml --points 1e300", "--points takes a whole number from 2 to 1e12"},
      {"check decay.yaml --method discrete-gradient --step 0.999e-9", "the limit is 1e9"},
      {"sweep decay.yaml --vary r=1:2:1000000000001", "from 2 to 1e12"},
      {"sweep decay.yaml --vary r=1:2:1e12 --vary v0=1:2:1e12", "at most 1e12 runs"},
      {"sweep decay.yaml --vary 'r=normal(1,1)' --samples 1e30", "--samples takes a whole number from 1 to 1e12"},
      {"sweep decay.yaml --vary r=1,2 --threads 4097", "--threads takes a whole number from 1 to 4096"},
      {"linearize decay.yaml --dense-limit 2001", "--dense-limit takes a whole number from 0 to 2000"},
      {"linearize decay.yaml --frequencies 1:2:100001", "from 2 to 100000"},
      {"linearize decay.yaml --frequencies 1:2:1e30", "from 2 to 100000"},
      {"linearize fan.yaml --frequencies 1:2:1e5 --bode b.csv", "the limit is 1e+07"},
  };
  for (const auto& [call, words] : calls) {
    const Outcome outcome = shell(memory_cap() + "bondsim " + call + " -o result");
    EXPECT_EQ(outcome.exit_code, 2) << call;
    EXPECT_THAT(outcome.err, HasSubstr(words));
    EXPECT_THAT(new_files(), ::testing::ElementsAre("fan.yaml"));
  }
}

TEST_F(CommandLimits, LackOfMemoryIsAFinding) {
  if (!can_cap_memory) GTEST_SKIP() << "needs a memory cap";
  const Outcome outcome = shell(memory_cap(60) + "bondsim check" + ladder_file + "--set N=1e5 --json -o result");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("more memory than there is"));
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["findings"][0]["code"], "limit");
  EXPECT_THAT(new_files(), ::testing::IsEmpty());
}

TEST_F(CommandLimits, ASweepTakesNoMoreThreadsThanMemoryAllows) {
  const Outcome outcome = shell(memory_cap(300) + "bondsim sweep decay.yaml --vary r=1:2:200 --threads 200");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("200 pass"));
}

TEST_F(CommandLimits, APlotDoesNotKeepItsRows) {
  if (!can_cap_memory) GTEST_SKIP() << "needs a memory cap";
  write("data.csv", "t,v\n0,2\n0.5,1.2131\n1,0.7358\n");
  // As two doubles each, the rows would take 48 MB.
  const Outcome outcome =
      shell(memory_cap(45) + "bondsim fit decay.yaml data.csv --estimate r --plot fit.svg --points 3e6");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

}  // namespace
}  // namespace bondsim::cli::test

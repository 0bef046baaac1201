#include "tests/fuzz/readers.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace bondsim::fuzz {
namespace {

std::string sample(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(std::filesystem::path(BONDSIM_SOURCE_DIR) / name).rdbuf();
  return text.str();
}

// A reader that refused its seeds would leave the fuzzer nothing to start from.
TEST(Fuzz, EachReaderTakesASoundInputAndSurvivesItsBeginnings) {
  const std::vector<std::pair<std::string, std::string>> seeds{
      {"model", sample("models/dc_motor.yaml")},
      {"expression", "if(a[i + 1].q > 0 and not x, -sin(x)^2, 1e3 / max(x, y))"},
      {"unit", "4.7 kN·s/(m²*°C)"},
      {"netlist", sample("tests/fuzz/seeds/every_card.cir")},
      {"csv", "sep=;\ntime;\"F/kN\"\nms;\n0;1,5\n1;1,234\n"},
      {"matrix", sample("tests/fuzz/seeds/sparse.mtx")},
  };
  for (const auto& [reader, seed] : seeds) {
    EXPECT_TRUE(feed(reader, seed)) << reader;
    for (std::size_t size = 0; size < seed.size(); size += 1 + seed.size() / 100) {
      EXPECT_NO_THROW(feed(reader, seed.substr(0, size))) << seed.substr(0, size);
    }
  }
}

TEST(Fuzz, NoFileIsReadFromAnotherFolder) {
  // Were they read, they would be refused.
  EXPECT_TRUE(feed("model", "include: [\"\\x2fabsent.yaml\"]"));
  EXPECT_TRUE(feed("model", "tables: {load: {file: ../absent.csv}}"));
  EXPECT_TRUE(feed("netlist", "title\n.INC ..\\absent.cir"));
  EXPECT_FALSE(feed("netlist", "title\n.INC absent.cir"));
}

TEST(Fuzz, FormerFaultsAreRefused) {
  const std::vector<std::pair<std::string, std::string>> inputs{
      {"csv", "t,x [km]\n0,1e308\n"},
      {"matrix", "%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n"},
  };
  for (const auto& [reader, input] : inputs) EXPECT_FALSE(feed(reader, input)) << input;
}

}  // namespace
}  // namespace bondsim::fuzz

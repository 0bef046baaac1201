// Runs the program on every cases/GROUP/NAME.expect.json; expectations.hpp describes their keys.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tests/acceptance/expectations.hpp"
#include "tests/acceptance/process.hpp"

namespace bondsim::acceptance {
namespace {

constexpr const char* cases_folder = BONDSIM_SOURCE_DIR "/tests/acceptance/cases";
constexpr std::string_view case_suffix = ".expect.json";

/// Each case as GROUP/NAME.
std::vector<std::string> list_cases() {
  std::vector<std::string> cases;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cases_folder)) {
    const std::string path = entry.path().lexically_relative(cases_folder).string();
    if (path.ends_with(case_suffix)) cases.push_back(path.substr(0, path.size() - case_suffix.size()));
  }
  std::ranges::sort(cases);
  return cases;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '/', '_');
  std::ranges::replace(name, '-', '_');
  return name;
}

using Acceptance = testing::TestWithParam<std::string>;

TEST_P(Acceptance, Passes) {
  const std::filesystem::path file = std::filesystem::path(cases_folder) / (GetParam() + std::string(case_suffix));
  const nlohmann::json runs = nlohmann::json::parse(std::ifstream(file)).at("runs");
  ASSERT_FALSE(runs.empty());
  for (const nlohmann::json& run : runs) {
    auto command = run.at("args").get<std::vector<std::string>>();
    command.insert(command.begin(), BONDSIM_PROGRAM);
    for (const std::string& fault : find_faults(run, run_process(command, file.parent_path()))) {
      ADD_FAILURE() << "bondsim " << run.at("args") << ": " << fault;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, Acceptance, testing::ValuesIn(list_cases()), test_name);

}  // namespace
}  // namespace bondsim::acceptance

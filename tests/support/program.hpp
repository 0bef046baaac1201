#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace bondsim::cli::test {

struct Outcome {
  int exit_code = -1;  ///< 128 plus the signal's number, if one ended the process.
  std::string out;
  std::string err;
};

/// Runs the program from a shell, in a folder of its own that holds decay.yaml and blows_up.yaml.
///
/// decay.yaml is a capacitor of 1 F that starts at `v0` = 2 V and discharges through `r` = 1 ohm until t = 1.
/// blows_up.yaml follows q' = q², which from q = 1 has no solution past t = 1.
class Program : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// In `script`, `bondsim` is the program under test.
  [[nodiscard]] Outcome shell(const std::string& script) const { return wait_for(start(script)); }
  [[nodiscard]] Outcome run(const std::string& arguments) const { return wait_for(start_program(arguments)); }

  [[nodiscard]] pid_t start_program(const std::string& arguments) const { return start("exec \"$0\" " + arguments); }
  [[nodiscard]] Outcome wait_for(pid_t process) const;

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / "work" / name; }
  void write(const std::string& name, std::string_view text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// The names in the folder, but for the two models.
  [[nodiscard]] std::vector<std::string> new_files() const;

 private:
  [[nodiscard]] pid_t start(const std::string& script) const;

  std::filesystem::path folder_;
};

std::vector<std::string> split(std::string_view text, char separator);

}  // namespace bondsim::cli::test

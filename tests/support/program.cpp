#include "tests/support/program.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace bondsim::cli::test {

void Program::SetUp() {
  std::string name = (std::filesystem::temp_directory_path() / "bondsim-test-XXXXXX").string();
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  folder_ = name;
  std::filesystem::create_directory(path(""));
  write("decay.yaml", R"(name: Decay
parameters: {r: 1, v0: 2}
elements:
  node: 0
  cap: {type: C, capacitance: 1, initial: {e: v0}}
  load: {type: R, resistance: r}
bonds:
  - node -> cap, load
outputs: {v: cap.e}
simulation: {stop: 1}
)");
  write("blows_up.yaml", R"(elements:
  feed: {type: Sf, flow: cap.q^2}
  node: 0
  cap: {type: C, capacitance: 1, initial: {q: 1}}
bonds:
  - feed -> node -> cap
simulation: {stop: 2}
)");
}

void Program::TearDown() { std::filesystem::remove_all(folder_); }

pid_t Program::start(const std::string& script) const {
  const std::string whole = R"(bondsim() { "$0" "$@"; }; cd "$1" && exec </dev/null >../out 2>../err; )" + script;
  const std::string folder = path("").string();
  const pid_t process = fork();
  if (process < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (process > 0) return process;
  // A test that runs in the background, or under nohup, inherits these as ignored.
  for (const int signal : {SIGINT, SIGHUP}) std::signal(signal, SIG_DFL);
  execl("/bin/sh", "sh", "-c", whole.c_str(), BONDSIM_PROGRAM, folder.c_str(), nullptr);
  _exit(127);
}

Outcome Program::wait_for(pid_t process) const {
  int status = 0;
  EXPECT_EQ(waitpid(process, &status, 0), process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("../out"), read("../err")};
}

void Program::write(const std::string& name, std::string_view text) const { std::ofstream(path(name)) << text; }

std::string Program::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name)).rdbuf();
  return text.str();
}

std::vector<std::string> Program::new_files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path(""))) names.push_back(entry.path().filename());
  std::erase(names, "decay.yaml");
  std::erase(names, "blows_up.yaml");
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{std::string(text)};
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace bondsim::cli::test

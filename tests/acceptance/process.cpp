#include "tests/acceptance/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace bondsim::acceptance {
namespace {

constexpr unsigned time_limit_seconds = 60;
constexpr int could_not_start = 127;

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

void require(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

std::string contents(const File& file) {
  std::rewind(file.get());
  std::string text;
  std::array<char, 4096> buffer{};
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

ProcessResult run_process(std::vector<std::string> command, const std::filesystem::path& folder) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const File output(std::tmpfile());
  const File log(std::tmpfile());
  require(output && log, "tmpfile");

  const pid_t child = fork();
  require(child >= 0, "fork");
  if (child == 0) {
    alarm(time_limit_seconds);
    if (dup2(fileno(output.get()), STDOUT_FILENO) >= 0 && dup2(fileno(log.get()), STDERR_FILENO) >= 0 &&
        chdir(folder.c_str()) == 0) {
      execv(arguments.front(), arguments.data());
    }
    _exit(could_not_start);
  }
  int status = 0;
  require(waitpid(child, &status, 0) == child, "waitpid");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents(output), contents(log)};
}

}  // namespace bondsim::acceptance

#include "tools/src/process/interruption.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <string_view>

#include "tools/src/process/exit_code.hpp"

namespace bondsim::cli::interruption {
namespace {

constexpr unsigned seconds_to_finish_step = 2;

std::atomic<bool> deferring{false};
std::atomic<bool> requested{false};
std::array<std::atomic<const char*>, 32> files_to_remove{};
std::atomic<const char*> last_words{nullptr};

void remove_files() {
  for (const std::atomic<const char*>& file : files_to_remove) {
    if (const char* path = file) unlink(path);
  }
}

void replace_file(const char* before, const char* after) {
  for (std::atomic<const char*>& file : files_to_remove) {
    if (const char* expected = before; file.compare_exchange_strong(expected, after)) return;
  }
}

void write_if_possible(int descriptor, std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(descriptor, text.data(), text.size());
}

void exit_now(int /*signal*/) {
  remove_files();
  write_if_possible(STDERR_FILENO, "\nerror [interrupted]: stopped by Ctrl-C\n");
  if (const char* text = last_words) write_if_possible(STDOUT_FILENO, text);
  _exit(static_cast<int>(ExitCode::interrupted));
}

void on_interrupt(int signal) {
  if (!deferring || requested.exchange(true)) exit_now(signal);
  std::signal(SIGALRM, exit_now);
  alarm(seconds_to_finish_step);
}

void on_terminate(int signal) {
  remove_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A signal that the caller ignores, as nohup does, stays ignored.
void handle(int signal, void (*handler)(int)) {
  if (std::signal(signal, SIG_IGN) != SIG_IGN) std::signal(signal, handler);
}

}  // namespace

void install_handlers() {
  handle(SIGINT, on_interrupt);
  handle(SIGTERM, on_terminate);
  handle(SIGHUP, on_terminate);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void defer() { deferring = true; }

void stop_deferring() { deferring = false; }

bool is_requested() { return requested; }

void add_file_to_remove(const char* path) { replace_file(nullptr, path); }

void forget_file(const char* path) { replace_file(path, nullptr); }

void set_last_words(const char* text) { last_words = text; }

Shield::Shield() {
  sigset_t all{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous_);
}

Shield::~Shield() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

}  // namespace bondsim::cli::interruption

#include "tools/src/process/interruption.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "tools/src/process/exit_code.hpp"

namespace bondsim::cli::interruption {
namespace {

constexpr unsigned seconds_to_finish_step = 2;

std::atomic<bool> deferring{false};
std::atomic<int> stop_signal{0};
std::array<std::atomic<const char*>, 64> temporaries{};
std::atomic<pid_t> child{0};
std::atomic<const char*> last_words{nullptr};

void replace_temporary(const char* before, const char* after) {
  for (std::atomic<const char*>& temporary : temporaries) {
    if (const char* expected = before; temporary.compare_exchange_strong(expected, after)) return;
  }
}

void remove_path(const char* path) {
  if (unlink(path) != 0) rmdir(path);
}

/// The latest first, so that a folder is empty when its turn comes.
void clean_up() {
  for (std::size_t i = temporaries.size(); i-- > 0;) {
    if (const char* path = temporaries[i]) remove_path(path);
  }
  if (const pid_t process = child; process != 0) kill(process, SIGKILL);
}

[[noreturn]] void die_of(int signal) {
  clean_up();
  std::signal(signal, SIG_DFL);
  sigset_t none{};
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

void write_if_possible(int descriptor, std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(descriptor, text.data(), text.size());
}

[[noreturn]] void stop_now() {
  clean_up();
  // The writes wait for ever on a pipe that nobody reads.
  std::signal(SIGALRM, [](int /*signal*/) { end_process(); });
  sigset_t timer{};
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &timer, nullptr);
  alarm(1);
  write_if_possible(STDERR_FILENO, stop_signal == SIGINT ? "\nerror [interrupted]: stopped by Ctrl-C\n"
                                                         : "\nerror [interrupted]: stopped by a signal\n");
  if (const char* text = last_words) write_if_possible(STDOUT_FILENO, text);
  end_process();
}

void on_stop(int signal) {
  const bool is_repeated = stop_signal.exchange(signal) != 0;
  if (!deferring || (is_repeated && signal == SIGINT)) stop_now();
  if (is_repeated) return;
  std::signal(SIGALRM, [](int /*signal*/) { stop_now(); });
  alarm(seconds_to_finish_step);
}

/// A signal that is ignored, as under nohup, or that a sanitizer has taken, is left as it is.
void handle(int signal, void (*handler)(int)) {
  struct sigaction present {};
  if (sigaction(signal, nullptr, &present) == 0 && present.sa_handler == SIG_DFL) std::signal(signal, handler);
}

}  // namespace

void install_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle(signal, on_stop);
  for (const int signal : {SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2, SIGABRT, SIGSEGV}) handle(signal, die_of);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Deferral::Deferral() { deferring = true; }

Deferral::~Deferral() { deferring = false; }

bool is_requested() { return stop_signal != 0; }

void end_process() {
  if (const int signal = stop_signal; signal != SIGINT) die_of(signal);
  _exit(static_cast<int>(ExitCode::interrupted));
}

Temporary::Temporary(std::string path) : path_(std::move(path)) { replace_temporary(nullptr, path_.c_str()); }

Temporary::~Temporary() {
  if (path_.empty()) return;
  remove_path(path_.c_str());
  release();
}

void Temporary::release() {
  replace_temporary(path_.c_str(), nullptr);
  path_.clear();
}

void set_child(pid_t process) { child = process; }

void set_last_words(const char* text) { last_words = text; }

Shield::Shield() {
  sigset_t all{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous_);
}

Shield::~Shield() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

}  // namespace bondsim::cli::interruption

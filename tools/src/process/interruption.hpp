#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>

// What signals do. While a solver runs, Ctrl-C or a request to terminate stops it after its step, so that the message
// can give the time. At any other moment, at a second Ctrl-C, or if that step takes too long, the process ends at once.
namespace bondsim::cli::interruption {

/// Also turns a closed pipe and an exceeded file size into ordinary write errors.
void install_handlers();

/// During its life, a signal to stop at first only makes is_requested() true.
class Deferral {
 public:
  Deferral();
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  ~Deferral();
};

bool is_requested();
/// Ends the process as the signal asked: with the code 130 for Ctrl-C, and else by that signal itself.
[[noreturn]] void end_process();

/// A file or an empty folder that is removed with this object, also if a signal ends the process. Up to 64 at a time.
class Temporary {
 public:
  explicit Temporary(std::string path);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// It is not to be removed after all.
  void release();

 private:
  std::string path_;
};

/// Sets the process to kill if a signal ends this one; 0 for none.
void set_child(pid_t process);
/// Sets the text to write to standard output if a signal stops the process; null for none. It must stay in place.
void set_last_words(const char* text);

/// Holds back signals during its life.
class Shield {
 public:
  Shield();
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;
  ~Shield();

 private:
  sigset_t previous_{};
};

}  // namespace bondsim::cli::interruption

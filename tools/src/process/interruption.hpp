#pragma once

#include <csignal>

// What Ctrl-C and other signals do. While a solver runs, Ctrl-C asks it to stop after its step, so that the message
// can give the time. At any other moment, at a second Ctrl-C, or if that step takes too long, the process ends at once.
namespace bondsim::cli::interruption {

/// Also turns a closed pipe and an exceeded file size into ordinary write errors.
void install_handlers();

/// From now on, Ctrl-C only makes is_requested() true at first.
void defer();
void stop_deferring();
bool is_requested();

/// Adds a file, of up to 32, to remove if a signal ends the process. The text must stay in place until forget_file().
void add_file_to_remove(const char* path);
void forget_file(const char* path);
/// Sets the text to write to standard output if Ctrl-C ends the process; null for none. It must stay in place too.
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

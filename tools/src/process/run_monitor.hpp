#pragma once

#include <chrono>

#include "bondsim/simulation.hpp"
#include "tools/src/process/interruption.hpp"

namespace bondsim::cli {

/// Attends one run of the solver: logs its decisions, shows its progress if it takes long, and stops it at Ctrl-C.
class RunMonitor {
 public:
  /// `writes_to_terminal` says that the run's own output goes there, where a status line would get in its way.
  explicit RunMonitor(Options options, bool writes_to_terminal = false);
  RunMonitor(const RunMonitor&) = delete;
  RunMonitor& operator=(const RunMonitor&) = delete;
  ~RunMonitor();

  /// The options given, with this monitor's callbacks.
  [[nodiscard]] const Options& options() const { return options_; }

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);

  Options options_;
  Clock::time_point next_update_;
  interruption::Deferral deferral_;
};

}  // namespace bondsim::cli

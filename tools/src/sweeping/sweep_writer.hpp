#pragma once

#include <chrono>

#include "tools/src/call/request.hpp"
#include "tools/src/output/results.hpp"
#include "tools/src/output/table_writer.hpp"
#include "tools/src/sweeping/journal.hpp"
#include "tools/src/sweeping/row_format.hpp"

namespace bondsim::cli {

/// Takes a sweep's rows in order, and logs how it goes. A stream gets them at once; for a file, they wait in the
/// journal FILE.partial until the last has come.
class SweepWriter {
 public:
  SweepWriter(const Request& request, Paths inputs, const SweepPlan& plan, const RowFormat& format,
              const std::string& stamp, bool resumes);
  SweepWriter(const SweepWriter&) = delete;
  SweepWriter& operator=(const SweepWriter&) = delete;
  ~SweepWriter();

  /// The rows so far, with those of an earlier call.
  [[nodiscard]] std::size_t size() const { return size_; }
  void add(const Line& line);
  /// Makes the rows so far safe, and shows the progress.
  void flush();
  void finish(std::span<const Finding> warnings);
  /// Ends a stream properly, and throws an Error that says what became of the rows.
  [[noreturn]] void abandon(std::vector<Finding> findings);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Ending> count(std::string_view text);
  void log_cause(Ending ending, const std::string& cause) const;
  void show_progress();
  void open_table();
  void copy_journal();

  const Request& request_;
  const SweepPlan& plan_;
  const RowFormat& format_;
  std::size_t total_;
  std::optional<Results> results_;
  std::optional<TableWriter> table_;
  std::optional<Journal> journal_;
  std::size_t size_ = 0;
  std::size_t resumed_ = 0;
  Tally tally_{};
  std::size_t earlier_errors_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
};

}  // namespace bondsim::cli

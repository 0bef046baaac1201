#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "bondsim/sweep.hpp"

namespace bondsim::solvers {

/// Threads that work out rows in any order, for one reader that takes them in order.
class RowPool {
 public:
  struct Work {
    /// The number of the next row; none from the end on. It is called by one thread at a time.
    std::function<std::optional<std::size_t>()> next;
    /// It should return soon once `is_stopped` is true; its row is then dropped.
    std::function<SweepRow(std::size_t number, const std::atomic<bool>& is_stopped)> run;
  };

  /// At most `window` rows are begun and not yet taken.
  RowPool(Work work, std::size_t threads, std::size_t window);
  RowPool(const RowPool&) = delete;
  RowPool& operator=(const RowPool&) = delete;
  ~RowPool();

  /// Waits a moment, and gives the next rows, if any are ready; none after the last. Throws what `run` threw.
  std::optional<std::vector<SweepRow>> take();

 private:
  void serve();
  void work_through(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool is_worth_taking() const;

  Work work_;
  std::size_t window_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_rows_;
  std::deque<std::optional<SweepRow>> begun_;
  std::size_t running_ = 0;
  bool is_exhausted_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> is_stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace bondsim::solvers

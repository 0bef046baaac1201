#include "solvers/src/sweep/row_pool.hpp"

namespace bondsim::solvers {
namespace {

// The reader wakes by the clock, not for each row, so that it takes no core from the others.
constexpr std::chrono::milliseconds longest_wait{40};

}  // namespace

RowPool::RowPool(Work work, std::size_t threads, std::size_t window) : work_(std::move(work)), window_(window) {
  threads_.reserve(threads);
  try {
    while (threads_.size() < threads) threads_.emplace_back([this] { serve(); });
  } catch (const std::exception& error) {
    // Fewer threads give the same rows.
    if (threads_.empty())
      throw Error(Finding{.code = Code::limit, .message = std::string("cannot start a thread: ") + error.what()});
  }
}

RowPool::~RowPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  has_room_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::optional<std::vector<SweepRow>> RowPool::take() {
  std::unique_lock lock(mutex_);
  has_rows_.wait_for(lock, longest_wait, [this] { return failure_ || is_worth_taking(); });
  std::vector<SweepRow> rows;
  for (; !begun_.empty() && begun_.front(); begun_.pop_front()) rows.push_back(std::move(*begun_.front()));
  if (rows.empty() && failure_) std::rethrow_exception(failure_);
  if (rows.empty() && is_exhausted_ && begun_.empty()) return std::nullopt;
  has_room_.notify_all();
  return rows;
}

bool RowPool::is_worth_taking() const {
  return (is_exhausted_ && running_ == 0) || (2 * begun_.size() > window_ && begun_.front());
}

void RowPool::serve() {
  std::unique_lock lock(mutex_);
  try {
    work_through(lock);
  } catch (...) {
    if (!lock) lock.lock();
    if (!failure_) failure_ = std::current_exception();
  }
  has_rows_.notify_one();
}

void RowPool::work_through(std::unique_lock<std::mutex>& lock) {
  while (true) {
    has_room_.wait(lock, [this] { return is_stopped_ || begun_.size() < window_; });
    if (is_stopped_ || failure_) return;
    const std::optional<std::size_t> number = work_.next();
    is_exhausted_ = !number;
    if (is_exhausted_) return;
    // A deque leaves its entries in place when its ends change.
    std::optional<SweepRow>& place = begun_.emplace_back();
    ++running_;
    lock.unlock();
    SweepRow row = work_.run(*number, is_stopped_);
    lock.lock();
    --running_;
    place = std::move(row);
    if (is_worth_taking()) has_rows_.notify_one();
  }
}

}  // namespace bondsim::solvers

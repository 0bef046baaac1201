#include "graph/src/causality/elimination.hpp"

#include <queue>

namespace bondsim::graph {

void Elimination::add_row(std::vector<Entry> entries) {
  for (const Entry& entry : entries) {
    rows_of_[entry.wire].push_back(narrow(rows_.size()));
    ++counts_[entry.wire];
  }
  rows_.push_back(std::move(entries));
  is_independent_.push_back(false);
}

Elimination::Entry Elimination::choose_pivot(const std::vector<Entry>& row) const {
  double largest = 0;
  for (const Entry& entry : row) largest = std::max(largest, std::abs(entry.value));
  // A small pivot could only swamp other entries in a row of three or more, and only where it has many rows to enter.
  const auto cost = [&](const Entry& entry) {
    const bool is_unsafe = row.size() > 2 && counts_[entry.wire] > 1 && std::abs(entry.value) < 1e-3 * largest;
    return std::tuple{is_unsafe, counts_[entry.wire], -std::abs(entry.value)};
  };
  return *std::min_element(row.begin(), row.end(), [&](const Entry& a, const Entry& b) { return cost(a) < cost(b); });
}

void Elimination::subtract(std::size_t target, const std::vector<Entry>& row, const Entry& pivot) {
  constexpr double cancellation = 1e-11;
  std::vector<Entry>& own = rows_[target];
  const auto held = std::lower_bound(own.begin(), own.end(), pivot.wire,
                                     [](const Entry& entry, WireId wire) { return entry.wire < wire; });
  if (held == own.end() || held->wire != pivot.wire) return;
  const double factor = held->value / pivot.value;
  merged_.clear();
  auto next = own.begin();
  for (const auto [wire, value] : row) {
    for (; next != own.end() && next->wire < wire; ++next) merged_.push_back(*next);
    if (next == own.end() || next->wire != wire) {
      merged_.push_back({wire, -factor * value});
      rows_of_[wire].push_back(narrow(target));
      ++counts_[wire];
      continue;
    }
    const double before = (next++)->value;
    const double after = before - factor * value;
    if (wire != pivot.wire && std::abs(after) > cancellation * std::abs(before)) {
      merged_.push_back({wire, after});
    } else {
      --counts_[wire];
    }
  }
  merged_.insert(merged_.end(), next, own.end());
  own.assign(merged_.begin(), merged_.end());
}

void Elimination::pivot(std::size_t row) {
  if (rows_[row].empty()) return;
  const std::vector<Entry> entries = std::exchange(rows_[row], {});
  const Entry chosen = choose_pivot(entries);
  is_independent_[row] = true;
  is_pivot_[chosen.wire] = true;
  for (const Entry& entry : entries) --counts_[entry.wire];
  for (const std::uint32_t target : std::exchange(rows_of_[chosen.wire], {})) subtract(target, entries, chosen);
}

void Elimination::pivot_freely(std::size_t end) {
  // Markowitz's rule. A cost is brought up to date when its row comes first.
  const auto cost = [&](std::size_t row) -> std::size_t {
    return rows_[row].empty() ? 0 : rows_[row].size() * (counts_[choose_pivot(rows_[row]).wire] - 1);
  };
  using Candidate = std::pair<std::size_t, std::size_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  for (std::size_t row = 0; row < end; ++row) queue.emplace(cost(row), row);
  while (!queue.empty()) {
    const auto [listed, row] = queue.top();
    queue.pop();
    const std::size_t actual = cost(row);
    actual > listed ? static_cast<void>(queue.emplace(actual, row)) : pivot(row);
  }
}

}  // namespace bondsim::graph

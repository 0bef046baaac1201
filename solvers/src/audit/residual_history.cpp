#include "solvers/src/audit/residual_history.hpp"

#include <algorithm>
#include <cmath>

namespace bondsim::solvers {

ResidualHistory::ResidualHistory(double start)
    : start_(start), marks_{{start, 0, 0}, {start, 0, 0}}, peak_time_(start) {}

void ResidualHistory::add(double time, double residual, double scale) {
  constexpr std::size_t most_marks = 1024;
  if (!(std::abs(residual) <= peak_)) {
    peak_ = std::abs(residual);
    peak_time_ = time;
  }
  const double last_scale = marks_.back().scale;
  // The last mark moves along until it is far enough from the one before.
  if (marks_.back().time - marks_[marks_.size() - 2].time >= spacing_) marks_.emplace_back();
  marks_.back() = {time, residual, std::max(scale, last_scale)};
  if (marks_.size() < most_marks) return;
  spacing_ = (time - start_) / (most_marks / 4.0);
  const auto is_close = [&](const Mark& kept, const Mark& next) { return next.time - kept.time <= spacing_; };
  marks_.erase(std::unique(marks_.begin(), marks_.end() - 1, is_close), marks_.end() - 1);
}

std::optional<double> ResidualHistory::spike() const {
  const double window = (marks_.back().time - start_) / 20;
  const auto change = [](auto first, auto last) { return std::abs(last->residual - first->residual); };
  auto from = marks_.begin();
  auto to = from;
  for (auto first = marks_.begin(); first != marks_.end(); ++first) {
    for (auto last = first; last != marks_.end() && last->time - first->time <= window; ++last) {
      if (change(first, last) <= change(from, to)) continue;
      from = first;
      to = last;
    }
  }
  const auto earlier =
      std::find_if(marks_.begin(), from, [&](const Mark& mark) { return mark.time >= from->time - window; });
  const bool is_growth = change(earlier, from) * to->scale > change(from, to) * from->scale / 2;
  return change(from, to) > peak_ / 2 && !is_growth ? std::optional(to->time) : std::nullopt;
}

}  // namespace bondsim::solvers

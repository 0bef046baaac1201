#include "core/src/program/fixed_pivots.hpp"

#include <algorithm>
#include <cmath>

namespace bondsim::core {

std::optional<FixedPivots> FixedPivots::plan(Pattern pattern, std::span<const int> pivot_rows,
                                             std::span<const int> pivot_columns) {
  constexpr std::size_t most_rows = 150;
  const std::size_t size = pivot_rows.size();
  if (size > most_rows) return std::nullopt;

  FixedPivots result;
  std::vector<std::size_t> rank_of_row(size);
  for (std::size_t k = 0; k < size; ++k) {
    result.pivots_.push_back({0, 0, 0, static_cast<Place>(pivot_rows[k]), static_cast<Place>(pivot_columns[k])});
    rank_of_row[result.pivots_[k].source] = k;
  }
  // A cell is row · size + column, in the order of the pivots.
  std::vector<std::size_t> cells(pattern.rows.size());
  std::vector<char> is_filled(size * size);
  for (std::size_t k = 0; k < size; ++k) {
    const std::size_t column = result.pivots_[k].unknown;
    const auto end = static_cast<std::size_t>(pattern.starts[column + 1]);
    for (auto entry = static_cast<std::size_t>(pattern.starts[column]); entry < end; ++entry) {
      cells[entry] = rank_of_row[static_cast<std::size_t>(pattern.rows[entry])] * size + k;
      is_filled[cells[entry]] = 1;
    }
  }
  if (!result.lay_out(is_filled)) return std::nullopt;

  std::vector<Place> place_at(size * size);
  for (std::size_t at = 0; at < result.entries_.size(); ++at)
    place_at[result.entries_[at].row * size + result.entries_[at].column] = static_cast<Place>(at);
  for (const std::size_t cell : cells) result.places_.push_back(place_at[cell]);
  result.list_updates(place_at);
  result.factors_.resize(result.entries_.size());
  result.work_.resize(size);
  return result;
}

bool FixedPivots::lay_out(std::vector<char>& is_filled) {
  constexpr std::size_t most_operations = 20'000;
  const std::size_t size = pivots_.size();
  std::size_t operations = 0;
  for (Place k = 0; k < size && operations <= most_operations; ++k) {
    Pivot& pivot = pivots_[k];
    pivot.at = static_cast<Place>(entries_.size());
    entries_.push_back({k, k});
    for (Place row = k; ++row < size;) {
      if (is_filled[row * size + k] != 0) entries_.push_back({row, k});
    }
    pivot.right = static_cast<Place>(entries_.size());
    for (Place column = k; ++column < size;) {
      if (is_filled[k * size + column] != 0) entries_.push_back({k, column});
    }
    pivot.end = static_cast<Place>(entries_.size());
    for (std::size_t below = pivot.at + 1U; below < pivot.right; ++below) {
      for (std::size_t right = pivot.right; right < pivot.end; ++right, ++operations)
        is_filled[entries_[below].row * size + entries_[right].column] = 1;
    }
  }
  return operations <= most_operations;
}

void FixedPivots::list_updates(std::span<const Place> place_at) {
  for (const Pivot& pivot : pivots_) {
    for (std::size_t below = pivot.at + 1U; below < pivot.right; ++below) {
      for (std::size_t right = pivot.right; right < pivot.end; ++right)
        updated_.push_back(place_at[entries_[below].row * pivots_.size() + entries_[right].column]);
    }
  }
}

bool FixedPivots::factor(std::span<const double> values) {
  constexpr double largest_multiplier = 1e4;
  // Rows are in different units, so each is measured by its largest entry.
  std::vector<double>& row_sizes = work_;
  std::fill(row_sizes.begin(), row_sizes.end(), 0.0);
  std::fill(factors_.begin(), factors_.end(), 0.0);
  for (std::size_t entry = 0; entry < places_.size(); ++entry) {
    factors_[places_[entry]] = values[entry];
    double& size = row_sizes[entries_[places_[entry]].row];
    size = std::max(size, std::abs(values[entry]));
  }
  const Place* updated = updated_.data();
  for (std::size_t k = 0; k < pivots_.size(); ++k) {
    const Pivot pivot = pivots_[k];
    const double divisor = factors_[pivot.at];
    if (divisor == 0 || !std::isfinite(divisor)) return false;
    for (std::size_t below = pivot.at + 1U; below < pivot.right; ++below) {
      const double multiplier = factors_[below] /= divisor;
      if (!(std::abs(multiplier) * row_sizes[k] <= largest_multiplier * row_sizes[entries_[below].row])) return false;
      for (std::size_t right = pivot.right; right < pivot.end; ++right)
        factors_[*updated++] -= multiplier * factors_[right];
    }
  }
  return true;
}

void FixedPivots::solve(std::span<double> b) {
  for (std::size_t k = 0; k < pivots_.size(); ++k) work_[k] = b[pivots_[k].source];
  for (std::size_t k = 0; k < pivots_.size(); ++k) {
    const double known = work_[k];
    for (std::size_t below = pivots_[k].at + 1U; below < pivots_[k].right; ++below)
      work_[entries_[below].row] -= factors_[below] * known;
  }
  // From the right, since the unknown next to the pivot is the last to be known.
  for (std::size_t k = pivots_.size(); k-- > 0;) {
    double sum = work_[k];
    for (std::size_t right = pivots_[k].end; right-- > pivots_[k].right;)
      sum -= factors_[right] * work_[entries_[right].column];
    b[pivots_[k].unknown] = work_[k] = sum / factors_[pivots_[k].at];
  }
}

}  // namespace bondsim::core

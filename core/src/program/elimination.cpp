#include "core/src/program/elimination.hpp"

#include <numeric>

namespace bondsim::core {
namespace {

/// A weight of 0 stands for an entry that is not there.
class Elimination {
 public:
  Elimination(std::size_t size, const NodeArithmetic& arithmetic)
      : size_(size), arithmetic_(arithmetic), cells_(size * (size + 1), {arithmetic.unit, 0}), rows_(size) {
    std::iota(rows_.begin(), rows_.end(), 0U);
    columns_ = rows_;
  }

  /// The column after the last is the right-hand side.
  void add(std::size_t row, std::size_t column, Weighted value) { cell(row, column) = sum(cell(row, column), value); }

  std::optional<std::vector<Weighted>> solve() {
    std::vector<Lu::Place> pivots;
    while (!rows_.empty()) {
      const std::optional<Lu::Place> pivot = best_pivot();
      if (!pivot) return std::nullopt;
      clear_column(pivots.emplace_back(*pivot));
    }
    std::vector<Weighted> x(size_, {arithmetic_.unit, 0});
    std::for_each(pivots.rbegin(), pivots.rend(), [&](Lu::Place pivot) {
      Weighted rest = cell(pivot.row, size_);
      for (std::size_t j = 0; j < size_; ++j) rest = less_product(rest, cell(pivot.row, j), x[j]);
      x[pivot.column] = quotient(rest, cell(pivot.row, pivot.column));
    });
    return x;
  }

 private:
  Weighted& cell(std::size_t row, std::size_t column) { return cells_[row * (size_ + 1) + column]; }

  [[nodiscard]] Weighted sum(Weighted a, Weighted b) const {
    if (a.weight == 0 || b.weight == 0) return a.weight == 0 ? b : a;
    return a.node == b.node ? Weighted{a.node, a.weight + b.weight} : Weighted{arithmetic_.sum(a, b), 1};
  }

  /// from − a b
  [[nodiscard]] Weighted less_product(Weighted from, Weighted a, Weighted b) const {
    if (a.weight == 0 || b.weight == 0) return from;
    if (a.node == arithmetic_.unit) std::swap(a, b);
    return sum(from, {b.node == arithmetic_.unit ? a.node : arithmetic_.product(a.node, b.node), -a.weight * b.weight});
  }

  [[nodiscard]] Weighted quotient(Weighted a, Weighted b) const {
    if (a.weight == 0) return a;
    return {b.node == arithmetic_.unit ? a.node : arithmetic_.quotient(a.node, b.node), a.weight / b.weight};
  }

  /// The diagonal comes first, as that of a passive network needs no pivoting. Then a constant, which cannot pass
  /// through 0, and then the least fill-in by Markowitz's count.
  std::optional<Lu::Place> best_pivot() {
    std::vector<std::size_t> in_row(size_);
    std::vector<std::size_t> in_column(size_);
    std::vector<Lu::Place> candidates;
    for (const std::uint32_t row : rows_) {
      for (const std::uint32_t column : columns_) {
        if (cell(row, column).weight == 0) continue;
        candidates.push_back({row, column});
        ++in_row[row];
        ++in_column[column];
      }
    }
    if (candidates.empty()) return std::nullopt;
    const auto cost = [&](Lu::Place place) {
      return std::tuple(place.row != place.column, cell(place.row, place.column).node != arithmetic_.unit,
                        (in_row[place.row] - 1) * (in_column[place.column] - 1));
    };
    return *std::min_element(candidates.begin(), candidates.end(),
                             [&](Lu::Place a, Lu::Place b) { return cost(a) < cost(b); });
  }

  void clear_column(Lu::Place pivot) {
    std::erase(rows_, pivot.row);
    std::erase(columns_, pivot.column);
    for (const std::uint32_t row : rows_) {
      const Weighted multiplier = quotient(cell(row, pivot.column), cell(pivot.row, pivot.column));
      cell(row, pivot.column).weight = 0;
      for (const std::uint32_t j : columns_) cell(row, j) = less_product(cell(row, j), multiplier, cell(pivot.row, j));
      cell(row, size_) = less_product(cell(row, size_), multiplier, cell(pivot.row, size_));
    }
  }

  std::size_t size_;
  const NodeArithmetic& arithmetic_;
  std::vector<Weighted> cells_;
  std::vector<std::uint32_t> rows_;  ///< Those that have no pivot yet.
  std::vector<std::uint32_t> columns_;
};

}  // namespace

std::optional<std::vector<Weighted>> eliminate(std::span<const Lu::Place> places, std::span<const Weighted> entries,
                                               std::span<const Weighted> b, const NodeArithmetic& arithmetic) {
  Elimination elimination(b.size(), arithmetic);
  for (std::size_t k = 0; k < places.size(); ++k) elimination.add(places[k].row, places[k].column, entries[k]);
  for (std::size_t i = 0; i < b.size(); ++i) elimination.add(i, b.size(), b[i]);
  return elimination.solve();
}

}  // namespace bondsim::core

#include "core/src/program/supernodal_ldlt.hpp"

#include <algorithm>
#include <array>

#include "core/src/support/index.hpp"
#include "core/src/support/numbers.hpp"

namespace bondsim::core {
namespace {

/// The doubles in a register of AVX2. The loops over a panel's row are unrolled for each width up to this.
constexpr std::uint32_t widest_supernode = 4;
constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

template <std::size_t Width = 1, typename Work>
auto with_width(std::uint32_t width, const Work& work) {
  if constexpr (Width < widest_supernode) {
    if (width != Width) return with_width<Width + 1>(width, work);
  }
  return work(std::integral_constant<std::size_t, Width>{});
}

template <std::size_t Width>
void substitute_forward(const double* panel, std::span<const std::uint32_t> rows, double* x) {
  std::array<double, Width> known{};
  for (std::size_t i = 0; i < Width; ++i) {
    known[i] = x[rows[0] + i];
    for (std::size_t k = 0; k < i; ++k) known[i] -= panel[i * Width + k] * known[k];
    x[rows[0] + i] = known[i] * panel[i * Width + i];
  }
  for (std::size_t i = Width; i < rows.size(); ++i) {
    double sum = panel[i * Width] * known[0];
    for (std::size_t k = 1; k < Width; ++k) sum += panel[i * Width + k] * known[k];
    x[rows[i]] -= sum;
  }
}

template <std::size_t Width>
void substitute_back(const double* panel, std::span<const std::uint32_t> rows, double* x) {
  std::array<double, Width> sums{};
  for (std::size_t k = 0; k < Width; ++k) sums[k] = x[rows[0] + k];
  // From the bottom, since the nearest rows are the last to be known.
  for (std::size_t i = rows.size(); i-- > Width;) {
    for (std::size_t k = 0; k < Width; ++k) sums[k] -= panel[i * Width + k] * x[rows[i]];
  }
  for (std::size_t done = 0; done < Width; ++done) {
    const std::size_t i = Width - 1 - done;
    x[rows[0] + i] = sums[i];
    for (std::size_t k = 0; k < i; ++k) sums[k] -= panel[i * Width + k] * sums[i];
  }
}

}  // namespace

SupernodalLdlt::SupernodalLdlt(std::span<const int> starts, std::span<const int> rows, std::span<const int> order)
    : order_(order.begin(), order.end()), diagonal_(order.size()), row_in_panel_(order.size()), x_(order.size()) {
  const std::uint32_t size = narrow(order.size());
  std::vector<std::uint32_t> rank(size);
  for (std::uint32_t i = 0; i < size; ++i) rank[order_[i]] = i;
  const auto for_lower_entries = [&](const auto& visit) {
    for (std::uint32_t row = 0; row < size; ++row) {
      const auto end = static_cast<std::size_t>(starts[order_[row] + 1]);
      for (auto entry = static_cast<std::size_t>(starts[order_[row]]); entry < end; ++entry) {
        const std::uint32_t column = rank[static_cast<std::size_t>(rows[entry])];
        if (column <= row) visit(row, column, entry);
      }
    }
  };
  // A row of L holds the paths in the elimination tree from that row's entries in A up to the diagonal.
  std::vector<std::uint32_t> parents(size, no_index);
  std::vector<std::uint32_t> heights(size, 1);
  std::vector<std::uint32_t> last_row(size, no_index);
  for_lower_entries([&](std::uint32_t row, std::uint32_t column, std::size_t /*entry*/) {
    for (; column < row && last_row[column] != row; column = parents[column]) {
      if (parents[column] == no_index) parents[column] = row;
      last_row[column] = row;
      ++heights[column];
    }
  });
  find_supernodes(parents, heights);
  for_lower_entries([&](std::uint32_t row, std::uint32_t column, std::size_t entry) {
    const Supernode& own = supernodes_[supernode_of_[column]];
    for (std::uint32_t on_path = column; on_path < row;) {
      Supernode& node = supernodes_[supernode_of_[on_path]];
      if (rows_[node.first_row + node.height - 1] >= row) break;
      rows_[node.first_row + node.height++] = row;
      on_path = parents[rows_[node.first_row + node.width - 1]];
    }
    const std::uint32_t first = rows_[own.first_row];
    const std::size_t i = row < first + own.width ? row - first : own.height - 1;
    loads_.push_back({entry, own.first_value + i * own.width + column - first});
  });
}

/// Leaves each with room for all its rows, but only its own in place.
void SupernodalLdlt::find_supernodes(std::span<const std::uint32_t> parents, std::span<const std::uint32_t> heights) {
  std::size_t value_count = 0;
  for (std::uint32_t first = 0, end = 0; first < parents.size(); first = end) {
    ++end;
    while (end - first < widest_supernode && parents[end - 1] == end && heights[end - 1] == heights[end] + 1) ++end;
    supernode_of_.resize(end, narrow(supernodes_.size()));
    supernodes_.push_back({end - first, end - first, rows_.size(), value_count});
    for (std::uint32_t column = first; column < end; ++column) rows_.push_back(column);
    rows_.resize(supernodes_.back().first_row + heights[first]);
    value_count += std::size_t{heights[first]} * (end - first);
  }
  panels_.resize(value_count);
  waiting_.resize(supernodes_.size());
}

void SupernodalLdlt::wait_for_next(std::uint32_t id, std::uint32_t rows_done) {
  const Supernode& node = supernodes_[id];
  if (rows_done == node.height) return;
  std::uint32_t& first = first_waiting_[supernode_of_[rows_[node.first_row + rows_done]]];
  waiting_[id] = {first, rows_done};
  first = id;
}

/// Subtracts the source's part of L D Lᵀ from the target. Gives how many of the source's rows are then done.
template <std::size_t Width, std::size_t SourceWidth>
std::uint32_t SupernodalLdlt::update(const Supernode& target, std::uint32_t source) {
  const Supernode& node = supernodes_[source];
  const std::uint32_t* rows = rows_.data() + node.first_row;
  const double* from = panels_.data() + node.first_value;
  const std::uint32_t first_column = rows_[target.first_row];
  const std::size_t begin = waiting_[source].rows_done;
  std::array<std::array<double, Width>, SourceWidth> factors{};
  std::size_t end = begin;
  for (; end < node.height && rows[end] < first_column + Width; ++end) {
    for (std::size_t k = 0; k < SourceWidth; ++k)
      factors[k][rows[end] - first_column] = diagonal_[rows[0] + k] * from[end * SourceWidth + k];
  }
  for (std::size_t i = begin; i < node.height; ++i) {
    double* to = panels_.data() + target.first_value + row_in_panel_[rows[i]] * Width;
    std::array<double, Width> row{};
    for (std::size_t j = 0; j < Width; ++j) row[j] = to[j];
    for (std::size_t k = 0; k < SourceWidth; ++k) {
      for (std::size_t j = 0; j < Width; ++j) row[j] -= from[i * SourceWidth + k] * factors[k][j];
    }
    for (std::size_t j = 0; j < Width; ++j) to[j] = row[j];
  }
  return static_cast<std::uint32_t>(end);
}

template <std::size_t Width>
bool SupernodalLdlt::factor_panel(std::uint32_t id) {
  const Supernode& node = supernodes_[id];
  for (std::uint32_t i = 0; i < node.height; ++i) row_in_panel_[rows_[node.first_row + i]] = i;
  while (first_waiting_[id] != no_index) {
    const std::uint32_t source = first_waiting_[id];
    first_waiting_[id] = waiting_[source].next;
    wait_for_next(source, with_width(supernodes_[source].width,
                                     [&](auto width) { return update<Width, decltype(width)::value>(node, source); }));
  }
  double* panel = panels_.data() + node.first_value;
  // Turns the first entries of a row into those of L, and gives what that takes from the row's diagonal.
  const auto reduce = [panel](double* row, std::size_t count) {
    std::array<double, Width> scaled{};
    double taken = 0;
    for (std::size_t j = 0; j < count; ++j) {
      scaled[j] = row[j];
      for (std::size_t k = 0; k < j; ++k) scaled[j] -= scaled[k] * panel[j * Width + k];
      row[j] = scaled[j] * panel[j * Width + j];
      taken += scaled[j] * row[j];
    }
    return taken;
  };
  for (std::size_t i = 0; i < Width; ++i) {
    const double pivot = panel[i * Width + i] - reduce(panel + i * Width, i);
    if (!(pivot >= std::numeric_limits<double>::min())) return false;
    diagonal_[rows_[node.first_row + i]] = pivot;
    panel[i * Width + i] = 1 / pivot;
  }
  for (std::size_t i = Width; i < node.height; ++i) reduce(panel + i * Width, Width);
  wait_for_next(id, Width);
  return true;
}

BONDSIM_VECTORISED __attribute__((flatten)) bool SupernodalLdlt::factor_panels() {
  for (std::uint32_t id = 0; id < supernodes_.size(); ++id) {
    if (!with_width(supernodes_[id].width, [&](auto width) { return factor_panel<decltype(width)::value>(id); }))
      return false;
  }
  return true;
}

bool SupernodalLdlt::factor(std::span<const double> values) {
  std::fill(panels_.begin(), panels_.end(), 0.0);
  for (const auto [entry, place] : loads_) panels_[place] = values[entry];
  first_waiting_.assign(supernodes_.size(), no_index);
  return factor_panels();
}

BONDSIM_VECTORISED __attribute__((flatten)) void SupernodalLdlt::substitute() {
  for (const Supernode& node : supernodes_) {
    with_width(node.width, [&](auto width) {
      substitute_forward<decltype(width)::value>(&panels_[node.first_value], {&rows_[node.first_row], node.height},
                                                 x_.data());
    });
  }
  for (std::size_t id = supernodes_.size(); id-- > 0;) {
    const Supernode& node = supernodes_[id];
    with_width(node.width, [&](auto width) {
      substitute_back<decltype(width)::value>(&panels_[node.first_value], {&rows_[node.first_row], node.height},
                                              x_.data());
    });
  }
}

void SupernodalLdlt::solve(std::span<const double> scales, std::span<double> b) {
  for (std::size_t i = 0; i < x_.size(); ++i) x_[i] = b[order_[i]] * scales[order_[i]];
  substitute();
  for (std::size_t i = 0; i < x_.size(); ++i) b[order_[i]] = x_[i];
}

}  // namespace bondsim::core

#include "core/src/data/csv_layout.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/src/data/cell.hpp"
#include "core/src/data/heading.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/units/units.hpp"

namespace bondsim::core {
namespace {

constexpr std::size_t most_sampled_rows = 500;
constexpr std::size_t most_sampled_cells = 200'000;
constexpr std::size_t most_sampled_bytes = 4'000'000;

struct Counts {
  std::size_t numbers = 0;
  std::size_t texts = 0;
};

/// The first rows, as one separator splits them.
struct Sample {
  char separator = ',';
  std::vector<CsvRow> rows{};
  std::size_t cells = 0;
  std::size_t bytes = 0;
  std::vector<std::size_t> numeric_columns{};  ///< Those of the row with the most numbers.

  [[nodiscard]] bool is_enough() const {
    constexpr std::size_t fewest_rows = 5;
    if (!rows.empty() && rows.back().cells.size() > most_csv_columns && !numeric_columns.empty()) return true;
    return rows.size() >= most_sampled_rows ||
           (rows.size() >= fewest_rows && (cells >= most_sampled_cells || bytes >= most_sampled_bytes));
  }
};

std::vector<std::size_t> numeric_columns_of(const CsvRow& row) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < row.cells.size() && !row.is_comment; ++i) {
    if (read_cell(row.cells[i]).is_numeric()) columns.push_back(i);
  }
  return columns;
}

Sample sample_of(std::string_view text, char separator) {
  Sample sample{.separator = separator};
  CsvScanner scanner(text, separator);
  for (CsvRow row; !sample.is_enough() && scanner.next(row);) {
    std::vector<std::size_t> columns = numeric_columns_of(row);
    if (columns.size() >= sample.numeric_columns.size()) sample.numeric_columns = std::move(columns);
    sample.cells += row.cells.size();
    sample.bytes += row.text.size();
    sample.rows.push_back(std::exchange(row, {}));
  }
  return sample;
}

/// The one that Excel's `sep=;` names, or else the one that yields the most numbers in a row.
Sample best_sample(std::string_view text) {
  const std::string start = lower_case(text.substr(text.starts_with('"') ? 1 : 0, 5));
  if (start.size() == 5 && start.starts_with("sep=")) return sample_of(text, start[4]);
  const auto merit = [](const Sample& sample) {
    const bool splits = sample.cells > sample.rows.size();
    return std::pair(sample.numeric_columns.size(), sample.numeric_columns.empty() ? sample.cells : (splits ? 1 : 0));
  };
  Sample best = sample_of(text, '\t');
  for (const char separator : {';', ','}) {
    Sample other = sample_of(text, separator);
    if (merit(other) > merit(best)) best = std::move(other);
  }
  return best;
}

Counts counts_in(const CsvRow& row, std::span<const std::size_t> columns) {
  Counts counts;
  for (const std::size_t column : columns) {
    if (column >= row.cells.size()) break;
    const Cell cell = read_cell(row.cells[column]);
    counts.numbers += cell.is_numeric() ? 1U : 0U;
    counts.texts += cell.kind == Cell::Kind::text ? 1U : 0U;
  }
  return counts;
}

/// The last row that best names the numeric columns, above the first that fills them. A comment may be it.
std::optional<std::size_t> header_in(const Sample& sample) {
  const std::size_t width = sample.numeric_columns.size();
  if (width == 0) return sample.rows.empty() ? std::nullopt : std::optional(sample.rows.size() - 1);
  std::optional<std::size_t> header;
  std::pair<std::size_t, bool> best{1, false};
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const CsvRow& row = sample.rows[i];
    const Counts counts = counts_in(row, sample.numeric_columns);
    if (!row.is_comment && counts.texts == 0 && counts.numbers >= std::min<std::size_t>(width, 2)) break;
    const std::pair merit(std::min(counts.texts, width / 2 + 1), !row.is_comment);
    if (merit < best || (counts.numbers > 0 && header && merit == best)) continue;
    best = merit;
    header = i;
  }
  return header;
}

/// Whether `row` gives the units of the columns that `names` names. `t` is a name, not the tonne.
bool gives_units(const CsvRow& row, const CsvRow& names) {
  if (names.cells.size() < row.cells.size() || names.is_comment != row.is_comment) return false;
  bool has_unit = false;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const std::string& cell = row.cells[i];
    has_unit = has_unit || cell == "-";
    if (read_cell(cell).kind == Cell::Kind::empty) continue;
    const bool is_unit_cell =
        without_brackets(cell) != cell || (cell != "t" && !read_cell(cell).is_numeric() && is_unit(cell));
    if (!is_unit_cell || read_cell(names.cells[i]).kind != Cell::Kind::text) return false;
    has_unit = true;
  }
  return has_unit;
}

CsvRow with_units(CsvRow names, const CsvRow& units) {
  for (std::size_t i = 0; i < units.cells.size(); ++i) {
    const std::string_view unit = without_brackets(units.cells[i]);
    if (read_cell(unit).kind != Cell::Kind::empty) names.cells[i].append(" [").append(unit).append("]");
  }
  return names;
}

}  // namespace

CsvLayout find_layout(std::string_view text) {
  const Sample sample = best_sample(text);
  const std::optional<std::size_t> found = header_in(sample);
  if (!found) return {.separator = sample.separator, .header = std::nullopt};
  const std::vector<CsvRow>& rows = sample.rows;
  for (const std::size_t units : {*found + 1, *found}) {
    if (units > 0 && units < rows.size() && gives_units(rows[units], rows[units - 1])) {
      return {sample.separator, with_units(rows[units - 1], rows[units]), rows[units].line};
    }
  }
  return {sample.separator, rows[*found], rows[*found].line};
}

}  // namespace bondsim::core

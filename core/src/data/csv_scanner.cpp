#include "core/src/data/csv_scanner.hpp"

#include <algorithm>
#include <array>

#include "core/src/support/text.hpp"

namespace bondsim::core {

bool CsvScanner::next(CsvRow& row) {
  while (at_ < text_.size()) {
    read_row(row);
    if (!row.cells.empty() || row.has_open_quote) return true;
  }
  return false;
}

void CsvScanner::read_row(CsvRow& row) {
  const std::size_t start = at_;
  row.cells.clear();
  row.line = line_;
  row.has_open_quote = false;
  row.is_comment = take_comment_mark();

  std::size_t column = 0;
  do {
    const std::string_view cell = take_cell(row);
    if (!cell.empty() && row.cells.size() <= most_csv_columns) {
      row.cells.resize(std::min(column, most_csv_columns));
      row.cells.emplace_back(cell.substr(0, longest_csv_cell));
    }
    ++column;
  } while (take(separator_));

  row.text = text_.substr(start, at_ - start);
  take('\r');
  take('\n');
  ++line_;
}

bool CsvScanner::take_comment_mark() {
  skip_spaces();
  const std::string_view rest = text_.substr(at_);
  if (rest.starts_with("//")) return take('/') && take('/');
  if (!rest.starts_with('#')) return take('%');
  // What a spreadsheet writes for a failed formula is a cell.
  constexpr std::array<std::string_view, 6> error_values{"#N/A", "#DIV/", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return std::ranges::none_of(error_values, [&](std::string_view value) { return rest.starts_with(value); }) &&
         take('#');
}

std::string_view CsvScanner::take_cell(CsvRow& row) {
  skip_spaces();
  if (row.is_comment || !take('"')) return trimmed(take_rest_of_cell());
  if (!take_quoted()) {
    row.has_open_quote = true;
    return {};
  }
  return trimmed(unquoted_.append(take_rest_of_cell()));
}

std::string_view CsvScanner::take_rest_of_cell() {
  const std::string_view rest = text_.substr(at_);
  const auto ends_cell = [separator = separator_](char c) { return c == separator || c == '\n' || c == '\r'; };
  const std::string_view cell(rest.begin(), std::ranges::find_if(rest, ends_cell));
  at_ += cell.size();
  return cell;
}

bool CsvScanner::take_quoted() {
  unquoted_.clear();
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    if (c == '"' && !take('"')) return true;
    if (c == '\n' || (c == '\r' && !sees('\n'))) ++line_;
    if (unquoted_.size() < longest_csv_cell) unquoted_ += c;
  }
  return false;
}

bool CsvScanner::take(char expected) {
  if (!sees(expected)) return false;
  ++at_;
  return true;
}

void CsvScanner::skip_spaces() {
  while (sees(' ')) ++at_;
}

}  // namespace bondsim::core

#include "core/src/data/csv_scanner.hpp"

#include <algorithm>
#include <utility>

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
  while (take(" ")) {
  }
  // A spreadsheet's #N/A and #DIV/0! are cells.
  const std::string_view rest = text_.substr(at_);
  const bool is_error_value = rest.starts_with("#N/A") || rest.starts_with("#DIV/") || rest.starts_with("#VALUE!") ||
                              rest.starts_with("#REF!") || rest.starts_with("#NUM!");
  row.is_comment = !is_error_value && (take("#") || take("%") || take("//"));

  std::size_t column = 0;
  do {
    std::string cell = read_cell(row);
    if (!cell.empty() && row.cells.size() <= most_csv_columns) {
      row.cells.resize(std::min(column, most_csv_columns));
      row.cells.push_back(std::move(cell));
    }
    ++column;
  } while (take({&separator_, 1}));

  row.text = text_.substr(start, at_ - start);
  take("\r");
  take("\n");
  ++line_;
}

std::string CsvScanner::read_cell(CsvRow& row) {
  while (take(" ")) {
  }
  std::string cell = !row.is_comment && take("\"") ? read_quoted(row) : std::string();
  const std::size_t start = at_;
  while (at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
  cell += text_.substr(start, at_ - start);
  return std::string(trimmed(cell));
}

std::string CsvScanner::read_quoted(CsvRow& row) {
  std::string cell;
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    if (c == '"' && !take("\"")) return cell;
    if (c == '\n' || (c == '\r' && !text_.substr(at_).starts_with('\n'))) ++line_;
    cell += c;
  }
  row.has_open_quote = true;
  return {};
}

bool CsvScanner::take(std::string_view expected) {
  if (!text_.substr(at_).starts_with(expected)) return false;
  at_ += expected.size();
  return true;
}

}  // namespace bondsim::core

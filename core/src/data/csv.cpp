#include "core/src/data/csv.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>
#include <utility>

#include "core/src/data/cell.hpp"
#include "core/src/data/csv_layout.hpp"
#include "core/src/diagnostics/wording.hpp"

namespace bondsim {
namespace core {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t longest_shown_row = 200;

Finding fault_in(const std::string& file, const CsvRow& row, Code code, std::string message) {
  const bool can_show = row.text.size() <= longest_shown_row && row.text.find('\n') == std::string_view::npos;
  return {.code = code,
          .message = std::move(message),
          .location = {.file = file, .line = row.line, .source_line = std::string(can_show ? row.text : "")}};
}

void check_is_text(std::string_view text, const std::string& file) {
  std::string what;
  if (text.find('\0') != std::string_view::npos) what = "UTF-16 or no text at all";
  if (text.starts_with("PK\x03\x04") || text.starts_with("\xD0\xCF\x11\xE0")) what = "a workbook or an archive";
  if (what.empty()) return;
  throw Error(fault_in(file, {}, Code::syntax, "the file is " + what + "; save it as 'CSV UTF-8'"));
}

/// The marks that can only be decimal ones, as in 0,5 and 12.25.
struct DecimalMarks {
  bool point = false;
  bool comma = false;

  void note(char mark) {
    point = point || mark == '.';
    comma = comma || mark == ',';
  }
  [[nodiscard]] bool any() const { return point || comma; }
};

/// What the rest of the file must settle about a column's cells such as 1,234.
struct Doubts {
  DecimalMarks marks;
  std::vector<std::pair<char, Finding>> first_by_mark;
};

class NumberReader {
 public:
  NumberReader(std::string_view text, const std::string& file) : reader_(text, file) {
    data_.file = file;
    data_.header_line = reader_.header().line;
    for (const std::string& name : reader_.header().cells) data_.columns.push_back({.name = name});
    doubts_.resize(data_.columns.size());
  }

  Data read() && {
    for (CsvRow row; reader_.next(row);) {
      data_.lines.push_back(row.line);
      if (data_.lines.size() * data_.columns.size() > most_csv_cells) {
        throw Error(fault_in(data_.file, row, Code::limit,
                             "the table has more than the limit of " + std::to_string(most_csv_cells) +
                                 " cells; leave out rows or columns"));
      }
      for (std::size_t column = 0; column < row.cells.size(); ++column) add(row, column);
    }
    for (std::size_t column = 0; column < doubts_.size(); ++column) settle_doubts(column);
    return std::move(data_);
  }

 private:
  [[nodiscard]] Finding fault(const CsvRow& row, std::size_t column, std::string_view cause) const {
    return fault_in(
        data_.file, row, Code::syntax,
        in_quotes(row.cells[column]) + " in the column " + in_quotes(data_.columns[column].name) + std::string(cause));
  }

  void add(const CsvRow& row, std::size_t index) {
    const Cell cell = read_cell(row.cells[index]);
    Column& column = data_.columns[index];
    column.values.push_back(cell.value);
    if (column.fault) return;
    Doubts& doubts = doubts_[index];
    switch (cell.kind) {
      case Cell::Kind::empty:
        break;
      case Cell::Kind::number:
        doubts.marks.note(cell.mark);
        marks_.note(cell.mark);
        break;
      case Cell::Kind::doubtful:
        if (doubts.first_by_mark.empty() ||
            (doubts.first_by_mark.size() == 1 && doubts.first_by_mark[0].first != cell.mark)) {
          doubts.first_by_mark.emplace_back(
              cell.mark, fault(row, index,
                               " is ambiguous: its mark may be a decimal one or group thousands; save the numbers "
                               "without grouping, with decimal points and with commas between them"));
        }
        break;
      case Cell::Kind::grouped:
        column.fault = fault(row, index, " has its thousands grouped; save the numbers without grouping");
        break;
      case Cell::Kind::infinite:
        column.fault = fault(row, index, " is not a finite number");
        break;
      case Cell::Kind::text:
        column.fault = fault(row, index,
                             " is not a number; a unit belongs in the header, as in 'time [ms]', and a row of "
                             "remarks starts with #");
        break;
    }
  }

  /// The column's other cells decide, then the file's, then the custom that goes with the separator.
  void settle_doubts(std::size_t index) {
    Doubts& doubts = doubts_[index];
    DecimalMarks marks = doubts.marks.any() ? doubts.marks : marks_;
    if (!marks.any()) marks.note(reader_.separator() == ';' ? ',' : '.');
    for (auto& [mark, finding] : doubts.first_by_mark) {
      const bool is_decimal = marks.point != marks.comma && marks.point == (mark == '.');
      if (!is_decimal && !data_.columns[index].fault) data_.columns[index].fault = std::move(finding);
    }
  }

  CsvReader reader_;
  Data data_;
  std::vector<Doubts> doubts_;
  DecimalMarks marks_;
};

}  // namespace

CsvReader::CsvReader(std::string_view text, std::string file) : file_(std::move(file)), scanner_({}, ',') {
  check_is_text(text, file_);
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  CsvLayout layout = find_layout(text);
  scanner_ = CsvScanner(text, layout.separator);
  CsvRow row;
  if (text.find_first_not_of(",;\t\r\n ") == std::string_view::npos || !scanner_.next(row)) {
    throw Error(fault_in(file_, {}, Code::syntax, "the file is empty"));
  }
  if (!layout.header) {
    throw Error(fault_in(file_, row, Code::syntax, "the columns have no names; add a header such as 't,x' above them"));
  }
  header_ = std::move(*layout.header);
  if (header_.cells.size() > most_csv_columns) {
    throw Error(fault_in(file_, header_, Code::limit,
                         "the table has more than the limit of " + std::to_string(most_csv_columns) + " columns"));
  }
  while (row.line < layout.last_header_line && scanner_.next(row)) {
  }
}

bool CsvReader::next(CsvRow& row) {
  do {
    if (!scanner_.next(row)) return false;
  } while (row.is_comment);
  if (row.has_open_quote) throw Error(fault_in(file_, row, Code::syntax, "a quote in this row is never closed"));
  if (row.cells.size() > header_.cells.size()) {
    throw Error(fault_in(file_, row, Code::syntax,
                         "the row has " + std::to_string(row.cells.size()) + " cells, but the header in line " +
                             std::to_string(header_.line) + " names " + std::to_string(header_.cells.size()) +
                             "; name every column, and use ';' between numbers that have decimal commas"));
  }
  row.cells.resize(header_.cells.size());
  return true;
}

std::string read_csv_text(const std::filesystem::path& path) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= largest_csv_mebibytes << 20U) return;
    throw Error(fault_in(path.string(), {}, Code::limit,
                         "the file is larger than the limit of " + std::to_string(largest_csv_mebibytes) +
                             " MiB; leave out rows or columns"));
  };
  std::string text;
  std::error_code has_no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    check_size(size);
    text.reserve(size);
  }
  std::ifstream stream(path, std::ios::binary);
  for (std::array<char, 16384> block{}; stream;) {
    const auto count = static_cast<std::size_t>(stream.read(block.data(), block.size()).gcount());
    check_size(text.size() + count);
    text.append(block.data(), count);
  }
  if (stream.eof()) return text;
  throw Error(fault_in(path.string(), {}, Code::invalid_model,
                       "cannot read the file: " + std::generic_category().message(errno)));
}

Data parse_csv(std::string_view text, const std::string& file) { return NumberReader(text, file).read(); }

}  // namespace core

Data read_csv(const std::filesystem::path& path) { return core::parse_csv(core::read_csv_text(path), path.string()); }

}  // namespace bondsim

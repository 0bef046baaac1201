#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bondsim::core {

constexpr std::size_t most_csv_columns = 1'000'000;

struct CsvRow {
  std::vector<std::string> cells;  ///< Without quotes and surrounding blanks. One more than the limit, at most.
  std::string_view text;           ///< As written, without the line break.
  int line = 0;
  bool is_comment = false;  ///< The cells are then what follows the comment's mark.
  bool has_open_quote = false;
};

/// Splits text into rows and cells, and passes over rows in which every cell is empty.
class CsvScanner {
 public:
  CsvScanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  [[nodiscard]] char separator() const { return separator_; }
  /// False at the end. Empty cells at the end of the row are left out.
  bool next(CsvRow& row);

 private:
  void read_row(CsvRow& row);
  std::string read_cell(CsvRow& row);
  std::string read_quoted(CsvRow& row);
  bool take(std::string_view expected);

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  int line_ = 1;
};

}  // namespace bondsim::core

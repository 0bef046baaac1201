#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bondsim::core {

constexpr std::size_t most_csv_columns = 1'000'000;
/// A cell is cut to this many bytes, and is then no number.
constexpr std::size_t longest_csv_cell = 10'000;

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
  bool take_comment_mark();
  /// Valid until the next call.
  std::string_view take_cell(CsvRow& row);
  std::string_view take_rest_of_cell();
  /// Up to the closing quote, into `unquoted_`. False if there is none.
  bool take_quoted();
  [[nodiscard]] bool sees(char expected) const { return at_ < text_.size() && text_[at_] == expected; }
  bool take(char expected);
  void skip_spaces();

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  int line_ = 1;
  std::string unquoted_;
};

}  // namespace bondsim::core

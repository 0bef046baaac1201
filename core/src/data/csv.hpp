#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bondsim/data.hpp"
#include "core/src/data/columns.hpp"
#include "core/src/data/csv_scanner.hpp"

// The one reader of CSV. For numbers: `const Data data = read_csv(path); ColumnFinder columns(data);`.
namespace bondsim::core {

constexpr std::size_t largest_csv_mebibytes = 256;
constexpr std::size_t most_csv_cells = 25'000'000;

/// The rows under the header as text, one at a time, without comments and empty rows. Everything here throws Error.
class CsvReader {
 public:
  /// `text` must outlive the reader; `file` is for messages.
  CsvReader(std::string_view text, std::string file);

  [[nodiscard]] const CsvRow& header() const { return header_; }
  [[nodiscard]] char separator() const { return scanner_.separator(); }
  /// False at the end. The row has as many cells as the header.
  bool next(CsvRow& row);

 private:
  std::string file_;
  CsvScanner scanner_;
  CsvRow header_;
};

/// The bytes of a file, up to the limit.
std::string read_csv_text(const std::filesystem::path& path);

/// What read_csv() gives for a file with this text.
Data parse_csv(std::string_view text, const std::string& file);

}  // namespace bondsim::core

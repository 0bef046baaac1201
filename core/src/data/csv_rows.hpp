#pragma once

#include "bondsim/finding.hpp"
#include "core/src/data/csv_scanner.hpp"

namespace bondsim::core {

/// The rows under the header as text, one at a time, without comments and empty rows. Everything here throws Error.
class CsvRows {
 public:
  /// `text` must outlive it; `file` is for messages. A table past the limits is refused here, before any row is given.
  CsvRows(std::string_view text, std::string file);

  [[nodiscard]] const CsvRow& header() const { return header_; }
  [[nodiscard]] char separator() const { return scanner_.separator(); }
  /// False at the end. The row has as many cells as the header.
  bool next(CsvRow& row);

  [[nodiscard]] Finding fault_at(const CsvRow& row, std::string message, Code code = Code::syntax) const;

 private:
  void require_text(std::string_view text) const;
  void require_within_limits(std::string_view text) const;

  std::string file_;
  CsvScanner scanner_;
  CsvRow header_;
};

}  // namespace bondsim::core

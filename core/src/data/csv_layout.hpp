#pragma once

#include <optional>
#include <string_view>

#include "core/src/data/csv_scanner.hpp"

namespace bondsim::core {

/// Where the table lies in a CSV text, judged from its first rows.
struct CsvLayout {
  char separator = ',';
  std::optional<CsvRow> header;  ///< A row of units under the names has been joined to them: "Time [ms]".
  int last_header_line = 0;
};

CsvLayout find_layout(std::string_view text);

}  // namespace bondsim::core

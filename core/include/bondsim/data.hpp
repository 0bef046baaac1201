#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bondsim/finding.hpp"

namespace bondsim {

/// One quantity of a table, a value for each row.
struct Column {
  /// Found in any letter case. It may end in the unit of the values, as in "Time [ms]"; without one they are in SI.
  std::string name{};
  std::vector<double> values{};    ///< NaN stands for an empty cell.
  std::optional<Finding> fault{};  ///< Why a file's column is not numbers. Thrown only if the column is used.
};

/// Columns of equal length that were measured, or computed by another program.
/// In code: `Data{.columns = {{"t", times}, {"mass.f", speeds}}}`.
struct Data {
  std::vector<Column> columns{};
  std::string file{};        ///< For messages, like the two below; all three may be left empty.
  int header_line = 0;       ///< The line that names the columns.
  std::vector<int> lines{};  ///< The line of each row.
};

/// The columns of a CSV file as programs and spreadsheets save it; docs/data.md has the rules.
/// Throws Error if the file cannot be read or holds no table.
Data read_csv(const std::filesystem::path& path);

}  // namespace bondsim

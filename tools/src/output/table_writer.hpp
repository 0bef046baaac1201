#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/src/output/json_stream.hpp"
#include "tools/src/process/failure.hpp"

namespace bondsim::cli {

/// The header of a CSV file, without its line break. Each name stays text, in a spreadsheet too.
std::string csv_header(std::span<const std::string> names);

/// Appends a number that reads back exactly. One that is not finite is an empty cell, or null in JSON.
void append_cell(std::string& row, double value, bool is_json);

/// Streams rows as CSV, or as a JSON object with the members `columns` and `rows`.
class TableWriter {
 public:
  TableWriter(Destination& destination, std::vector<std::string> columns, bool is_json);

  void add(double time, std::span<const double> values);
  /// A row that is a line of CSV or a JSON array already, without its line break.
  void add(std::string_view row);

  /// Ends the table. `add_members` adds what follows the rows in JSON.
  void close(const std::function<void(JsonStream&)>& add_members);
  /// Ends the table of a run that could not go on. Its rows show how it went wrong, but must not replace a file.
  void abandon(const Failure& failure);

 private:
  void start();

  Destination& destination_;
  std::vector<std::string> columns_;
  bool is_json_;
  bool has_started_ = false;
  std::optional<JsonStream> json_;
  std::string row_;
};

}  // namespace bondsim::cli

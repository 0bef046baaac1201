#include "tools/src/output/table_writer.hpp"

#include <cmath>
#include <utility>

#include "core/src/support/text.hpp"
#include "tools/src/output/findings_json.hpp"

namespace bondsim::cli {
namespace {

std::string header_cell(std::string_view name) {
  // A spreadsheet would run such a cell as a formula; the apostrophe marks it as text.
  const bool looks_like_formula = name.find_first_of("=+-@\t\r") == 0;
  if (!looks_like_formula && name.find_first_of(",;\" \t\r\n") == std::string_view::npos) return std::string(name);
  std::string cell = looks_like_formula ? "\"'" : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

std::string csv_header(std::span<const std::string> names) {
  std::string line;
  for (const char* separator = ""; const std::string& name : names)
    line.append(std::exchange(separator, ",")).append(header_cell(name));
  return line;
}

void append_cell(std::string& row, double value, bool is_json) {
  if (std::isfinite(value)) {
    core::append_exactly(row, value);
  } else if (is_json) {
    row += "null";
  }
}

TableWriter::TableWriter(Destination& destination, std::vector<std::string> columns, bool is_json)
    : destination_(destination), columns_(std::move(columns)), is_json_(is_json) {}

/// The header waits for the first row, so that a run that cannot start writes no CSV.
void TableWriter::start() {
  if (std::exchange(has_started_, true)) return;
  if (!is_json_) return destination_.write(csv_header(columns_) + '\n');
  json_.emplace(destination_).member("columns", columns_);
  json_->open_array("rows");
}

void TableWriter::add(double time, std::span<const double> values) {
  start();
  row_ = is_json_ ? "[" : "";
  append_cell(row_, time, is_json_);
  for (const double value : values) append_cell(row_ += ',', value, is_json_);
  is_json_ ? json_->item_text(row_ += ']') : destination_.write(row_ += '\n');
}

void TableWriter::add(std::string_view row) {
  start();
  is_json_ ? json_->item_text(row) : destination_.write(row_.assign(row) += '\n');
}

void TableWriter::close(const std::function<void(JsonStream&)>& add_members) {
  if (!is_json_) return;
  start();
  json_->close();
  add_members(*json_);
  json_->close();
}

void TableWriter::abandon(const Failure& failure) {
  if (!destination_.is_stream()) return;
  close([&](JsonStream& json) { add_failure(json, failure); });
  destination_.close();
}

}  // namespace bondsim::cli

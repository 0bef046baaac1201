#include "tools/src/output/csv_output.hpp"

#include <string>
#include <string_view>

#include "core/src/support/text.hpp"

namespace bondsim::cli {

std::string header_cell(std::string_view name) {
  // A spreadsheet would run such a cell as a formula; the apostrophe marks it as text.
  const bool looks_like_formula = name.find_first_of("=+-@\t\r") == 0;
  if (!looks_like_formula && name.find_first_of(",;\" \t\r\n") == std::string_view::npos) return std::string(name);
  std::string cell = looks_like_formula ? "\"'" : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

namespace {

class CsvTable final : public TableWriter {
 public:
  // The header waits for the first row, so that a run that cannot start writes nothing.
  CsvTable(Destination& destination, std::span<const Output> columns) : destination_(&destination) {
    for (const Output& column : columns) pending_.append(",").append(header_cell(column.name));
    pending_ += '\n';
  }

  void row(double time, std::span<const double> values) override {
    core::append_exactly(pending_, time);
    for (const double value : values) core::append_exactly(pending_ += ',', value);
    destination_->write(pending_ += '\n');
    pending_.clear();
  }

  void close(const SolverSummary& /*solver*/, std::span<const Finding> /*warnings*/) override {}
  void close(const Error& /*error*/) override {}

 private:
  Destination* destination_;
  std::string pending_ = "t";
};

}  // namespace

std::unique_ptr<TableWriter> csv_table(Destination& destination, std::span<const Output> columns) {
  return std::make_unique<CsvTable>(destination, columns);
}

}  // namespace bondsim::cli

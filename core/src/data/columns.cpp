#include "core/src/data/columns.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/units/symbols.hpp"

namespace bondsim::core {

ColumnFinder::ColumnFinder(const Data& data) : data_(&data), found_as_(data.columns.size()) {
  if (!data.columns.empty()) rows_ = data.columns[0].values.size();
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    if (const std::size_t size = data.columns[i].values.size(); size != rows_) {
      throw header_error(Code::invalid_model, "the column " + in_quotes(name(i)) + " has " + std::to_string(size) +
                                                  " values, but " + in_quotes(name(0)) + " has " +
                                                  std::to_string(rows_));
    }
    by_lower_name_[lower_case(name(i))].push_back(i);
    const Heading& heading = headings_.emplace_back(split_heading(name(i)));
    if (heading.name != name(i)) by_lower_name_[lower_case(heading.name)].push_back(i);
  }
}

void ColumnFinder::keep_whole(std::string_view header) {
  for (const std::size_t i : matches(header, true)) {
    if (name(i) != header) continue;
    if (heading(i).name != header) std::erase(by_lower_name_[lower_case(heading(i).name)], i);
    headings_[i] = {name(i)};
  }
}

std::vector<std::size_t> ColumnFinder::matches(std::string_view wanted, bool exactly) const {
  const auto entry = by_lower_name_.find(lower_case(wanted));
  if (entry == by_lower_name_.end()) return {};
  std::vector<std::size_t> columns = entry->second;
  std::erase_if(columns, [&](std::size_t i) {
    if (exactly) return name(i) != wanted && heading(i).name != wanted;
    return !found_as_[i].empty() && found_as_[i] != wanted;
  });
  // Beside `x`, `x/m` is a quotient.
  const auto is_quotient = [&](std::size_t i) { return heading(i).is_bare; };
  if (!std::ranges::all_of(columns, is_quotient)) std::erase_if(columns, is_quotient);
  return columns;
}

std::optional<std::size_t> ColumnFinder::find(std::string_view wanted) {
  std::vector<std::size_t> columns = matches(wanted, true);
  if (columns.empty()) columns = matches(wanted, false);
  if (columns.empty()) return std::nullopt;
  if (columns.size() > 1) {
    throw header_error(Code::invalid_model, "the columns " + std::to_string(columns[0] + 1) + " and " +
                                                std::to_string(columns[1] + 1) + " are both named " +
                                                in_quotes(wanted) + "; rename or remove one");
  }
  found_as_[columns[0]] = wanted;
  return columns[0];
}

std::size_t ColumnFinder::require(std::string_view wanted) {
  if (const auto column = find(wanted)) return *column;
  NearestSpelling nearest(wanted);
  std::vector<std::string> names;
  for (const Column& column : data_->columns) {
    nearest.consider(split_heading(column.name).name);
    if (!column.name.empty()) names.push_back(in_quotes(column.name));
  }
  const std::string present = names.size() == 1
                                  ? "the only one is " + names[0] + " (',', ';' or a tab separates columns)"
                                  : "the columns are " + (names.empty() ? "none" : listed(names, "and", 12));
  throw header_error(Code::unknown_name, "there is no column " + in_quotes(wanted) + "; " + present + nearest.hint());
}

std::size_t ColumnFinder::time() {
  // Beside `Time`, `T` is a temperature.
  return require(matches("t", true).empty() && !matches("time", false).empty() ? "time" : "t");
}

std::optional<Unit> ColumnFinder::unit(std::size_t column) const {
  const std::string_view text = heading(column).unit;
  if (text.empty() || text == "-") return std::nullopt;
  try {
    return parse_unit(text);
  } catch (const TextFault& fault) {
    throw header_error(fault.code, "in the unit of the column " + in_quotes(name(column)) + ": " + fault.message);
  }
}

std::optional<Finding> ColumnFinder::doubt_of_unit(std::size_t column) const {
  const std::string_view word = heading(column).unknown_unit;
  if (word.empty()) return std::nullopt;
  const std::string nearest = nearest_unit(word);
  return Finding{.severity = Severity::warning,
                 .code = Code::unit_mismatch,
                 .message = in_quotes(word) + " is no unit, so the column " + in_quotes(name(column)) +
                            " would not be converted" +
                            (nearest.empty() ? "." : "; did you mean " + in_quotes(nearest) + "?") + " Write " +
                            in_quotes(name(column) + " [-]") + " for numbers that are to stay as they are",
                 .location = locate_header()};
}

std::optional<Unit> ColumnFinder::fitting_unit(std::size_t column, std::string_view si_unit) const {
  const std::optional<Unit> given = unit(column);
  const Heading& parts = heading(column);
  if (si_unit.empty() || !is_unit(si_unit)) {
    if (!parts.is_doubtful) return given;
    throw header_error(Code::syntax,
                       "it is unclear whether " + in_quotes(parts.unit) + " is the unit of the column " +
                           in_quotes(name(column)) + "; put the unit in brackets, as in 'V [L]', or write " +
                           in_quotes(name(column) + " [-]") + " for numbers that are to stay as they are");
  }
  if (const std::optional<Finding> doubt = doubt_of_unit(column); doubt && !nearest_unit(parts.unknown_unit).empty())
    throw header_error(Code::unknown_name, doubt->message);
  if (!given) return std::nullopt;
  const Unit wanted = parse_unit(si_unit);
  const std::string demand = "the column " + in_quotes(name(column)) + " should be in " + std::string(si_unit);
  if (given->dimension != wanted.dimension)
    throw header_error(Code::unit_mismatch, demand + ", or another unit of that dimension");
  if (given->is_cyclic && wanted.is_angular) {
    throw header_error(
        Code::unit_mismatch,
        demand + ", and its unit does not say whether it counts turns or radians; write rpm, rev/s or rad/s");
  }
  return given;
}

std::vector<double> ColumnFinder::values(std::size_t column, std::string_view si_unit) const {
  const Column& source = data_->columns[column];
  if (source.fault) throw Error(*source.fault);
  const std::optional<Unit> given = fitting_unit(column, si_unit);
  std::vector<double> numbers = source.values;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (given) numbers[row] = given->to_si(numbers[row]);
    if (std::isinf(numbers[row]))
      throw error_at(row, "the column " + in_quotes(source.name) + " is infinite" + (given ? " in SI units" : ""));
  }
  return numbers;
}

std::vector<double> ColumnFinder::filled_values(std::size_t column, std::string_view si_unit) const {
  std::vector<double> numbers = values(column, si_unit);
  const auto gap = std::ranges::find_if(numbers, [](double value) { return std::isnan(value); });
  if (gap == numbers.end()) return numbers;
  throw error_at(
      static_cast<std::size_t>(gap - numbers.begin()),
      "the column " + in_quotes(name(column)) + " has a gap (an empty cell or NaN); fill it or remove the row");
}

std::vector<std::string> ColumnFinder::unused() const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < found_as_.size(); ++i) {
    if (found_as_[i].empty() && !name(i).empty()) names.push_back(name(i));
  }
  return names;
}

Location ColumnFinder::locate(std::size_t row) const {
  return {.file = data_->file, .line = row < data_->lines.size() ? data_->lines[row] : 0};
}

Error ColumnFinder::header_error(Code code, std::string message) const {
  return Error(Finding{.code = code, .message = std::move(message), .location = locate_header()});
}

Error ColumnFinder::error_at(std::size_t row, const std::string& message) const {
  const Location location = locate(row);
  const std::string place = location.line == 0 ? "in row " + std::to_string(row + 1) + ", " : "";
  return Error(Finding{.message = place + message, .location = location});
}

}  // namespace bondsim::core

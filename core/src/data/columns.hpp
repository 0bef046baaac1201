#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bondsim/data.hpp"
#include "core/src/data/heading.hpp"
#include "core/src/units/units.hpp"

namespace bondsim::core {

/// Finds the columns of Data by name and gives their numbers in SI. Faults are thrown as Error, with their line.
class ColumnFinder {
 public:
  /// `data` must outlive the finder. Throws if the columns differ in length.
  explicit ColumnFinder(const Data& data);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// The header as written, with its unit.
  [[nodiscard]] const std::string& name(std::size_t column) const { return data_->columns[column].name; }
  [[nodiscard]] const Heading& heading(std::size_t column) const { return headings_[column]; }
  /// A column with just this header has no unit in it: `mass.p/m` may be the name of an output.
  void keep_whole(std::string_view header);

  /// The column with exactly that name, or else one in another letter case that no other name has found: ask for the
  /// time first, so that `T` does not find `t`. Throws if there are two.
  std::optional<std::size_t> find(std::string_view wanted);
  /// Throws if there is none, with the nearest spelling and the columns that there are.
  std::size_t require(std::string_view wanted);
  /// Requires `t` or `time`.
  std::size_t time();

  /// The unit in the header, if it gives one. Throws if that is no unit.
  [[nodiscard]] std::optional<Unit> unit(std::size_t column) const;
  /// A warning, if the header may hold a unit that was not understood, as `F/kNN` does.
  [[nodiscard]] std::optional<Finding> doubt_of_unit(std::size_t column) const;
  /// NaN for an empty cell. If both the header and the caller give a unit, their dimensions must agree.
  [[nodiscard]] std::vector<double> values(std::size_t column, std::string_view si_unit = {}) const;
  /// The same, but an empty cell is a fault.
  [[nodiscard]] std::vector<double> filled_values(std::size_t column, std::string_view si_unit = {}) const;

  /// The named columns that nothing has found.
  [[nodiscard]] std::vector<std::string> unused() const;
  [[nodiscard]] Location locate(std::size_t row) const;
  [[nodiscard]] Location locate_header() const { return {.file = data_->file, .line = data_->header_line}; }
  /// An error at a row, whose message gives the row's number if the data have no lines.
  [[nodiscard]] Error error_at(std::size_t row, const std::string& message) const;

 private:
  [[nodiscard]] std::vector<std::size_t> matches(std::string_view wanted, bool exactly) const;
  [[nodiscard]] Error header_error(Code code, std::string message) const;
  /// The column's unit, if its header gives one that fits `si_unit`. Throws if it gives another.
  [[nodiscard]] std::optional<Unit> fitting_unit(std::size_t column, std::string_view si_unit) const;

  const Data* data_;
  std::size_t rows_ = 0;
  std::unordered_map<std::string, std::vector<std::size_t>> by_lower_name_;
  std::vector<Heading> headings_;
  std::vector<std::string> found_as_;
};

}  // namespace bondsim::core

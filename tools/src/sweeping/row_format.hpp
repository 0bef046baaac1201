#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bondsim/sweep.hpp"

namespace bondsim::cli {

enum class Ending : std::uint8_t { pass, fail, error };
inline constexpr std::array<std::string_view, 3> ending_names{"pass", "fail", "error"};
/// The number of runs with each ending.
using Tally = std::array<std::size_t, ending_names.size()>;

/// A row as it is written, and what the log says about it.
struct Line {
  std::string text;   ///< One line, without its break.
  std::string cause;  ///< Empty for a run that passes.
};

/// The rows of a sweep as text: lines of CSV, or JSON arrays.
class RowFormat {
 public:
  RowFormat(const SweepPlan& plan, std::span<const std::string> outputs, bool is_json);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] Line line(const SweepRow& row) const;
  /// None unless `text` can be the row of that number.
  [[nodiscard]] std::optional<Ending> ending_of(std::string_view text, std::size_t number) const;

 private:
  [[nodiscard]] std::string opening(std::span<const double> parameters) const;

  const SweepPlan& plan_;
  bool is_json_;
  std::size_t leading_numbers_;  ///< The columns before the verdict.
  std::vector<std::string> columns_;
};

}  // namespace bondsim::cli

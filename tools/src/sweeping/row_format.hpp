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

/// The text of a sweep's result, as CSV or JSON.
class RowFormat {
 public:
  RowFormat(const SweepPlan& plan, std::span<const std::string> outputs, bool is_json);

  [[nodiscard]] Line line(const SweepRow& row) const;
  /// None unless `text` can be the row of that number.
  [[nodiscard]] std::optional<Ending> ending_of(std::string_view text, std::size_t number) const;

  /// One line, without its break.
  [[nodiscard]] const std::string& head() const { return head_; }
  /// What a row adds to the result; the first brings the head.
  [[nodiscard]] std::string placed(std::string_view text, std::size_t number) const;
  [[nodiscard]] std::string tail(const Tally& tally, std::span<const Finding> warnings) const;
  [[nodiscard]] std::string tail(const Error& error) const;

 private:
  void append(std::string& text, double value) const;
  [[nodiscard]] std::string opening(std::span<const double> parameters) const;

  const SweepPlan& plan_;
  bool is_json_;
  std::size_t column_count_;
  std::string head_;
};

}  // namespace bondsim::cli

#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/src/support/thinned_curve.hpp"
#include "tools/src/plot/plot.hpp"

namespace bondsim::cli::plot {

Curve curve_through(std::string name, std::string unit, const std::vector<core::ThinnedCurve::Point>& points);

/// Makes a figure of the first columns of a table that streams by, in bounded memory.
class RowCurves {
 public:
  /// Adds the next column, or only counts it if there are enough.
  void add_column(const std::string& name, const std::string& unit);
  void add_row(double time, std::span<const double> values);

  [[nodiscard]] Figure figure(const std::string& title) const;

 private:
  struct Column {
    std::string name;
    std::string unit;
    core::ThinnedCurve values{};
    core::ThinnedCurve gaps{};  ///< The times at which it is not finite.
  };

  [[nodiscard]] static Curve curve_of(const Column& column);

  std::vector<Column> columns_;
  std::size_t column_count_ = 0;
};

}  // namespace bondsim::cli::plot

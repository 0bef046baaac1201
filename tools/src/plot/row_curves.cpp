#include "tools/src/plot/row_curves.hpp"

#include <limits>

namespace bondsim::cli::plot {

Curve curve_through(std::string name, std::string unit, const std::vector<core::ThinnedCurve::Point>& points) {
  Curve curve{std::move(name), std::move(unit)};
  for (const auto [time, value] : points) {
    curve.times.push_back(time);
    curve.values.push_back(value);
  }
  return curve;
}

void RowCurves::add_column(const std::string& name, const std::string& unit) {
  constexpr std::size_t most_columns = 16;
  if (++column_count_ <= most_columns) columns_.push_back({name, unit});
}

void RowCurves::add_row(double time, std::span<const double> values) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (std::isfinite(values[i])) {
      columns_[i].values.add(time, values[i]);
    } else {
      columns_[i].gaps.add(time, 0);
    }
  }
}

Curve RowCurves::curve_of(const Column& column) {
  using Point = core::ThinnedCurve::Point;
  std::vector<Point> points = column.values.points();
  for (const Point gap : column.gaps.points()) points.push_back({gap.time, std::numeric_limits<double>::quiet_NaN()});
  std::ranges::stable_sort(points, {}, &Point::time);
  return curve_through(column.name, column.unit, points);
}

Figure RowCurves::figure(const std::string& title) const {
  std::vector<Curve> curves;
  for (const Column& column : columns_) curves.push_back(curve_of(column));
  Figure figure{.title = title, .panels = panels_by_unit(std::move(curves))};
  if (column_count_ > columns_.size()) {
    figure.note = "The first " + std::to_string(columns_.size()) + " of " + std::to_string(column_count_) +
                  " columns; choose others with --vars.";
  }
  return figure;
}

}  // namespace bondsim::cli::plot

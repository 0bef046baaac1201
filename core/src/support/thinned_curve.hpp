#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace bondsim::core {

/// A curve of any number of points, in bounded memory. Of each bucket of time it keeps the lowest and the highest
/// point, so no spike is lost. A curve of few points is kept whole.
class ThinnedCurve {
 public:
  struct Point {
    double time;
    double value;
  };

  /// The span is cut into between half of `buckets` and all of them.
  explicit ThinnedCurve(std::size_t buckets = 1024) : buckets_(std::max<std::size_t>(buckets, 2)) {}

  /// Times must not fall. A point that is not finite is left out.
  void add(double time, double value) {
    if (!std::isfinite(time) || !std::isfinite(value)) return;
    points_.push_back({time, value});
    if (points_.size() >= 4 * most_points()) points_ = thinned();
  }

  [[nodiscard]] std::size_t most_points() const { return 2 * buckets_ + 4; }
  /// At most most_points() of those that were added, in their order, with the first and the last.
  [[nodiscard]] std::vector<Point> points() const { return points_.size() > most_points() ? thinned() : points_; }

 private:
  [[nodiscard]] std::vector<Point> thinned() const {
    // Widths are powers of two, so that each bucket is made of whole earlier ones.
    const double start = points_.front().time;
    int exponent = 0;
    std::frexp((points_.back().time - start) / static_cast<double>(buckets_), &exponent);
    const auto bucket = [&](auto point) { return std::floor(std::ldexp(point->time - start, -exponent)); };
    const auto is_lower = [](const Point& a, const Point& b) { return a.value < b.value; };

    std::vector<Point> kept;
    for (auto first = points_.begin(), end = first; first != points_.end(); first = end) {
      const double index = bucket(first);
      while (end != points_.end() && bucket(end) == index) ++end;
      const auto [lowest, highest] = std::minmax_element(first, end, is_lower);
      // The line across empty buckets must still start and end where it did.
      const bool follows_gap = first == points_.begin() || bucket(first - 1) < index - 1;
      const bool precedes_gap = end == points_.end() || bucket(end) > index + 1;
      for (auto point = first; point != end; ++point) {
        const bool is_edge = (follows_gap && point == first) || (precedes_gap && point == end - 1);
        if (is_edge || point == lowest || point == highest) kept.push_back(*point);
      }
    }
    return kept;
  }

  std::size_t buckets_;
  std::vector<Point> points_;
};

}  // namespace bondsim::core

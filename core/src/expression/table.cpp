#include "core/src/expression/table.hpp"

namespace bondsim::core {
namespace {

/// The number of knots up to x: the piece that x lies in, where piece 0 is before the first knot.
std::size_t piece_of(std::span<const double> knots, double x) {
  return static_cast<std::size_t>(std::upper_bound(knots.begin(), knots.end(), x) - knots.begin());
}

/// A polynomial on each piece, in the distance from the knot at its start; piece 0 counts from the first knot too.
class Piecewise final : public Function {
 public:
  using Knots = std::shared_ptr<const std::vector<double>>;

  /// The coefficients are by rising power, then by piece.
  Piecewise(std::string name, Knots knots, std::vector<std::vector<double>> coefficients)
      : name_(std::move(name)), knots_(std::move(knots)), coefficients_(std::move(coefficients)) {
    std::vector<std::vector<double>> slopes(coefficients_.begin() + 1, coefficients_.end());
    for (std::size_t power = 1; power < slopes.size(); ++power) {
      for (double& each : slopes[power]) each *= static_cast<double>(power + 1);
    }
    if (!slopes.empty()) slope_ = std::make_shared<Piecewise>(name_ + "'", knots_, std::move(slopes));
  }

  [[nodiscard]] double value(std::span<const double> x) const override {
    if (std::isnan(x[0])) return x[0];
    const std::size_t piece = piece_of(*knots_, x[0]);
    const double distance = x[0] - (*knots_)[std::max<std::size_t>(piece, 1) - 1];
    double sum = coefficients_.back()[piece];
    for (std::size_t power = coefficients_.size() - 1; power-- > 0;) sum = sum * distance + coefficients_[power][piece];
    return sum;
  }

  [[nodiscard]] Term partial(std::span<const Term> x, std::size_t /*which*/) const override {
    return slope_ ? x[0].builder().call(slope_, x) : x[0].literal(0);
  }

  /// Only for a staircase, within one step.
  [[nodiscard]] Interval bounds(std::span<const Interval> x) const override {
    const std::size_t piece = piece_of(*knots_, x[0].low);
    if (slope_ || piece != piece_of(*knots_, x[0].high)) return {};
    return {coefficients_[0][piece], coefficients_[0][piece]};
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::span<const double> knots() const override { return *knots_; }

 private:
  std::string name_;
  Knots knots_;
  std::vector<std::vector<double>> coefficients_;
  std::shared_ptr<const Function> slope_;
};

/// ∫dx / reach(x), where the reach is the least, over all corners, of the distance to it plus its shorter side.
class Pace final : public Function {
 public:
  explicit Pace(std::vector<double> corners)
      : corners_(std::move(corners)), reaches_(corners_.size(), infinity), paces_(corners_.size(), 0) {
    const std::size_t last = corners_.size() - 1;
    for (std::size_t i = 0; i < last; ++i) {
      reaches_[i] = std::min(reaches_[i], width(i));
      reaches_[i + 1] = width(i);
    }
    for (std::size_t i = 0; i < last; ++i) reaches_[i + 1] = std::min(reaches_[i + 1], reaches_[i] + width(i));
    for (std::size_t i = last; i-- > 0;) reaches_[i] = std::min(reaches_[i], reaches_[i + 1] + width(i));
    for (std::size_t i = 0; i < last; ++i) paces_[i + 1] = paces_[i] + within(i, width(i));
  }

  [[nodiscard]] double value(std::span<const double> x) const override {
    const std::size_t piece = piece_of(corners_, x[0]);
    if (piece == 0) return -std::log1p((corners_[0] - x[0]) / reaches_[0]);
    const double distance = x[0] - corners_[piece - 1];
    return paces_[piece - 1] +
           (piece == corners_.size() ? std::log1p(distance / reaches_.back()) : within(piece - 1, distance));
  }

  [[nodiscard]] Interval bounds(std::span<const Interval> x) const override {
    return hull({value(std::array{x[0].low}), value(std::array{x[0].high})});
  }

  /// It only paces the solver, which never differentiates it.
  [[nodiscard]] Term partial(std::span<const Term> x, std::size_t /*which*/) const override {
    return x[0].literal(not_a_number);
  }

 private:
  [[nodiscard]] double width(std::size_t i) const { return corners_[i + 1] - corners_[i]; }

  /// From corner i on, the reach grows to a ridge and shrinks to the next corner's.
  [[nodiscard]] double within(std::size_t i, double distance) const {
    const double ridge = (width(i) + reaches_[i + 1] - reaches_[i]) / 2;
    const double rising = std::log1p(std::min(distance, ridge) / reaches_[i]);
    return distance <= ridge ? rising
                             : rising + std::log((reaches_[i] + ridge) / (reaches_[i + 1] + width(i) - distance));
  }

  std::vector<double> corners_;
  std::vector<double> reaches_;
  std::vector<double> paces_;
};

/// A triangle wave with its zeros at the corners.
std::shared_ptr<const Function> signed_distance(std::span<const double> corners) {
  auto knots = std::make_shared<std::vector<double>>(1, corners[0]);
  std::vector<double> levels{0, 0};
  std::vector<double> slopes{-1, -1};
  for (std::size_t i = 1; i < corners.size(); ++i) {
    const double half = (corners[i] - corners[i - 1]) / 2;
    knots->push_back(corners[i - 1] + half);
    levels.push_back(slopes.back() * half);
    slopes.push_back(-slopes.back());
  }
  return std::make_shared<Piecewise>("distance", knots, std::vector{std::move(levels), std::move(slopes)});
}

/// From each corner, goes on for as long as one line stays near all the points passed.
std::vector<double> corners_of(const TablePoints& points) {
  constexpr std::size_t longest_short_table = 1000;
  const auto& [name, x, y, x_unit, y_unit] = points;
  if (x.size() <= longest_short_table) return x;
  const auto [lowest, highest] = std::minmax_element(y.begin(), y.end());
  const double near = 1e-5 * (*highest - *lowest);
  std::vector<double> corners{x[0]};
  Interval slopes;
  for (std::size_t corner = 0, i = 1; i < x.size(); ++i) {
    if (!slopes.holds((y[i] - y[corner]) / (x[i] - x[corner]))) {
      corners.push_back(x[corner = i - 1]);
      slopes = {};
    }
    const double run = x[i] - x[corner];
    slopes = {std::max(slopes.low, (y[i] - y[corner] - near) / run),
              std::min(slopes.high, (y[i] - y[corner] + near) / run)};
  }
  corners.push_back(x.back());
  return corners;
}

}  // namespace

/// The least and the greatest of any run of values, in logarithmic time: a segment tree.
class TableFunction::Extremes {
 public:
  explicit Extremes(std::span<const double> values) : tree_(2 * values.size()) {
    for (std::size_t i = 0; i < values.size(); ++i) tree_[values.size() + i] = {values[i], values[i]};
    for (std::size_t i = values.size(); i-- > 1;) tree_[i] = joined(tree_[2 * i], tree_[2 * i + 1]);
  }

  /// Widens `seen` by the values from `first` to before `end`.
  [[nodiscard]] Interval around(Interval seen, std::size_t first, std::size_t end) const {
    for (first += tree_.size() / 2, end += tree_.size() / 2; first < end; first /= 2, end /= 2) {
      if (first % 2 == 1) seen = joined(seen, tree_[first++]);
      if (end % 2 == 1) seen = joined(seen, tree_[--end]);
    }
    return seen;
  }

 private:
  static Interval joined(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

  std::vector<Interval> tree_;
};

TableFunction::TableFunction(TablePoints points, bool is_extrapolated)
    : points_(std::move(points)), extremes_(std::make_shared<Extremes>(points_.y)) {
  const auto& [name, x, y, x_unit, y_unit] = points_;
  std::vector<double> levels(y.size() + 1, y[0]);
  std::copy(y.begin(), y.end(), levels.begin() + 1);
  std::vector<double> slopes(levels.size(), 0);
  std::vector<double> half_slopes(levels.size(), 0);
  std::vector<double> areas(levels.size(), 0);
  const auto strip = [&](std::size_t piece) {
    return piece == 0 ? 0 : (points_.x[piece] - points_.x[piece - 1]) * (levels[piece] + levels[piece + 1]) / 2;
  };
  for (std::size_t i = 1; i < x.size(); ++i) {
    slopes[i] = (y[i] - y[i - 1]) / (x[i] - x[i - 1]);
  }
  if (is_extrapolated && x.size() > 1) outer_slopes_ = {slopes[1], slopes[x.size() - 1]};
  slopes.front() = outer_slopes_[0];
  slopes.back() = outer_slopes_[1];
  for (std::size_t i = 0; i < slopes.size(); ++i) half_slopes[i] = slopes[i] / 2;
  // Summed outwards from 0, so that a small energy keeps its digits.
  const std::size_t middle = piece_of(x, 0);

  const double to_zero = -x[std::max<std::size_t>(middle, 1) - 1];
  areas[middle] = -to_zero * (levels[middle] + half_slopes[middle] * to_zero);
  for (std::size_t i = middle + 1; i < areas.size(); ++i) areas[i] = areas[i - 1] + strip(i - 1);
  for (std::size_t i = middle; i-- > 0;) areas[i] = areas[i + 1] - strip(i);

  const auto knots = std::make_shared<const std::vector<double>>(x);
  slope_ = std::make_shared<Piecewise>(name + "'", knots, std::vector<std::vector<double>>{std::move(slopes)});
  area_ = std::make_shared<Piecewise>("∫" + name, knots,
                                      std::vector{std::move(areas), std::move(levels), std::move(half_slopes)});

  const auto corners = std::make_shared<const std::vector<double>>(corners_of(points_));
  std::vector<double> signs(corners->size() + 1, 1);
  for (std::size_t i = 1; i < signs.size(); i += 2) signs[i] = -1;
  breakpoint_ = std::make_shared<Piecewise>(name, corners, std::vector<std::vector<double>>{std::move(signs)});
  distance_ = signed_distance(*corners);
  pace_ = std::make_shared<Pace>(*corners);
}

double TableFunction::value(std::span<const double> arguments) const {
  const auto& [name, x, y, x_unit, y_unit] = points_;
  const double at = arguments[0];
  if (std::isnan(at)) return at;
  const std::size_t right = piece_of(x, at);
  if (right == 0 || right == x.size()) {
    const std::size_t end = right == 0 ? 0 : right - 1;
    const double slope = outer_slopes_[right == 0 ? 0 : 1];
    return slope == 0 ? y[end] : y[end] + slope * (at - x[end]);
  }
  // From the nearer point, so that a curve through 0 is accurate, and has the right sign, on both sides of it.
  const std::size_t near = at - x[right - 1] <= x[right] - at ? right - 1 : right;
  return y[near] + (at - x[near]) / (x[right] - x[right - 1]) * (y[right] - y[right - 1]);
}

Term TableFunction::partial(std::span<const Term> arguments, std::size_t /*which*/) const {
  return arguments[0].builder().call(slope_, arguments);
}

Interval TableFunction::bounds(std::span<const Interval> arguments) const {
  const auto [low, high] = arguments[0];
  return extremes_->around(hull({value(std::array{low}), value(std::array{high})}), piece_of(points_.x, low),
                           piece_of(points_.x, high));
}

Term TableFunction::area(Term x) const { return x.builder().call(area_, std::array{x}); }

std::vector<double> TableFunction::corners() const { return corners_of(points_); }

Term TableFunction::breakpoint(Term x) const { return x.builder().call(breakpoint_, std::array{x}); }

Term TableFunction::distance_from_corner(Term x) const { return x.builder().call(distance_, std::array{x}); }

Term TableFunction::pace(Term x) const { return x.builder().call(pace_, std::array{x}); }

const TableFunction* table_in(const Expression& law, const Instruction& instruction) {
  return instruction.op == Op::call ? dynamic_cast<const TableFunction*>(law.calls[instruction.index].function.get())
                                    : nullptr;
}

}  // namespace bondsim::core

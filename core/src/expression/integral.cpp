#include <numbers>

#include "core/src/expression/functions.hpp"
#include "core/src/expression/table.hpp"
#include "core/src/support/clenshaw_curtis.hpp"

namespace bondsim::core {
namespace {

/// One adaptive quadrature of a law over one of its arguments.
class Quadrature {
 public:
  Quadrature(const Law& law, std::span<double> arguments, std::size_t variable)
      : law_(law), arguments_(arguments), variable_(variable) {}

  double over(double from, double to, int depth = 0) {
    static const ClenshawCurtis<16> rule;
    double sum = 0;
    double error = 0;
    double size = 0;
    Interval seen{infinity, -infinity};
    for (std::size_t k = 0; k < rule.nodes.size(); ++k) {
      arguments_[variable_] = k + 1 == rule.nodes.size() ? to : from + (to - from) * rule.nodes.at(k);
      double value = law_.value(arguments_);
      // A singularity at the lower end may be integrable, as that of log(q) is.
      if (k == 0 && !std::isfinite(value)) value = 0;
      seen = {std::min(seen.low, value), std::max(seen.high, value)};
      sum += rule.weights.at(k) * value;
      error += rule.error_weights.at(k) * value;
      size += rule.weights.at(k) * std::abs(value);
    }
    if (!std::isfinite(sum)) return not_a_number;
    const double width = std::abs(to - from);
    scale_ = std::max(scale_, size * width);
    // The estimate belongs to the coarse rule: where that is good to 1e-9, the fine one is exact to rounding.
    const bool is_smooth =
        std::abs(error) <= 1e-9 * size || std::abs(error) * width <= 1e-14 * scale_ || is_rounding(error, from, to);
    if (is_smooth && (depth > 40 || !may_hide_a_step(from, to, seen))) return sum * (to - from);
    if (depth == 0) mean_size_ = size;
    // Out of effort, what is left is the rounding of the law itself, or else a pole.
    if (depth == max_depth || ++pieces_ > max_pieces) {
      return size < 100 * mean_size_ || std::abs(error) * width <= 1e-9 * scale_ ? sum * (to - from) : not_a_number;
    }
    const double middle = from + (to - from) / 2;
    return over(from, middle, depth + 1) + over(middle, to, depth + 1);
  }

 private:
  /// It takes two points, since one may lie on a jump.
  bool is_rounding(double error, double from, double to) {
    const auto is_so_at = [&](double share) {
      arguments_[variable_] = from + share * (to - from);
      return std::abs(error) <= law_.rounding(arguments_);
    };
    return is_so_at(0.3) && is_so_at(0.7);
  }

  /// Whether a law with jumps may leave the range that its samples have shown.
  [[nodiscard]] bool may_hide_a_step(double from, double to, Interval seen) const {
    if (!law_.has_jump()) return false;
    std::vector<Interval> ranges;
    for (const double argument : arguments_) ranges.push_back({argument, argument});
    ranges[variable_] = hull({from, to});
    const Interval bounds = law_.bounds(ranges);
    const double slack = seen.high - seen.low + 0.1 * std::max(-seen.low, seen.high);
    return std::isfinite(bounds.high - bounds.low) &&
           (bounds.low < seen.low - slack || bounds.high > seen.high + slack);
  }

  static constexpr int max_depth = 100;
  static constexpr int max_pieces = 400;

  const Law& law_;
  std::span<double> arguments_;
  std::size_t variable_;
  double scale_ = 0;
  double mean_size_ = 0;
  int pieces_ = 0;
};

/// Takes the law's arguments, then the lower end.
class Integral final : public Function {
 public:
  Integral(Law law, std::size_t variable) : law_(std::move(law)), variable_(variable) {}

  [[nodiscard]] double value(std::span<const double> x) const override {
    thread_local std::vector<double> arguments;
    arguments.assign(x.begin(), x.end());
    return x.back() == x[variable_] ? 0 : Quadrature(law_, arguments, variable_).over(x.back(), x[variable_]);
  }

  /// That of a law which cancels at the lower end. It takes a second point, since one may lie on a jump.
  [[nodiscard]] double rounding(std::span<const double> x) const override {
    std::vector<double> arguments(x.begin(), x.end());
    const double width = x[variable_] - x.back();
    const auto at_share = [&](double share) {
      arguments[variable_] = x.back() + share * width;
      return law_.rounding(arguments);
    };
    return std::abs(width) * std::min(at_share(0), at_share(std::numbers::inv_pi));
  }

  [[nodiscard]] Term partial(std::span<const Term> x, std::size_t which) const override {
    LawBuilder& builder = x.back().builder();
    if (which == variable_) return builder.insert(law_, x);
    if (which + 1 < x.size()) return integral(law_.partial(which), x.first(x.size() - 1), variable_, x.back());
    std::vector<Term> at_start(x.begin(), x.end());
    at_start[variable_] = x.back();
    return -builder.insert(law_, at_start);
  }

  [[nodiscard]] Integrand integrand() const { return {&law_, variable_}; }

 private:
  Law law_;
  std::size_t variable_;
};

/// For each step, n where it is a constant times x^n or x^(n−1) |x|, and so has the antiderivative x · step / (n + 1).
Table<StepId, std::optional<double>> degrees(const Law& law, std::size_t variable) {
  Table<StepId, std::optional<double>> degree;
  for (const Step& step : law.steps) {
    const std::span<const StepId> x = law.operands(step);
    const auto is_constant = [&](StepId id) { return degree[id] == 0.0; };
    std::optional<double> result;
    if (step.op == Op::argument) {
      result = step.index == variable ? 1 : 0;
    } else if (std::all_of(x.begin(), x.end(), is_constant)) {
      result = 0;
    } else if (step.op == Op::negate || step.op == Op::abs || (step.op == Op::divide && is_constant(x[1]))) {
      result = degree[x[0]];
    } else if (step.op == Op::multiply && degree[x[0]] && degree[x[1]]) {
      result = *degree[x[0]] + *degree[x[1]];
    } else if (step.op == Op::power && degree[x[0]] && law.steps[x[1]].literal > 0) {
      result = *degree[x[0]] * law.steps[x[1]].literal;
    }
    degree.add(result);
  }
  return degree;
}

/// c, where a step is c · x on both sides of 0.
std::optional<Term> slope_of(const Law& law, StepId id, const Table<StepId, std::optional<double>>& degree,
                             const Table<StepId, Term>& copies) {
  Term slope = copies[id].literal(1);
  while (law.steps[id].op != Op::argument) {
    const Op op = law.steps[id].op;
    auto [varying, constant, unused] = law.steps[id].operands;
    if (op == Op::multiply && degree[varying] == 0.0) std::swap(varying, constant);
    if (op != Op::negate && ((op != Op::multiply && op != Op::divide) || degree[constant] != 0.0)) return std::nullopt;
    slope = op == Op::negate ? -slope : apply(op, slope, copies[constant]);
    id = varying;
  }
  return slope;
}

/// The antiderivative that is 0 at 0, for a sum of powers and tables.
std::optional<Term> closed_form(const Law& law, std::span<const Term> arguments, std::size_t variable) {
  LawBuilder& builder = arguments[variable].builder();
  const auto degree = degrees(law, variable);
  Table<StepId, Term> copies;
  Table<StepId, std::optional<Term>> integrals;
  for (const Step& step : law.steps) {
    const StepId id = copies.add(builder.copy_step(law, step, copies, arguments));
    const auto [a, b, unused] = step.operands;
    std::optional<Term> result;
    if (degree[id]) {
      result = (1 / (*degree[id] + 1)) * copies[id] * arguments[variable];
    } else if ((step.op == Op::add || step.op == Op::subtract) && integrals[a] && integrals[b]) {
      result = apply(step.op, *integrals[a], *integrals[b]);
    } else if ((step.op == Op::multiply || step.op == Op::divide) && integrals[a] && degree[b] == 0.0) {
      result = apply(step.op, *integrals[a], copies[b]);
    } else if (const TableFunction* table = table_in(law, step);
               table != nullptr && degree[law.operands(step)[0]] == 1.0) {
      // Its argument is c · x, with one c on this side of 0.
      const Term inner = copies[law.operands(step)[0]];
      const std::optional<Term> slope = slope_of(law, law.operands(step)[0], degree, copies);
      result = slope ? apply(Op::select, *slope, table->area(inner) / *slope, copies[id] * arguments[variable])
                     : apply(Op::select, inner, table->area(inner) / inner, copies[id]) * arguments[variable];
    } else if (step.op == Op::negate && integrals[a]) {
      result = -*integrals[a];
    } else if (step.op == Op::multiply && degree[a] == 0.0 && integrals[b]) {
      result = copies[a] * *integrals[b];
    }
    integrals.add(result);
  }
  return integrals.back();
}

}  // namespace

std::optional<Integrand> integrand_of(const Function& function) {
  const auto* found = dynamic_cast<const Integral*>(&function);
  return found == nullptr ? std::nullopt : std::optional(found->integrand());
}

Term integral(const Law& law, std::span<const Term> arguments, std::size_t variable, Term from) {
  if (law.is_zero()) return from.literal(0);
  std::vector<Term> x(arguments.begin(), arguments.end());
  if (const std::optional<Term> upper = closed_form(law, x, variable)) {
    if (from.is(0)) return *upper;
    x[variable] = from;
    return *upper - closed_form(law, x, variable).value();
  }
  x.push_back(from);
  return from.builder().call(std::make_shared<Integral>(law, variable), x);
}

}  // namespace bondsim::core

#include "core/src/expression/operations.hpp"

#include <numbers>

namespace bondsim::core {
namespace {

using std::numbers::pi;
using Terms = std::span<const Term>;
using Scalar = double (*)(double, double, double);
using Bounds = decltype(Operation::bounds);

template <Scalar Value>
BONDSIM_VECTORISED void over_arrays(const double* __restrict a, const double* __restrict b, const double* __restrict c,
                                    double* __restrict out, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) out[i] = Value(a[i], b[i], c[i]);
}

/// Bounds for a function that is monotonic in each of its first two operands.
template <Scalar Value>
Interval at_corners(Interval a, Interval b, Interval /*unused*/) {
  return hull({Value(a.low, b.low, 0), Value(a.low, b.high, 0), Value(a.high, b.low, 0), Value(a.high, b.high, 0)});
}

template <Scalar Value>
Interval at_ends(Interval a, Interval /*unused*/, Interval /*unused*/) {
  return hull({Value(a.low, 0, 0), Value(a.high, 0, 0)});
}

Interval magnitude(Interval a) {
  return a.holds(0) ? Interval{0, std::max(-a.low, a.high)} : hull({std::abs(a.low), std::abs(a.high)});
}

template <Scalar Value>
Interval even(Interval a, Interval b, Interval c) {
  return at_ends<Value>(magnitude(a), b, c);
}

/// Whether `a` may hold offset + k · period, erring towards yes.
bool reaches(Interval a, double offset, double period) {
  const double slack = 4 * epsilon * (std::abs(a.low) + std::abs(a.high));
  return !(std::ceil((a.low - slack - offset) / period) > std::floor((a.high + slack - offset) / period));
}

template <Scalar Value, int CrestInQuarters>
Interval wave(Interval a, Interval b, Interval c) {
  const Interval ends = at_ends<Value>(a, b, c);
  const double crest = CrestInQuarters * pi / 2;
  return {reaches(a, crest + pi, 2 * pi) ? -1 : ends.low, reaches(a, crest, 2 * pi) ? 1 : ends.high};
}

/// 1 where `a` is surely not 0, 0 where it surely is.
Interval truth(Interval a) { return {a.holds(0) ? 0.0 : 1.0, a.low == 0 && a.high == 0 ? 0.0 : 1.0}; }

template <Scalar Value>
Interval logical(Interval a, Interval b, Interval c) {
  return at_corners<Value>(truth(a), truth(b), c);
}

// A NaN must reach the result, so that it is reported; only select and or_else drop one.
namespace scalar {
// NOLINTBEGIN(readability-named-parameter): all share one signature, and most ignore part of it.
double add(double a, double b, double) { return a + b; }
double subtract(double a, double b, double) { return a - b; }
double multiply(double a, double b, double) { return a * b; }
double divide(double a, double b, double) { return a / b; }
double negate(double a, double, double) { return -a; }
double power(double a, double b, double) { return std::pow(a, b); }
double less(double a, double b, double) { return std::isunordered(a, b) ? a + b : static_cast<double>(a < b); }
double less_equal(double a, double b, double) { return std::isunordered(a, b) ? a + b : static_cast<double>(a <= b); }
double negation(double a, double, double) { return std::isnan(a) ? a : static_cast<double>(a == 0); }
double select(double a, double b, double c) { return a == 0 ? c : std::isnan(a) ? a : b; }
double both(double a, double b, double) { return select(a, 1 - negation(b, 0, 0), 0); }
double either(double a, double b, double) { return select(a, 1, 1 - negation(b, 0, 0)); }
double or_else(double a, double b, double) { return std::isnan(a) ? b : a; }
double abs(double a, double, double) { return std::abs(a); }
double sign(double a, double, double) { return a > 0 ? 1 : a < 0 ? -1 : std::abs(a); }
double floor(double a, double, double) { return std::floor(a); }
double min(double a, double b, double) { return a < b || std::isnan(a) ? a : b; }
double max(double a, double b, double) { return a > b || std::isnan(a) ? a : b; }
double sqrt(double a, double, double) { return std::sqrt(a); }
double exp(double a, double, double) { return std::exp(a); }
double log(double a, double, double) { return std::log(a); }
double log10(double a, double, double) { return std::log10(a); }
double sin(double a, double, double) { return std::sin(a); }
double cos(double a, double, double) { return std::cos(a); }
double tan(double a, double, double) { return std::tan(a); }
double asin(double a, double, double) { return std::asin(a); }
double acos(double a, double, double) { return std::acos(a); }
double atan(double a, double, double) { return std::atan(a); }
double atan2(double a, double b, double) { return std::atan2(a, b); }
double sinh(double a, double, double) { return std::sinh(a); }
double cosh(double a, double, double) { return std::cosh(a); }
// Away from 0 nothing cancels in these two, and exp is over twice as quick as they are.
double tanh(double a, double, double) {
  return std::abs(a) > 1 ? std::copysign(1 - 2 / (std::exp(2 * std::abs(a)) + 1), a) : std::tanh(a);
}
double expm1(double a, double, double) { return std::abs(a) > 1 ? std::exp(a) - 1 : std::expm1(a); }
double asinh(double a, double, double) { return std::asinh(a); }
double log1p(double a, double, double) { return std::log1p(a); }
double exprel(double a, double, double) { return a == 0 ? 1 : a == infinity ? a : std::expm1(a) / a; }
double erf(double a, double, double) { return std::erf(a); }
double hypot(double a, double b, double) { return std::isunordered(a, b) ? a + b : std::hypot(a, b); }
// These three belong to mass_action.hpp. The first is 0 unless that finds storages behind its operand.
double standard_effort(double, double, double) { return 0; }
double odd_power(double a, double b, double) {
  if (b == 1 || b == 2) return b == 1 ? a : a * std::abs(a);
  return b == 0 ? 1 : std::copysign(std::pow(std::abs(a), b), a);
}
double mass_product(double a, double b, double) { return a < 0 && b < 0 ? -(a * b) : a * b; }
// NOLINTEND(readability-named-parameter)
}  // namespace scalar

Interval quotient_bounds(Interval a, Interval b, Interval c) {
  return b.holds(0) ? Interval{} : at_corners<scalar::divide>(a, b, c);
}

Interval power_bounds(Interval a, Interval b, Interval c) {
  if (a.low >= 0) return at_corners<scalar::power>(a, b, c);
  if (!b.is_point() || b.low != std::floor(b.low) || (b.low < 0 && a.holds(0))) return {};
  return at_corners<scalar::power>(std::fmod(b.low, 2) == 0 ? magnitude(a) : a, b, c);
}

Interval select_bounds(Interval a, Interval b, Interval c) {
  if (!truth(a).is_point()) return hull({b.low, b.high, c.low, c.high});
  return a.holds(0) ? c : b;
}

Interval or_else_bounds(Interval a, Interval /*unused*/, Interval /*unused*/) { return a; }  // NaN bounds to all.

Interval tan_bounds(Interval a, Interval b, Interval c) {
  return reaches(a, pi / 2, pi) ? Interval{} : at_ends<scalar::tan>(a, b, c);
}

Interval atan2_bounds(Interval a, Interval b, Interval c) {
  return a.holds(0) && b.low <= 0 ? Interval{-pi, pi} : at_corners<scalar::atan2>(a, b, c);
}

Interval hypot_bounds(Interval a, Interval b, Interval c) {
  return at_corners<scalar::hypot>(magnitude(a), magnitude(b), c);
}

Interval unknown_bounds(Interval /*unused*/, Interval /*unused*/, Interval /*unused*/) { return {}; }

Interval odd_power_bounds(Interval a, Interval b, Interval c) {
  return a.low >= 0 || (b.low > 0 && b.is_point()) ? at_corners<scalar::odd_power>(a, b, c) : Interval{};
}

Interval mass_product_bounds(Interval a, Interval b, Interval c) {
  const Interval corners = at_corners<scalar::mass_product>(a, b, c);
  return a.holds(0) || b.holds(0) ? hull({corners.low, corners.high, 0}) : corners;
}

/// (exp(x) − exprel(x)) / x. Near 0 that cancels, and its series Σ (k + 1) xᵏ / (k + 2)! takes over.
Term exprel_slope(Term x, Term y) {
  constexpr double series_below = 0.05;  // Both forms are good to 1e-14 there.
  Term series = x.literal(1.0 / 45360);
  for (const double divisor : {5760, 840, 144, 30, 8, 3, 2}) series = 1 / divisor + x * series;
  return apply(Op::select, apply(Op::less, apply(Op::abs, x), x.literal(series_below)), series,
               (apply(Op::exp, x) - y) / x);
}

Term odd_power_slope(Terms x, Term y, std::size_t which) {
  const Term size = apply(Op::abs, x[0]);
  if (which == 1) return apply(Op::select, y, y * apply(Op::log, size), y);
  return apply(Op::select, x[1], x[1] * apply(Op::power, size, x[1] - y.literal(1)), x[1]);
}

Term mass_product_slope(Terms x, std::size_t which) {
  const Term are_negative = apply(Op::less, apply(Op::max, x[0], x[1]), x[0].literal(0));
  return apply(Op::select, are_negative, -x[1 - which], x[1 - which]);
}

template <Scalar Value>
constexpr Operation row(Op op, std::string_view name, std::size_t arity, Bounds bounds,
                        decltype(Operation::slope) slope) {
  return {op, name, arity, Value, over_arrays<Value>, bounds, slope};
}

// Each slope takes the operands x, the result y, and the operand i to differentiate by.
#define BONDSIM_SLOPE(formula) \
  []([[maybe_unused]] Terms x, [[maybe_unused]] Term y, [[maybe_unused]] std::size_t i) { return formula; }

constexpr std::array table{
    row<scalar::add>(Op::add, "", 2, at_corners<scalar::add>, BONDSIM_SLOPE(y.literal(1))),
    row<scalar::subtract>(Op::subtract, "", 2, at_corners<scalar::subtract>, BONDSIM_SLOPE(y.literal(i == 0 ? 1 : -1))),
    row<scalar::multiply>(Op::multiply, "", 2, at_corners<scalar::multiply>, BONDSIM_SLOPE(x[1 - i])),
    row<scalar::divide>(Op::divide, "", 2, quotient_bounds, BONDSIM_SLOPE(i == 0 ? 1 / x[1] : -(y / x[1]))),
    row<scalar::negate>(Op::negate, "", 1, at_ends<scalar::negate>, BONDSIM_SLOPE(y.literal(-1))),
    row<scalar::power>(Op::power, "", 2, power_bounds,
                       BONDSIM_SLOPE(i == 0 ? x[1] * apply(Op::power, x[0], x[1] - y.literal(1))
                                            : apply(Op::select, y, y* apply(Op::log, x[0]), y))),
    row<scalar::less>(Op::less, "", 2, at_corners<scalar::less>, nullptr),
    row<scalar::less_equal>(Op::less_equal, "", 2, at_corners<scalar::less_equal>, nullptr),
    row<scalar::both>(Op::both, "", 2, logical<scalar::both>, nullptr),
    row<scalar::either>(Op::either, "", 2, logical<scalar::either>, nullptr),
    row<scalar::negation>(Op::negation, "", 1, logical<scalar::negation>, nullptr),
    row<scalar::select>(Op::select, "", 3, select_bounds, nullptr),
    row<scalar::or_else>(Op::or_else, "", 2, or_else_bounds, nullptr),
    row<scalar::abs>(Op::abs, "abs", 1, even<scalar::abs>, BONDSIM_SLOPE(apply(Op::sign, x[0]))),
    row<scalar::sign>(Op::sign, "sign", 1, at_ends<scalar::sign>, nullptr),
    row<scalar::floor>(Op::floor, "floor", 1, at_ends<scalar::floor>, nullptr),
    row<scalar::min>(Op::min, "min", 2, at_corners<scalar::min>, nullptr),
    row<scalar::max>(Op::max, "max", 2, at_corners<scalar::max>, nullptr),
    row<scalar::sqrt>(Op::sqrt, "sqrt", 1, at_ends<scalar::sqrt>, BONDSIM_SLOPE(0.5 / y)),
    row<scalar::exp>(Op::exp, "exp", 1, at_ends<scalar::exp>, BONDSIM_SLOPE(y)),
    row<scalar::log>(Op::log, "log", 1, at_ends<scalar::log>, BONDSIM_SLOPE(1 / x[0])),
    row<scalar::log10>(Op::log10, "log10", 1, at_ends<scalar::log10>, BONDSIM_SLOPE(std::numbers::log10e / x[0])),
    row<scalar::sin>(Op::sin, "sin", 1, wave<scalar::sin, 1>, BONDSIM_SLOPE(apply(Op::cos, x[0]))),
    row<scalar::cos>(Op::cos, "cos", 1, wave<scalar::cos, 0>, BONDSIM_SLOPE(-apply(Op::sin, x[0]))),
    row<scalar::tan>(Op::tan, "tan", 1, tan_bounds, BONDSIM_SLOPE(1 + square(y))),
    row<scalar::asin>(Op::asin, "asin", 1, at_ends<scalar::asin>, BONDSIM_SLOPE(1 / apply(Op::sqrt, 1 - square(x[0])))),
    row<scalar::acos>(Op::acos, "acos", 1, at_ends<scalar::acos>,
                      BONDSIM_SLOPE(-1 / apply(Op::sqrt, 1 - square(x[0])))),
    row<scalar::atan>(Op::atan, "atan", 1, at_ends<scalar::atan>, BONDSIM_SLOPE(1 / (1 + square(x[0])))),
    row<scalar::atan2>(Op::atan2, "atan2", 2, atan2_bounds,
                       BONDSIM_SLOPE((i == 0 ? x[1] : -x[0]) / (square(x[0]) + square(x[1])))),
    row<scalar::sinh>(Op::sinh, "sinh", 1, at_ends<scalar::sinh>, BONDSIM_SLOPE(apply(Op::cosh, x[0]))),
    row<scalar::cosh>(Op::cosh, "cosh", 1, even<scalar::cosh>, BONDSIM_SLOPE(apply(Op::sinh, x[0]))),
    row<scalar::tanh>(Op::tanh, "tanh", 1, at_ends<scalar::tanh>, BONDSIM_SLOPE(1 - square(y))),
    row<scalar::asinh>(Op::asinh, "asinh", 1, at_ends<scalar::asinh>,
                       BONDSIM_SLOPE(1 / apply(Op::hypot, x[0], y.literal(1)))),
    row<scalar::expm1>(Op::expm1, "expm1", 1, at_ends<scalar::expm1>, BONDSIM_SLOPE(apply(Op::exp, x[0]))),
    row<scalar::log1p>(Op::log1p, "log1p", 1, at_ends<scalar::log1p>, BONDSIM_SLOPE(1 / (1 + x[0]))),
    row<scalar::exprel>(Op::exprel, "exprel", 1, at_ends<scalar::exprel>, BONDSIM_SLOPE(exprel_slope(x[0], y))),
    row<scalar::erf>(Op::erf, "erf", 1, at_ends<scalar::erf>,
                     BONDSIM_SLOPE(2 * std::numbers::inv_sqrtpi * apply(Op::exp, -square(x[0])))),
    row<scalar::hypot>(Op::hypot, "hypot", 2, hypot_bounds, BONDSIM_SLOPE(apply(Op::select, y, x[i] / y, y))),
    row<scalar::standard_effort>(Op::standard_effort, "standard_effort", 2, unknown_bounds, nullptr),
    row<scalar::odd_power>(Op::odd_power, "", 2, odd_power_bounds, BONDSIM_SLOPE(odd_power_slope(x, y, i))),
    row<scalar::mass_product>(Op::mass_product, "", 2, mass_product_bounds, BONDSIM_SLOPE(mass_product_slope(x, i))),
};

constexpr bool is_in_order() {
  std::size_t expected = position(Op::add);
  return std::all_of(table.begin(), table.end(), [&](const Operation& row) { return position(row.op) == expected++; });
}
static_assert(is_in_order(), "the table follows the order of Op");

}  // namespace

const Operation& operation(Op op) { return table.at(position(op) - position(Op::add)); }
std::span<const Operation> operations() { return table; }

}  // namespace bondsim::core

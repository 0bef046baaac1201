#include "core/src/program/vector_functions.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/src/support/numbers.hpp"

namespace bondsim::core::test {
namespace {

/// In extended precision, by the C library.
long double precise_value(Op op, long double a, long double b) {
  switch (op) {
    case Op::exp:
      return std::exp(a);
    case Op::expm1:
      return std::expm1(a);
    case Op::log:
      return std::log(a);
    case Op::sin:
      return std::sin(a);
    case Op::cos:
      return std::cos(a);
    case Op::tanh:
      return std::tanh(a);
    default:
      return std::pow(a, b);
  }
}

void expect_within_ulps(double value, long double precise, double ulps) {
  const auto rounded = static_cast<double>(precise);
  if (std::isnan(rounded)) {
    EXPECT_TRUE(std::isnan(value));
  } else if (value != rounded) {
    EXPECT_LE(std::abs(value - precise), ulps * (std::nextafter(std::abs(rounded), infinity) - std::abs(rounded)));
    EXPECT_TRUE(std::isfinite(rounded));
  }
}

TEST(VectorFunctions, AreAccurateWhereverAValueStands) {
  std::vector<double> a{0, -0.0, 1, -1, 709.7, 709.781, 710, -740, 1e-310, 1e300, infinity, -infinity, not_a_number};
  for (const double size : {1e-200, 1e-9, 0.1, 1.5, 4.0, 30.0, 700.0, 1e16}) {
    for (int k = 0; k < 40; ++k) a.push_back(size * scatter(a.size()));
  }
  std::vector<double> b(a.size());
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = i % 3 == 0 ? std::round(4 * scatter(i + 1)) : 3 * scatter(i + 1);
  for (const Op op : {Op::exp, Op::expm1, Op::log, Op::sin, Op::cos, Op::tanh, Op::power}) {
    const ArrayKernel kernel = quickest_kernel(op);
    std::vector<double> out(a.size() + 1, 42);
    kernel(a.data(), b.data(), a.data(), out.data(), a.size());
    EXPECT_EQ(out.back(), 42);
    for (std::size_t i = 0; i < a.size(); ++i) {
      SCOPED_TRACE(testing::Message() << operation(op).name << " at " << a[i] << ", " << b[i]);
      const long double precise = precise_value(op, a[i], b[i]);
      expect_within_ulps(out[i], precise, kernel == operation(op).values ? 2 : 1);
      expect_within_ulps(operation(op).value(a[i], b[i], 0), precise, 2);
      double alone = 0;
      kernel(&a[i], &b[i], &a[i], &alone, 1);
      EXPECT_TRUE(alone == out[i] || std::isnan(alone));
    }
  }
}

}  // namespace
}  // namespace bondsim::core::test

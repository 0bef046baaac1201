#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "core/src/expression/functions.hpp"
#include "tests/support/formula.hpp"

namespace bondsim::core::test {
namespace {

using std::numbers::pi;

/// Random expressions in x and y, the same on every platform.
class RandomText {
 public:
  double uniform(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_()), -32);
  }

  std::string expression(int depth) {
    static const std::vector<std::string> leaves{"x", "x", "x", "y", "y", "0", "1", "2", "0.7", "(-1.5)"};
    static const std::vector<std::string> forms{
        "(@ + @)",  "(@ - @)",         "(@ * @)",  "(@ / @)",    "(-@)",      "(@^2)",          "(@^3)",    "(@^-1)",
        "(@^-2)",   "(@^1.5)",         "(@^@)",    "sin(@)",     "cos(@)",    "tan(@)",         "asin(@)",  "acos(@)",
        "atan(@)",  "atan2(@, @)",     "sinh(@)",  "cosh(@)",    "tanh(@)",   "exp(@)",         "log(@)",   "log10(@)",
        "sqrt(@)",  "abs(@)",          "sign(@)",  "min(@, @)",  "max(@, @)", "clamp(@, @, @)", "floor(@)", "mod(@, @)",
        "step(@)",  "if(@ < @, @, @)", "(@ >= @)", "(@ and @)",  "(@ or @)",  "(not @)",        "asinh(@)", "expm1(@)",
        "log1p(@)", "exprel(@)",       "erf(@)",   "hypot(@, @)"};
    const std::vector<std::string>& choices = depth == 0 ? leaves : forms;
    std::string text;
    for (const char c : choices[engine_() % choices.size()])
      text += c == '@' ? expression(depth - 1) : std::string(1, c);
    return text;
  }

 private:
  std::mt19937 engine_{1};
};

TEST(Derivative, AgreesWithDifferencesOnRandomExpressions) {
  RandomText random;
  int compared = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const std::string text = random.expression(1 + trial % 3);
    const double x = random.uniform(-2, 2);
    const double y = random.uniform(-2, 2);
    Expression law = law_of(text);
    for (const int order : {1, 2}) {
      const auto difference = [&](double instruction) {
        return (value_at(law, x + instruction, y) - value_at(law, x - instruction, y)) / (2 * instruction);
      };
      const double estimate = difference(1e-5);
      const double allowance = 1e-6 * (1 + std::abs(estimate));
      // Differences are no reference near a jump, a pole or the edge of a domain, nor beside a large value.
      if (!(std::abs(estimate - difference(1e-4)) < allowance && std::abs(value_at(law, x, y)) < 1e3)) break;
      law = law.partial(0);
      const double exact = value_at(law, x, y);
      if (!std::isfinite(exact)) break;  // As for sqrt(0 * x), where the chain rule has no answer.
      EXPECT_NEAR(exact, estimate, allowance) << text << ", order " << order << " at " << x << ", " << y;
      ++compared;
    }
  }
  EXPECT_GT(compared, 5000);
}

TEST(Derivative, IsFiniteAtZeroWhereTheLawIsSmoothEnough) {
  const std::vector<std::pair<std::string, double>> slopes{{"x^2", 0},
                                                           {"x^1", 1},
                                                           {"x^0", 0},
                                                           {"x^y", 0},
                                                           {"x * abs(x)", 0},
                                                           {"sign(x) * x^2", 0},
                                                           {"sign(x) * abs(x)^1.5", 0},
                                                           {"max(0, x)^1.5", 0},
                                                           {"x + step(x)", 1},
                                                           {"x + sqrt(y - 2)", 1},
                                                           {"exprel(x)", 0.5},
                                                           {"hypot(x, 0)", 0},
                                                           {"tanh(x + 1000)", 0}};
  for (const auto& [text, slope] : slopes) EXPECT_EQ(value_at(law_of(text).partial(0), 0, 2), slope) << text;
}

TEST(Derivative, IsTakenInTheArgumentAsked) {
  EXPECT_DOUBLE_EQ(value_at(law_of("x^y").partial(1), 2, 3), 8 * std::log(2));
  EXPECT_DOUBLE_EQ(value_at(law_of("x^y").partial(1).partial(0), 2, 3), 12 * std::log(2) + 4);
  EXPECT_TRUE(law_of("sin(x) + floor(y)").partial(1).is_zero());
}

TEST(Bounds, EncloseSamplesOfRandomExpressions) {
  RandomText random;
  int compared = 0;
  for (int trial = 0; trial < 6000; ++trial) {
    const std::string text = random.expression(1 + trial % 3);
    const Expression law = law_of(text);
    std::array<Interval, 2> box;
    for (Interval& side : box) {
      // Whole numbers put ends and samples on zeros and jumps.
      const double low = trial % 2 == 0 ? random.uniform(-4, 4) : std::floor(random.uniform(-3, 3));
      side = {low, low + std::exp2(std::floor(random.uniform(-4, 4)))};
    }
    const Interval bounds = law.bounds(box);
    bool is_enclosed = true;
    for (int sample = 0; sample < 45 && is_enclosed; ++sample) {
      const double x = std::lerp(box[0].low, box[0].high, (sample % 9) / 8.0);
      const double y = std::lerp(box[1].low, box[1].high, (sample % 5) / 4.0);
      const double value = value_at(law, x, y);
      // A division by zero or a root of a negative number on the way leaves nothing to enclose.
      Expression prefix{.instructions = {}, .calls = {}};
      const auto is_finite = [&](const Instruction& instruction) {
        prefix.instructions.add(instruction);
        return std::isfinite(value_at(prefix, x, y));
      };
      is_enclosed = bounds.holds(value) || !std::all_of(law.instructions.begin(), law.instructions.end(), is_finite);
      EXPECT_TRUE(is_enclosed) << text << " is " << value << " at " << x << ", " << y << ", outside " << bounds.low
                               << " to " << bounds.high << " for x from " << box[0].low << " to " << box[0].high
                               << ", y from " << box[1].low << " to " << box[1].high;
      compared += bounds.holds(value) && std::isfinite(bounds.high - bounds.low) ? 1 : 0;
    }
  }
  EXPECT_GT(compared, 100'000);
}

TEST(Bounds, AreTightWhereTheVariableStandsOnce) {
  const std::vector<std::pair<std::string, Interval>> ranges{{"x^2", {0, 4}},
                                                             {"x^3", {-1, 8}},
                                                             {"abs(x)", {0, 2}},
                                                             {"sin(x)", {std::sin(-1), 1}},
                                                             {"cos(x)", {std::cos(2), 1}},
                                                             {"cosh(x)", {1, std::cosh(2)}},
                                                             {"1 / (x + 2)", {0.25, 1}},
                                                             {"floor(x / 2)", {-1, 1}},
                                                             {"x < 3", {1, 1}},
                                                             {"x > 2", {0, 0}},
                                                             {"if(x > 5, 7, 8)", {8, 8}}};
  for (const auto& [text, range] : ranges) {
    const Interval bounds = law_of(text).bounds(std::array{Interval{-1, 2}, Interval{}});
    EXPECT_NEAR(bounds.low, range.low, 1e-12) << text;
    EXPECT_NEAR(bounds.high, range.high, 1e-12) << text;
  }
}

Expression integral_of(const std::string& text, double from) {
  return make_law(2, [&](std::span<const Term> xy) { return integral(law_of(text), xy, 0, xy[0].literal(from)); });
}

TEST(Integral, AgreesWithClosedForms) {
  struct Area {
    std::string law;
    double from;
    double to;
    double expected;
  };
  const std::vector<Area> areas{{"y", 0, 3, 6},
                                {"y * x^3 - x / 4", 1, -2, 7.125},
                                {"x^y", 0, 3, 9},
                                {"x^(1 - y)", 1, 3, std::log(3)},
                                {"1 / x", -1, -3, std::log(3)},
                                {"x^-2", 1, 2, 0.5},
                                {"x^-0.5", 0, 4, 4},
                                {"sin(x)", 0, pi, 2},
                                {"sin(x)", 1, 1, 0},
                                {"sin(x)", 0, 1e-20, 5e-41},
                                {"sin(x)", 0, 101 * pi, 2},
                                {"sin(x)", 0, 1e9, 1 - std::cos(1e9)},
                                {"3 * cos(1 - x / y) + sin(y * (x + 1))", 1, 1e4,
                                 6 * (std::sin(0.5) + std::sin(4999)) + (std::cos(4) - std::cos(20002)) / 2},
                                {"cos((y - 2) * x + 1)", 0, 3, 3 * std::cos(1)},
                                {"sin(x)^2", 0, 5000, 2500 - std::sin(1e4) / 4},
                                {"floor(10 * x) / 10", 0, 5.05, 12.5},
                                {"exp(x)", 0, 50, std::expm1(50)},
                                {"exp(-x)", 0, 1e6, 1},
                                {"tanh(1e6 * x)", 0, -1, 1 - std::log(2) / 1e6},
                                {"sqrt(abs(x))", 0, -4, -16.0 / 3},
                                {"sqrt(1 - x^2)", 0, 1, pi / 4},
                                {"log(x)", 0, 1, -1},
                                {"max(0, x - 1)", 0, 3.3, 2.645},
                                {"max(0, x - 1)", 0, 1.001, 5e-7},
                                {"step(x - 0.3)", 0, 1, 0.7},
                                {"floor(x)", 0, 4.5, 8},
                                {"1 / (1 - x)", 0, 0.999, std::log(1000)},
                                {"x + 1000 * (abs(x - 0.37) < 1e-4)", 0, 1, 0.7}};
  for (const Area& area : areas) {
    EXPECT_NEAR(value_at(integral_of(area.law, area.from), area.to, 2), area.expected, 1e-11 * std::abs(area.expected))
        << area.law << " up to " << area.to;
  }
}

TEST(Integral, IsNotFiniteWhereItDiverges) {
  for (const char* text : {"1 / x", "x^-2", "x^-y", "1 / sin(x)", "exp(x) / x^2", "1 / (x - 0.3)^2", "1 / abs(x - 0.3)",
                           "1 / (1 - x)", "sqrt(x - 0.5)"}) {
    EXPECT_FALSE(std::isfinite(value_at(integral_of(text, 0), 1, 2))) << text;
  }
  EXPECT_FALSE(std::isfinite(value_at(integral_of("x^-2", -1), 1)));
}

TEST(Integral, CountsEveryStair) {
  const Expression area = integral_of("floor(10 * x)", 0);
  for (int k = 1; k < 60; ++k) {
    const double x = 0.0713 * k;
    const double stairs = std::floor(10 * x);
    EXPECT_NEAR(value_at(area, x, 0), stairs * (x - (stairs + 1) / 20), 1e-9) << x;
  }
}

TEST(Integral, HasNoValueRatherThanAWrongOne) { EXPECT_TRUE(std::isnan(value_at(integral_of("sin(x)^3", 0), 1e8))); }

TEST(Integral, OverManyPeriodsIsTheSameWhateverWasAskedBefore) {
  const Expression area = integral_of("sin(x) * cos(x)", 0);
  const double first = value_at(area, 5000.5);
  for (double x = -6000; x < 6000; x += 3.7) EXPECT_NEAR(value_at(area, x), std::pow(std::sin(x), 2) / 2, 1e-10) << x;
  EXPECT_EQ(value_at(area, 5000.5), first);
}

TEST(Integral, GoesOnOverThousandsOfJumps) {
  EXPECT_NEAR(value_at(integral_of("mod(x, 1) - 0.5", 0), 4096.5), -0.125, 1e-6);
}

TEST(Integral, IsRightJustPastAFarKink) {
  const Expression area = integral_of("max(0, x - 100)", 0);
  for (double past = 1e-13; past < 10; past *= 7)
    EXPECT_NEAR(value_at(area, 100 + past), past * past / 2, 1e-12 * past) << past;
}

TEST(Integral, HasExactDerivatives) {
  const Expression area = integral_of("cos(x * y)", 0);  // sin(x y) / y
  EXPECT_DOUBLE_EQ(value_at(area.partial(0), 1.5, 2), std::cos(3));
  EXPECT_NEAR(value_at(area.partial(1), 1.5, 2), 0.75 * std::cos(3) - std::sin(3) / 4, 1e-12);
  const Expression beyond_a_moving_kink = integral_of("max(0, x - y)", 0);  // (x - y)² / 2
  EXPECT_NEAR(value_at(beyond_a_moving_kink.partial(1), 3, 1), -2, 1e-9);
}

}  // namespace
}  // namespace bondsim::core::test

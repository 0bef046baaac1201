#include "core/src/program/tape.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <thread>

#include "core/src/program/machine_code.hpp"
#include "core/src/program/tape_writer.hpp"
#include "tests/support/formula.hpp"

namespace bondsim::core::test {
namespace {

constexpr std::array awkward_values{0.0, -0.0, 1.0, -1.0, 0.3, -2.5, 1e-310, 1e308, infinity, -infinity, not_a_number};

/// Which NaN an operation gives is left to the compiler.
bool has_same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) || (std::isnan(a) && std::isnan(b));
}

void run_until_assembled(const Tape& tape, std::vector<double> values) {
  std::vector<double> targets(values.size());
  EXPECT_FALSE(tape.is_assembled());
  for (std::uint32_t run = 0; run < Tape::runs_before_assembly; ++run) tape.run(values.data(), targets.data());
  EXPECT_EQ(tape.is_assembled(), bondsim_assemble != nullptr);
}

void expect_as_interpreted(const Tape& tape, std::vector<double> values) {
  std::vector<double> expected = values;
  std::vector<double> targets(values.size());
  std::vector<double> expected_targets(values.size());
  tape.interpret(tape.steps(), expected.data(), expected_targets.data());
  tape.run(values.data(), targets.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_PRED2(has_same_bits, values[i], expected[i]) << "slot " << i;
    ASSERT_PRED2(has_same_bits, targets[i], expected_targets[i]) << "target " << i;
  }
}

TEST(Tape, GivesEachOperationItsValueAlsoAsMachineCode) {
  Tape tape;
  std::vector<double> values(3);
  for (const Operation& each : operations()) {
    tape.add_operation(each.op, {0, 1, 2}, narrow(values.size()));
    values.push_back(0);
  }
  run_until_assembled(tape, values);
  for (const double a : awkward_values) {
    for (const double b : awkward_values) {
      std::copy_n(std::array{a, b, 7.0}.begin(), 3, values.begin());
      expect_as_interpreted(tape, values);
      tape.run(values.data(), nullptr);
      for (std::size_t i = 0; i < operations().size(); ++i)
        ASSERT_PRED2(has_same_bits, values[3 + i], operations()[i].value(a, b, 7)) << i << " at " << a << ", " << b;
    }
  }
}

/// Its operands are near enough to be in registers, or just to have left them.
Tape random_tape(std::uint64_t& seed, Slot inputs, Slot size) {
  constexpr std::array ops{Op::add, Op::subtract, Op::multiply, Op::divide, Op::negate,  Op::abs,  Op::sqrt, Op::min,
                           Op::max, Op::select,   Op::or_else,  Op::sin,    Op::or_else, Op::sign, Op::cos};
  const auto below = [&](std::size_t limit) { return static_cast<Slot>(std::abs(scatter(seed++)) * 1e6) % limit; };
  Tape tape;
  for (Slot result = inputs; result < size; ++result) {
    const auto operand = [&] { return static_cast<Slot>(result - 1 - below(inputs)); };
    std::vector<Tape::Addend> addends(below(6));
    for (Tape::Addend& addend : addends) addend = {operand(), std::array{1.0, -1.0, scatter(seed)}.at(below(3))};
    if (below(4) == 0) tape.add_target(addends, result);
    if (below(4) == 0) {
      tape.add_row(addends, result);
    } else {
      // Half of the steps call nothing, so that the registers fill up.
      tape.add_operation(ops.at(below(2 * result < size ? 11 : ops.size())), {operand(), operand(), operand()}, result);
    }
  }
  tape.pair_sines();
  return tape;
}

TEST(Tape, MachineCodeGivesTheBitsOfTheInterpreter) {
  constexpr Slot inputs = 20;
  std::uint64_t seed = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<double> values(100);
    const Tape tape = random_tape(seed, inputs, narrow(values.size()));
    run_until_assembled(tape, values);
    for (int point = 0; point < 10; ++point) {
      std::generate_n(values.begin(), inputs, [&] { return scatter(seed++); });
      expect_as_interpreted(tape, values);
    }
  }
}

class PositiveDifference final : public Function {
 public:
  [[nodiscard]] double value(std::span<const double> x) const override {
    if (x[0] < x[1]) throw std::domain_error("negative");
    return x[0] - x[1];
  }
  [[nodiscard]] Term partial(std::span<const Term> x, std::size_t which) const override {
    return x[0].literal(which == 0 ? 1 : -1);
  }
};

TEST(Tape, PassesOnWhatAFunctionThrows) {
  Tape tape;
  tape.add_call(std::make_shared<PositiveDifference>(), {1, 0}, 2, 4);
  tape.add_operation(Op::multiply, {4, 4, 0}, 5);
  std::vector<double> values{2, 5, 0, 0, 0, 0};
  run_until_assembled(tape, values);
  tape.run(values.data(), nullptr);
  EXPECT_EQ(values[5], 9);
  values[0] = 6;
  EXPECT_THROW(tape.run(values.data(), nullptr), std::domain_error);
}

TEST(Tape, StopsAtAValueThatIsNotAtMostZero) {
  Tape tape;
  tape.add_stop_if_positive(0);
  tape.add_operation(Op::exp, {1, 0, 0}, 2);
  run_until_assembled(tape, {0, 0, 0});
  for (const double value : awkward_values) {
    std::array values{value, 0.0, 0.0};
    EXPECT_EQ(tape.run(values.data(), nullptr), value <= 0) << value;
    EXPECT_EQ(values[2], value <= 0 ? 1 : 0) << value;
    EXPECT_EQ(tape.interpret(tape.steps(), values.data(), nullptr), value <= 0) << value;
  }
}

TEST(Tape, IsAssembledWhileThreadsShareIt) {
  Tape tape;
  tape.add_operation(Op::multiply, {0, 0, 0}, 1);
  const auto count_squares = [&](std::uint32_t* right) {
    for (std::uint32_t i = 0; i < 2 * Tape::runs_before_assembly; ++i) {
      std::array<double, 2> values{static_cast<double>(i)};
      tape.run(values.data(), nullptr);
      *right += values[1] == i * i ? 1U : 0U;
    }
  };
  std::array<std::uint32_t, 2> right{};
  std::thread other(count_squares, &right[1]);
  count_squares(right.data());
  other.join();
  EXPECT_EQ(right[0] + right[1], 4 * Tape::runs_before_assembly);
}

TEST(TapeWriter, SharesWhatLawsHaveInCommon) {
  std::vector<double> workspace{1, 0.5, 2, 0, 0};
  TapeWriter writer(workspace, 1);
  Tape tape;
  const auto write = [&](std::string_view text, Slot place) {
    const std::array<TapeWriter::Value, 2> xy{{{1}, {2}}};
    return writer.law(tuned(law_of(text), {false, false}), xy, place, tape, tape);
  };
  const Slot first = write("exp(x) * sin(x + y)", 3);
  const Slot second = write("cos(y + x) / exp(x)", 4);
  tape.pair_sines();
  EXPECT_EQ(tape.steps().size(), 5) << "exp, the sum, sin with cos, the product and the quotient";
  tape.run(workspace.data(), nullptr);
  EXPECT_DOUBLE_EQ(workspace[first], std::exp(0.5) * std::sin(2.5));
  EXPECT_DOUBLE_EQ(workspace[second], std::cos(2.5) / std::exp(0.5));
}

}  // namespace
}  // namespace bondsim::core::test

#include "core/src/program/tuned_law.hpp"

#include <cmath>

#include "core/src/support/numbers.hpp"

namespace bondsim::core {
namespace {

Term whole_power(Term base, int exponent) {
  if (exponent == 1) return base;
  const Term half = whole_power(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

/// Each product adds a rounding, so a higher power is left to the C library.
constexpr double highest_expanded_power = 8;

std::optional<Term> expanded_power(Term base, double exponent) {
  const double size = std::abs(exponent);
  if (size == 0 || !(size <= highest_expanded_power) || 2 * size != std::floor(2 * size)) return std::nullopt;
  const int whole = static_cast<int>(size);
  Term power = whole > 0 ? whole_power(base, whole) : base.literal(1);
  // The root of −0 is −0, and its power is 0.
  if (size > whole) power = apply(Op::abs, power * apply(Op::sqrt, base));
  return exponent > 0 ? power : 1 / power;
}

bool is_power_of_two(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 100;
}

/// term − level without cancellation, where the term is the level times an exponential or a cosine.
std::optional<Term> excess(Term term, Term level) {
  for (const Op op : {Op::exp, Op::cos}) {
    const std::optional<Term> x = argument_under(op, term, level);
    if (!x) continue;
    if (op == Op::exp) return level * apply(Op::expm1, *x);
    const Term sine = apply(Op::sin, 0.5 * *x);
    return level * (-2 * (sine * sine));
  }
  return std::nullopt;
}

/// A better way to compute `a op b`, if there is one.
std::optional<Term> rewritten(Op op, Term a, Term b) {
  if (op == Op::subtract) {
    const std::optional<Term> reversed = excess(b, a);
    return reversed ? -*reversed : excess(a, b);
  }

  const double number = b.number().value_or(0);
  if (op == Op::divide && is_power_of_two(number)) return (1 / number) * a;

  return op == Op::power ? expanded_power(a, number) : std::nullopt;
}

/// That of a term in constant arguments; NaN unless it is the same in all instances.
double common_value(Term term, std::span<const double> common) {
  if (common.empty()) return not_a_number;
  const Expression formula = term.builder().finish(term);
  for (const std::uint32_t argument : formula.arguments()) {
    if (std::isnan(common[argument])) return not_a_number;
  }
  return formula.value(common);
}

/// Which steps read only numbers and constant arguments. The last never counts, as something must write the result.
IndexedVector<InstructionId, bool> constant_steps(const Expression& law, const std::vector<bool>& is_constant) {
  IndexedVector<InstructionId, bool> result;
  for (const Instruction& instruction : law.instructions) {
    const std::span<const InstructionId> operands = law.operands(instruction);
    result.add(instruction.op == Op::argument ? is_constant[instruction.index]
                                              : std::all_of(operands.begin(), operands.end(),
                                                            [&](InstructionId id) -> bool { return result[id]; }));
  }
  result.back() = false;
  return result;
}

}  // namespace

std::optional<Term> argument_under(Op op, Term term, Term factor) {
  if (term.op() == op && factor.is(1)) return term.operand(0);
  for (std::size_t side = 0; side < 2 && term.op() == Op::multiply; ++side) {
    if (term.operand(side).op() == op && term.operand(1 - side).id() == factor.id())
      return term.operand(side).operand(0);
  }
  return std::nullopt;
}

TunedLaw tuned(const Expression& law, const std::vector<bool>& is_constant, std::span<const double> common) {
  const IndexedVector<InstructionId, bool> is_constant_step = constant_steps(law, is_constant);
  TunedLaw result;
  ExpressionBuilder builder;
  const std::vector<Term> arguments = builder.arguments(is_constant.size());
  // Each step in the law's own arguments, and as `moving` has it, once that needs it.
  IndexedVector<InstructionId, Term> plain;
  IndexedVector<InstructionId, std::optional<Term>> moving(law.instructions.size());
  const auto operand = [&](InstructionId id) {
    if (!moving[id] && !plain[id].number()) {
      moving[id] = builder.argument(arguments.size() + result.constants.size());
      result.constants.push_back(builder.finish(plain[id]));
    }
    return moving[id].value_or(plain[id]);
  };
  IndexedVector<InstructionId, Term> copies(law.instructions.size());
  for (const InstructionId id : law.instructions.ids()) {
    const Instruction& instruction = law.instructions[id];
    plain.add(builder.copy_instruction(law, instruction, plain, arguments));
    if (is_constant_step[id]) continue;
    const std::span<const InstructionId> operands = law.operands(instruction);
    if (instruction.op == Op::power && is_constant_step[operands[1]] && !is_constant_step[operands[0]]) {
      const Term exponent = plain[operands[1]];
      if (!exponent.number()) moving[id] = expanded_power(operand(operands[0]), common_value(exponent, common));
      if (moving[id]) continue;
    }
    for (const InstructionId each : operands) copies[each] = operand(each);
    if (operands.size() == 2) moving[id] = rewritten(instruction.op, copies[operands[0]], copies[operands[1]]);
    if (!moving[id]) moving[id] = builder.copy_instruction(law, instruction, copies, arguments);
  }
  const Term last = operand(id_at<InstructionId>(law.instructions.size() - 1));
  if (last.op() == Op::argument || last.op() == Op::literal) return {law, {}};
  result.moving = builder.finish(last);
  return result;
}

}  // namespace bondsim::core

#include "core/src/system/kinks.hpp"

#include <map>

#include "core/src/expression/table.hpp"

namespace bondsim::core {
namespace {

struct LawKink {
  Expression argument;
  std::vector<double> levels;
};

std::vector<LawKink> kinks_in(const Expression& law, std::size_t arity) {
  ExpressionBuilder builder;
  const std::vector<Term> arguments = builder.arguments(arity);
  IndexedVector<InstructionId, Term> copies;
  std::vector<LawKink> found;
  const auto add = [&](Term argument) { found.push_back({builder.finish(argument), {0.0}}); };
  const bool has_root = law.holds(Op::sqrt);
  for (const Instruction& instruction : law.instructions) {
    const auto x = [&](std::size_t which) { return copies[law.operands(instruction)[which]]; };
    const Op op = instruction.op;
    // The root of a sum of squares turns sharply near the zeros of their bases.
    const bool is_square = op == Op::power || (op == Op::multiply && x(0).id() == x(1).id());
    if (op == Op::abs || op == Op::sign || op == Op::hypot || (has_root && is_square)) add(x(0));
    if (op == Op::hypot) add(x(1));
    if (op == Op::min || op == Op::max || op == Op::less || op == Op::less_equal) add(x(0) - x(1));
    if (const TableFunction* table = table_in(law, instruction))
      found.push_back({builder.finish(x(0)), table->corners()});
    copies.add(builder.copy_instruction(law, instruction, copies, arguments));
  }
  return found;
}

}  // namespace

Kinks kinks_of(const SortedEquations& sorted, std::span<const Var> targets, std::size_t most) {
  const Equations& equations = sorted.equations;
  std::map<ExpressionId, std::vector<LawKink>> known;
  IndexedVector<Var, Variability> variabilities;
  std::vector<std::pair<Var, const LawKink*>> found;
  for (const Var variable : evaluation_order(equations, targets)) {
    if (equations.kind(variable) != Kind::law || equations.is_constant(variable)) continue;
    const std::span<const Var> operands = equations.operands(variable);
    const auto [entry, is_new] = known.try_emplace(equations.law_id(variable));
    if (is_new) entry->second = kinks_in(equations.law(entry->first), operands.size());
    for (const LawKink& kink : entry->second) {
      if (variabilities.empty()) variabilities = variability(equations);
      const auto moves = [&](std::uint32_t which) { return variabilities[operands[which]] > Variability::discrete; };
      if (std::ranges::any_of(kink.argument.arguments(), moves)) found.emplace_back(variable, &kink);
    }
    if (found.size() > most) return {};
  }
  Kinks kinks;
  if (found.empty()) return kinks;
  SortedEquations extended = sorted;
  std::vector<Var> arguments;
  for (const auto& [variable, kink] : found) {
    arguments.push_back(
        extended.equations.apply(extended.equations.intern(kink->argument), equations.operands(variable)));
    kinks.levels.push_back(kink->levels);
  }
  kinks.arguments = std::make_shared<Program>(extended, arguments);
  return kinks;
}

}  // namespace bondsim::core

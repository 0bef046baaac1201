#include "core/src/system/roots.hpp"

#include <cmath>
#include <set>

#include "core/src/equations/analysis.hpp"
#include "core/src/expression/operations.hpp"
#include "core/src/system/conditioning.hpp"

namespace bondsim::core {
namespace {

/// A signal may stand for another this many times between a port and its law.
constexpr int most_root_aliases = 8;
/// Below this, a substituted law is a straight line in s, so that its slope at 0 is not 0 · ∞. A law's exponent is
/// measured there too.
constexpr double least_substitute = 1e-30;
/// For other exponents, the power of `least_substitute` would underflow, or the law is as good as linear.
constexpr double least_root_exponent = 0.125;
constexpr double most_root_exponent = 0.99;
/// Rounds 1 / p, so that a square is exact.
constexpr double degree_rounding = 0x1p-30;
/// A law is flat at 0 if its slope shrinks from the first of these points to the second as that of a power between 1.1
/// and 3.5 does. The fourth power of a temperature is far from its 0.
constexpr std::array flatness_samples{1e-6, 1e-9};
constexpr Interval flat_slope_ratios{3e-8, 0.5};

/// Roots in a loop keep this share of their mirror images, lest nothing fix the efforts between them. As their
/// arguments stay within the solver's error of 0, the flow is a far smaller share of any real one.
constexpr double reverse_share_in_loop = 1e-9;

bool may_take_root(const Expression& law) { return law.holds(Op::sqrt) || law.holds(Op::power); }

struct RootStep {
  InstructionId id;
  double exponent;
  Interval base;  ///< For any values of the operands that are not constant.
};

/// The steps of a variable's law that raise what varies to a positive power that is not whole.
std::vector<RootStep> root_steps(const Equations& equations, Var variable) {
  const Expression& law = equations.law(equations.law_id(variable));
  std::vector<RootStep> roots;
  if (!may_take_root(law)) return roots;
  IndexedVector<InstructionId, Interval> ranges;
  for (const InstructionId id : law.instructions.ids()) {
    const Instruction& step = law.instructions[id];
    const auto [a, b, c] = step.operands;
    Interval range;
    if (step.op == Op::literal) {
      range = {step.literal, step.literal};
    } else if (step.op == Op::argument) {
      const Var operand = equations.operands(variable)[step.index];
      if (equations.is_constant(operand)) range = hull({equations.value(operand)});
    } else if (step.op != Op::call) {
      range = operation(step.op).bounds(ranges[a], ranges[b], ranges[c]);
    }
    ranges.add(range);
    if (step.op != Op::sqrt && (step.op != Op::power || !ranges[b].is_point())) continue;
    const double exponent = step.op == Op::sqrt ? 0.5 : ranges[b].low;
    if (exponent > 0 && exponent != std::floor(exponent) && !ranges[a].is_point())
      roots.push_back({id, exponent, ranges[a]});
  }
  return roots;
}

RootDomain domain_of_roots(const Expression& law, const std::vector<InstructionId>& roots) {
  ExpressionBuilder builder;
  const std::vector<Term> arguments = builder.arguments(law.arguments().size() + 1);
  IndexedVector<InstructionId, Term> copies;
  std::vector<Expression> margins;
  for (const InstructionId id : law.instructions.ids()) {
    const Instruction& step = law.instructions[id];
    Term copy = builder.copy_instruction(law, step, copies, arguments);
    if (std::ranges::binary_search(roots, id)) {
      const Term base = copies[step.operands[0]];
      const Term exponent = step.op == Op::sqrt ? base.literal(0.5) : copies[step.operands[1]];
      copy =
          apply(Op::or_else, copy,
                -arguments.back() * (step.op == Op::sqrt ? apply(Op::sqrt, -base) : apply(Op::power, -base, exponent)));
      // A sweep may make the exponent whole.
      const Term is_broken = apply(Op::less, apply(Op::floor, exponent), exponent);
      margins.push_back(builder.finish(apply(Op::select, is_broken, base, base.literal(1))));
    }
    copies.add(copy);
  }
  return {none<Var>, std::make_shared<Expression>(builder.finish(copies.back())),
          std::make_shared<std::vector<Expression>>(std::move(margins))};
}

Var behind_aliases(const Equations& equations, Var variable) {
  for (int i = 0; i < most_root_aliases; ++i) {
    const std::span<const Var> x = equations.inputs(variable);
    if (equations.kind(variable) != Kind::sum || x.size() != 2 || x[0] != Equations::one) break;
    variable = x[1];
  }
  return variable;
}

/// The constants' values, and 1 for the rest.
std::vector<double> sampled_operands(const Equations& equations, Var variable) {
  std::vector<double> values;
  for (const Var each : equations.operands(variable))
    values.push_back(equations.is_constant(each) ? equations.value(each) : 1);
  return values;
}

/// 1 / p, where the law goes as the pth power of an operand on one side of 0 at least; none unless that is a root.
std::optional<double> root_degree(const Equations& equations, Var variable, std::size_t operand) {
  const Expression& law = equations.law(equations.law_id(variable));
  std::vector<double> arguments = sampled_operands(equations, variable);
  const auto at = [&](double x) {
    arguments[operand] = x;
    return law.value(arguments);
  };
  for (const double near : {least_substitute, -least_substitute}) {
    const double exponent = std::log2(at(2 * near) / at(near));
    if (exponent >= least_root_exponent && exponent <= most_root_exponent)
      return degree_rounding * std::round(1 / exponent / degree_rounding);
  }
  return std::nullopt;
}

/// The law with s in place of one argument, and the degree 1 / p as a further one.
Expression in_substitute(const Expression& law, std::size_t argument) {
  return make_law(law.arguments().size() + 1, [&](std::span<const Term> x) {
    const Term s = x[argument];
    const Term least = s.literal(least_substitute);
    const Term away =
        apply(Op::select, apply(Op::less, s, s.literal(0)), apply(Op::min, s, -least), apply(Op::max, s, least));
    std::vector<Term> arguments(x.begin(), x.end());
    arguments[argument] = apply(Op::odd_power, away, x.back());
    return s.builder().insert(with_flat_roots(law, x.size() - 1), arguments) * (s / away);
  });
}

/// The law with a further argument in place of one of its steps, and that step as a law.
std::pair<Expression, Expression> split_at(const Expression& law, InstructionId inner) {
  ExpressionBuilder builder;
  const std::vector<Term> arguments = builder.arguments(law.arguments().size() + 1);
  IndexedVector<InstructionId, Term> copies;
  Term step;
  for (const InstructionId id : law.instructions.ids()) {
    const Term copy = builder.copy_instruction(law, law.instructions[id], copies, arguments);
    if (id == inner) step = copy;
    copies.add(id == inner ? arguments.back() : copy);
  }
  return {builder.finish(copies.back()), builder.finish(step)};
}

/// A law of a block that goes as the pth power of one operand.
struct RootReader {
  Var law;
  std::size_t operand;
  double degree;  ///< 1 / p
};

/// Where the root is that of a difference, as in sqrt(max(e − e0, 0)), this makes an operand of the difference. The
/// result's law is then a new variable.
std::optional<RootReader> root_reader(SortedEquations& sorted, Var variable) {
  Equations& equations = sorted.equations;
  std::vector<Var> operands(equations.operands(variable).begin(), equations.operands(variable).end());
  const auto is_inside = [&](std::size_t i) { return sorted.block_of(operands[i]) == sorted.block_of(variable); };
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (const auto degree = is_inside(i) ? root_degree(equations, variable, i) : std::nullopt)
      return RootReader{variable, i, *degree};
  }
  const Expression& law = equations.law(equations.law_id(variable));
  for (const Instruction& step : law.instructions) {
    if ((step.op != Op::abs && step.op != Op::max) || law.instructions[step.operands[0]].op != Op::subtract) continue;
    const auto [outer, inner] = split_at(law, step.operands[0]);
    if (std::ranges::none_of(inner.arguments(), is_inside)) continue;
    std::vector<Var> extended = operands;
    extended.push_back(equations.apply(inner, operands));
    const Var split = equations.apply(outer, extended);
    if (equations.kind(split) != Kind::law) continue;
    const std::size_t last = equations.operands(split).size() - 1;
    if (const std::optional<double> degree = root_degree(equations, split, last))
      return RootReader{split, last, *degree};
  }
  return std::nullopt;
}

bool is_flat_at_zero(const Equations& equations, Var variable, std::size_t operand) {
  const Expression slope = equations.law(equations.law_id(variable)).partial(operand);
  std::vector<double> arguments = sampled_operands(equations, variable);
  const auto at = [&](double x) {
    arguments[operand] = x;
    return slope.value(arguments);
  };
  return flat_slope_ratios.holds(at(flatness_samples[1]) / at(flatness_samples[0]));
}

/// How much of its mirror image a root gives below 0. With none, nothing can flow back, so that whatever would drive
/// such a flow takes the argument out of its bound.
double reverse_share(const SortedEquations& sorted, Var law) {
  const BlockId block = sorted.block_of(law);
  if (block == none<BlockId>) return 0;
  // Solved for its argument alone, it has its value from elsewhere, and the argument shows the sign of that.
  const Equations& equations = sorted.equations;
  const std::vector<Var>& unknowns = sorted.blocks[block].unknowns;
  if (unknowns.size() > 1) return reverse_share_in_loop;
  const std::span<const Var> terms = equations.operands(equations.operands(unknowns[0])[0]);
  const bool is_inverted =
      terms.size() == 4 && behind_aliases(equations, terms[1]) == law && sorted.block_of(terms[3]) != block;
  return is_inverted ? 1 : reverse_share_in_loop;
}

bool is_law_of_formulas(const Equations& equations, Var variable) {
  return equations.kind(variable) == Kind::law && !equations.is_constant(variable) &&
         can_be_sampled(equations.law(equations.law_id(variable)));
}

}  // namespace

Expression with_flat_roots(const Expression& law, std::size_t arity) {
  return make_law(arity, [&](std::span<const Term> x) {
    IndexedVector<InstructionId, Term> copies;
    for (const Instruction& step : law.instructions) {
      const Term copy = x[0].builder().copy_instruction(law, step, copies, x);
      const bool is_root =
          copy.op() == Op::sqrt || (copy.op() == Op::power && copy.operand(1).number().value_or(1) > 0);
      copies.add(is_root ? apply(Op::select, copy.operand(0), copy, copy.literal(0)) : copy);
    }
    return copies.back();
  });
}

std::vector<RootDomain> root_domains(const Equations& equations, std::span<const Var> values) {
  std::vector<RootDomain> domains;
  std::map<std::pair<ExpressionId, std::vector<InstructionId>>, RootDomain> known;
  std::set<Var> found;
  for (const Var value : values) {
    const Var variable = behind_aliases(equations, value);
    if (equations.kind(variable) != Kind::law) continue;
    const Expression& law = equations.law(equations.law_id(variable));
    std::vector<InstructionId> roots;
    for (const RootStep& root : root_steps(equations, variable)) {
      if (root.base.low < 0) roots.push_back(root.id);
    }
    if (roots.empty() || law.holds(Op::select) || law.holds(Op::or_else) || !found.insert(variable).second) continue;
    const auto [entry, is_new] = known.try_emplace({equations.law_id(variable), roots});
    if (is_new) entry->second = domain_of_roots(law, roots);
    domains.push_back({variable, entry->second.continued, entry->second.margins});
  }
  if (domains.empty()) return domains;
  const IndexedVector<Var, Variability> variabilities = variability(equations);
  std::erase_if(domains, [&](const RootDomain& each) { return variabilities[each.law] != Variability::moving; });
  return domains;
}

void continue_energy(Equations& equations, Var energy, Var state) {
  if (equations.kind(energy) != Kind::law) return;
  const std::vector<Var> operands(equations.operands(energy).begin(), equations.operands(energy).end());
  const auto place = static_cast<std::size_t>(std::ranges::find(operands, state) - operands.begin());
  if (place == operands.size()) return;
  const Expression law = equations.law(equations.law_id(energy));
  const Expression continued = make_law(operands.size(), [&](std::span<const Term> x) {
    std::vector<Term> floored(x.begin(), x.end());
    floored[place] = apply(Op::max, x[place], x[place].literal(0));

    return apply(Op::or_else, x[0].builder().insert(law, x), x[0].builder().insert(law, floored));
  });
  equations.set_owner(equations.owner(energy));
  equations.define_as(energy, equations.apply(continued, operands));
}

bool continue_roots(SortedEquations& sorted, std::span<const RootDomain> domains) {
  Equations& equations = sorted.equations;
  bool has_changed = false;
  for (const RootDomain& domain : domains) {
    if (has_branches(sorted, sorted.block_of(domain.law))) continue;
    // Tearing moves a definition into the first term of the residual.
    const bool is_torn = equations.kind(domain.law) == Kind::unknown;
    const Var variable = is_torn ? equations.operands(equations.operands(domain.law)[0])[1] : domain.law;
    if (equations.kind(variable) != Kind::law) continue;
    std::vector<Var> operands(equations.operands(variable).begin(), equations.operands(variable).end());
    equations.set_owner(equations.owner(variable));
    operands.push_back(equations.literal(reverse_share(sorted, domain.law)));
    equations.define_as(variable, equations.apply(*domain.continued, operands));
    has_changed = true;
  }
  return has_changed;
}

bool substitute_roots(SortedEquations& sorted) {
  Equations& equations = sorted.equations;
  std::set<BlockId> blocks;
  std::vector<Var> unknowns;
  for (const BlockId block : sorted.blocks.ids()) {
    if (sorted.blocks[block].is_linear || has_branches(sorted, block)) continue;
    blocks.insert(block);
    unknowns.push_back(sorted.blocks[block].unknowns.front());
  }
  if (blocks.empty()) return false;
  static const Expression power = make_law(2, [](std::span<const Term> x) { return apply(Op::odd_power, x[0], x[1]); });
  std::map<Var, std::array<Var, 2>> substitutes;  // For each z, its s and its degree.
  // A block's body holds its slopes too.
  for (const Var variable : evaluation_order(equations, unknowns)) {
    const BlockId block = sorted.block_of(variable);
    if (!blocks.contains(block) || !is_law_of_formulas(equations, variable) || root_steps(equations, variable).empty())
      continue;
    equations.set_owner(equations.owner(variable));
    const std::optional<RootReader> reader = root_reader(sorted, variable);
    if (!reader) continue;
    std::vector<Var> operands(equations.operands(reader->law).begin(), equations.operands(reader->law).end());
    const Expression substituted = in_substitute(equations.law(equations.law_id(reader->law)), reader->operand);
    const Var z = operands[reader->operand];
    const auto [entry, is_new] = substitutes.try_emplace(z);
    if (is_new) {
      if (equations.kind(z) != Kind::unknown) equations.tear(z);
      equations.set_owner(equations.owner(variable));
      entry->second = {equations.declare(), equations.literal(reader->degree)};
      equations.define_unknown(entry->second[0], equations.operands(z)[0]);
      equations.define_as(z, equations.apply(power, entry->second));
    }
    operands[reader->operand] = entry->second[0];
    operands.push_back(entry->second[1]);
    equations.define_as(variable, equations.apply(substituted, operands));
  }
  return !substitutes.empty();
}

bool has_unbounded_slope(const SortedEquations& sorted, std::span<const Var> variables) {
  const Equations& equations = sorted.equations;
  // One instance of a law stands for all, within blocks and outside them.
  std::set<std::pair<ExpressionId, bool>> examined;
  for (const Var variable : evaluation_order(equations, variables)) {
    if (equations.kind(variable) != Kind::law || equations.is_constant(variable)) continue;
    const BlockId block = sorted.block_of(variable);
    if (!examined.emplace(equations.law_id(variable), block != none<BlockId>).second) continue;
    const auto is_steep = [](const RootStep& root) { return root.exponent < 1 && root.base.holds(0); };
    if (std::ranges::any_of(root_steps(equations, variable), is_steep)) return true;
    if (block == none<BlockId> || !is_law_of_formulas(equations, variable)) continue;
    const std::span<const Var> operands = equations.operands(variable);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (sorted.block_of(operands[i]) == block && is_flat_at_zero(equations, variable, i)) return true;
    }
  }
  return false;
}

}  // namespace bondsim::core

#include "core/src/system/overflow.hpp"

#include <set>

#include "core/src/expression/expression_builder.hpp"

namespace bondsim::core {
namespace {

/// The exponential of this is 2e130, so that its square is finite, and its reciprocal is nothing beside any quantity.
constexpr double largest_exponent = 300;

bool can_overflow(Op op) { return op == Op::exp || op == Op::expm1 || op == Op::cosh || op == Op::sinh; }

/// Whether an infinite operand makes the step infinite.
bool passes_overflow(Term term) {
  const Op op = term.op();
  return op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::negate ||
         (op == Op::power && term.operand(1).number() > 0.0) || (op == Op::divide && term.operand(1).number());
}

/// The exponentials that a term adds and multiplies.
class Exponentials {
 public:
  void collect(Term top) {
    for (std::vector<Term> work{top}; !work.empty();) {
      const Term term = work.back();
      work.pop_back();
      if (!steps_.emplace(term.id(), term).second) continue;
      if (can_overflow(term.op())) arguments_.insert(without_sign(term.operand(0)));
      if (!passes_overflow(term)) continue;
      work.push_back(term.operand(0));
      if (term.op() != Op::negate) work.push_back(term.operand(1));
    }
  }

  /// Whether all have one argument, or its negative, so that limiting it keeps their ratios.
  [[nodiscard]] bool share_one_argument() const { return arguments_.size() == 1; }

  /// A collected term, with the arguments limited.
  [[nodiscard]] Term limited(Term top) const {
    std::map<InstructionId, Term> copies;
    for (const auto& [id, term] : steps_) {
      Term copy = term;
      if (can_overflow(term.op())) {
        copy = apply(term.op(), limit(term));
      } else if (passes_overflow(term)) {
        const Term first = copies.at(term.operand(0).id());
        copy = term.op() == Op::negate ? -first : apply(term.op(), first, copies.at(term.operand(1).id()));
      }
      copies.emplace(id, copy);
    }
    return copies.at(top.id());
  }

  static Term limit(Term exponential) {
    const Term largest = exponential.literal(largest_exponent);
    const Term below = apply(Op::min, exponential.operand(0), largest);
    return exponential.op() == Op::cosh || exponential.op() == Op::sinh ? apply(Op::max, below, -largest) : below;
  }

 private:
  /// Equal for x and −x, as they are usually written.
  static std::vector<InstructionId> without_sign(Term x) {
    const auto unsigned_id = [](Term term) {
      if (const std::optional<double> number = term.number()) return term.literal(std::abs(*number)).id();
      return term.op() == Op::negate ? term.operand(0).id() : term.id();
    };
    if (x.op() == Op::negate) x = x.operand(0);
    if (x.op() != Op::multiply && x.op() != Op::divide) return {x.id()};
    return {unsigned_id(x.operand(0)), unsigned_id(x.operand(1))};
  }

  std::map<InstructionId, Term> steps_;
  std::set<std::vector<InstructionId>> arguments_;
};

/// log(c + exp(x)), log1p(exp(x)) and log(cosh(x)) go on as |x| does.
std::optional<Term> limited_logarithm(Term term) {
  const Term inner = term.operand(0);
  const auto beyond = [](Term exponential) {
    const Term excess = exponential.operand(0) - Exponentials::limit(exponential);
    return exponential.op() == Op::cosh ? apply(Op::abs, excess) : excess;
  };
  const auto limited = [](Term exponential) { return apply(exponential.op(), Exponentials::limit(exponential)); };
  if (inner.op() == Op::cosh || (inner.op() == Op::exp && term.op() == Op::log1p))
    return apply(term.op(), limited(inner)) + beyond(inner);
  for (std::size_t side = 0; side < 2 && inner.op() == Op::add; ++side) {
    const Term exponential = inner.operand(side);
    if (exponential.op() == Op::exp && inner.operand(1 - side).number())
      return apply(term.op(), inner.operand(1 - side) + limited(exponential)) + beyond(exponential);
  }
  return std::nullopt;
}

std::optional<Term> limited_step(Term term) {
  if (term.op() == Op::log || term.op() == Op::log1p) return limited_logarithm(term);
  const bool is_reciprocal = term.op() == Op::power && term.operand(1).number().value_or(0) < 0;
  if (term.op() != Op::divide && !is_reciprocal) return std::nullopt;
  Exponentials exponentials;
  exponentials.collect(term.operand(is_reciprocal ? 0 : 1));
  if (!exponentials.share_one_argument()) return std::nullopt;
  if (is_reciprocal) return apply(Op::power, exponentials.limited(term.operand(0)), term.operand(1));
  exponentials.collect(term.operand(0));
  if (!exponentials.share_one_argument()) return std::nullopt;
  return exponentials.limited(term.operand(0)) / exponentials.limited(term.operand(1));
}

/// None if the law has no such step.
std::optional<Expression> without_overflow(const Expression& law) {
  if (std::ranges::none_of(law.instructions, can_overflow, &Instruction::op)) return std::nullopt;
  ExpressionBuilder builder;
  const std::vector<Term> arguments = builder.arguments(law.arguments().size());
  IndexedVector<InstructionId, Term> copies;
  bool is_changed = false;
  for (const Instruction& instruction : law.instructions) {
    const Term copy = builder.copy_instruction(law, instruction, copies, arguments);
    const std::optional<Term> limited = limited_step(copy);
    copies.add(limited.value_or(copy));
    is_changed = is_changed || limited;
  }
  return is_changed ? std::optional(builder.finish(copies.back())) : std::nullopt;
}

}  // namespace

bool avoid_overflow(Equations& equations) {
  std::map<ExpressionId, Equations::Template> rewritten;
  for (const ExpressionId id : equations.laws().ids()) {
    if (const std::optional<Expression> law = without_overflow(equations.law(id)))
      rewritten.emplace(id, equations.intern(*law));
  }
  if (rewritten.empty()) return false;
  bool has_changed = false;
  for (const Var variable : equations.ids()) {
    if (equations.kind(variable) != Kind::law || equations.is_constant(variable)) continue;
    const auto found = rewritten.find(equations.law_id(variable));
    if (found == rewritten.end()) continue;
    const std::vector<Var> operands(equations.operands(variable).begin(), equations.operands(variable).end());
    equations.set_owner(equations.owner(variable));
    equations.define_as(variable, equations.apply(found->second, operands));
    has_changed = true;
  }
  return has_changed;
}

}  // namespace bondsim::core

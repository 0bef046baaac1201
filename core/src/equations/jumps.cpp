#include "core/src/equations/jumps.hpp"

#include "core/src/equations/analysis.hpp"
#include "core/src/equations/derivatives.hpp"
#include "core/src/expression/operations.hpp"
#include "core/src/expression/table.hpp"

namespace bondsim::core {
namespace {

using Template = Equations::Template;

/// A law's form with frozen relations. Its templates take the law's arguments, then its relations.
struct Rewrite {
  Template law;
  std::vector<std::pair<Op, Template>> relations;
  std::vector<Template> edges;   ///< Something steep happens where these are 0.
  std::vector<Template> crests;  ///< Something narrow happens where these turn.
  struct Sine {
    Template phase;
    std::optional<Template> gate;  ///< 0 while the law does not read it, and otherwise 1.
  };
  std::vector<Sine> sines;
  std::vector<Template> divisors;
  struct Shaped {
    Shape shape;
    Template argument;
    std::optional<std::size_t> relation;  ///< If it is in the argument of one, and not in the law itself.
  };
  std::vector<Shaped> features;
};

/// A step with 0 in it, simplified as if everything else were finite and every exponent positive.
std::optional<Term> vanished(Term term) {
  const auto is_zero = [&](std::size_t which) { return term.operand(which).is(0); };
  const bool vanishes = (term.op() == Op::multiply && (is_zero(0) || is_zero(1))) ||
                        ((term.op() == Op::divide || term.op() == Op::power) && is_zero(0)) ||
                        (term.op() == Op::subtract && term.operand(0).id() == term.operand(1).id());
  return vanishes ? std::optional(term.literal(0)) : std::nullopt;
}

/// Whether the law has one value for every outcome of the comparison or sign `jump`, at the point where that changes.
bool is_continuous_across(const Expression& law, InstructionId jump, std::size_t arity) {
  const Instruction& instruction = law.instructions[jump];
  ExpressionBuilder builder;
  const std::vector<Term> arguments = builder.arguments(arity + 1);
  IndexedVector<InstructionId, Term> plain;
  for (const Instruction& each : law.instructions) plain.add(builder.copy_instruction(law, each, plain, arguments));
  auto [moved, other, unused] = instruction.operands;
  if (instruction.op != Op::sign && plain[moved].number()) std::swap(moved, other);
  const Term level = instruction.op == Op::sign ? builder.literal(0) : plain[other];
  IndexedVector<InstructionId, Term> copies;
  for (const InstructionId id : law.instructions.ids()) {
    const Term copy = builder.copy_instruction(law, law.instructions[id], copies, arguments);
    copies.add(id == jump ? arguments.back() : id == moved ? level : vanished(copy).value_or(copy));
  }
  const std::vector<std::uint32_t> read = builder.finish(copies.back()).arguments();
  return read.empty() || read.back() != arity;
}

/// Whether the law takes a root, whose slope is infinite at 0.
bool has_root(const Expression& law) {
  return std::any_of(law.instructions.begin(), law.instructions.end(), [&](const Instruction& instruction) {
    const Instruction& exponent = law.instructions[instruction.operands[1]];
    return instruction.op == Op::sqrt || (instruction.op == Op::power && exponent.literal < 1);
  });
}

/// Whether it only adds and multiplies, so that it has no jump and nothing narrow.
bool is_polynomial(const Expression& law) {
  return std::all_of(law.instructions.begin(), law.instructions.end(), [](const Instruction& instruction) {
    return instruction.op == Op::literal || instruction.op == Op::argument || instruction.op == Op::add ||
           instruction.op == Op::subtract || instruction.op == Op::multiply || instruction.op == Op::negate;
  });
}

class Rewriter {
 public:
  Rewriter(Equations& equations, const Expression& law, std::span<const Variability> arguments)
      : equations_(equations), arguments_(builder_.arguments(arguments.size())) {
    for (const Variability argument : arguments) is_moving_.push_back(argument > Variability::timed);
    const bool is_steep = has_root(law);
    const bool has_power = law.holds(Op::power);
    for (const InstructionId id : law.instructions.ids()) {
      const Instruction& instruction = law.instructions[id];
      Variability most = instruction.op == Op::argument ? arguments[instruction.index] : Variability::constant;
      for (const InstructionId operand : law.operands(instruction)) most = std::max(most, variability_[operand]);
      const Term term = builder_.copy_instruction(law, instruction, copies_, arguments_);
      // sign(e) * sqrt(abs(e)) makes no jump, and brings e to rest at 0, where a relation would flip without end.
      // So does sign(f) * f^2.
      const bool is_jump = instruction.op == Op::sign || instruction.op == Op::less || instruction.op == Op::less_equal;
      const bool is_kink = (is_steep || (has_power && instruction.op == Op::sign)) && most > Variability::timed &&
                           instruction.op != Op::floor && (!is_jump || is_continuous_across(law, id, arguments.size()));
      const Term frozen = most >= Variability::timed && !is_kink ? relation_step(instruction, term, most) : term;
      // What depends on time through relations alone does not move between events.
      if (frozen.id() != term.id() && frozen.op() == Op::argument) most = Variability::discrete;
      if (most >= Variability::timed && instruction.op != Op::argument) note_forcing(instruction);
      if (const TableFunction* table = table_in(law, instruction); table != nullptr && most == Variability::timed)
        result_.edges.push_back(finish(table->breakpoint(copies_[law.operands(instruction)[0]])));
      copies_.add(frozen);
      variability_.add(most);
    }
    Term result = copies_.back();
    note_sines(law);
    note_features(result, std::nullopt);
    // The solver looks a little past a jump before it finds it, where the frozen branch may be out of its domain.
    constexpr std::array partial_ops{Op::sqrt, Op::log, Op::log10, Op::log1p, Op::power, Op::asin, Op::acos, Op::call};
    if (!result_.relations.empty() &&
        std::any_of(partial_ops.begin(), partial_ops.end(), [&](Op op) { return law.holds(op); })) {
      result = apply(Op::or_else, result, builder_.insert(law, arguments_));
    }
    result_.law = finish(result);
  }

  Rewrite take() { return std::move(result_); }

 private:
  Template finish(Term term) { return equations_.intern(builder_.finish(term)); }

  Term relation(Op op, Term argument) {
    note_features(argument, result_.relations.size());
    is_moving_.push_back(false);
    result_.relations.emplace_back(op, finish(argument));
    return builder_.argument(arguments_.size() + result_.relations.size() - 1);
  }

  Term relation_step(const Instruction& instruction, Term term, Variability variability) {
    const auto x = [&](std::size_t which) { return copies_[instruction.operands.at(which)]; };
    if (instruction.op == Op::less || instruction.op == Op::less_equal) return relation(instruction.op, x(0) - x(1));
    if (instruction.op == Op::sign || instruction.op == Op::floor) return relation(instruction.op, x(0));
    // A kink of the state is a feature, and needs no restart of the solver.
    if (variability == Variability::moving) return term;
    if (instruction.op == Op::abs) return apply(Op::select, relation(Op::less, x(0)), -x(0), x(0));
    if (instruction.op == Op::min) return apply(Op::select, relation(Op::less, x(0) - x(1)), x(0), x(1));
    if (instruction.op == Op::max) return apply(Op::select, relation(Op::less, x(0) - x(1)), x(1), x(0));
    return term;
  }

  void note_features(Term term, std::optional<std::size_t> relation) {
    for (const Feature& feature : features_of(builder_.finish(term), is_moving_))
      result_.features.push_back({feature.shape, equations_.intern(feature.argument), relation});
  }

  /// The discrete value that lets an operand through: a factor, or the condition of a branch. None if there is none.
  std::optional<Term> gate_of(const Instruction& instruction, std::size_t which) {
    const bool is_branch = instruction.op == Op::select && which > 0;
    if (!is_branch && instruction.op != Op::multiply) return std::nullopt;
    const InstructionId other = instruction.operands.at(is_branch ? 0 : 1 - which);
    if (variability_[other] != Variability::discrete) return std::nullopt;
    const Term is_off = apply(Op::negation, copies_[other]);
    return which == 2 ? is_off : 1 - is_off;
  }

  /// A sine that is switched off, as in step(t - 1) * sin(1e6 * t), must not limit the steps meanwhile.
  void note_sines(const Expression& law) {
    if (!law.holds(Op::sin) && !law.holds(Op::cos)) return;
    std::map<InstructionId, Term> gates{{id_at<InstructionId>(law.instructions.size() - 1), builder_.literal(1)}};
    while (!gates.empty()) {
      const auto [id, gate] = *gates.rbegin();
      gates.erase(id);
      const Instruction& instruction = law.instructions[id];
      const std::span<const InstructionId> operands = law.operands(instruction);
      if ((instruction.op == Op::sin || instruction.op == Op::cos) && variability_[operands[0]] == Variability::timed)
        result_.sines.push_back(
            {finish(copies_[operands[0]]), gate.is(1) ? std::nullopt : std::optional(finish(gate))});
      for (std::size_t which = 0; which < operands.size(); ++which) {
        const std::optional<Term> own = gate_of(instruction, which);
        const Term passed = own ? gate * *own : gate;
        const auto [entry, is_new] = gates.emplace(operands[which], passed);
        if (!is_new && !entry->second.is(1))
          entry->second = passed.is(1) ? passed : apply(Op::max, entry->second, passed);
      }
    }
  }

  void note_forcing(const Instruction& instruction) {
    const auto note = [&](std::vector<Template>& list, std::size_t which) {
      const InstructionId operand = instruction.operands.at(which);
      if (variability_[operand] == Variability::timed) list.push_back(finish(copies_[operand]));
    };
    if (instruction.op == Op::divide) note(result_.divisors, 1);
    if (instruction.op == Op::divide || instruction.op == Op::power) note(result_.crests, 1);
    if (instruction.op == Op::exp || instruction.op == Op::tanh || instruction.op == Op::atan ||
        instruction.op == Op::expm1 || instruction.op == Op::exprel || instruction.op == Op::erf) {
      note(result_.edges, 0);
      note(result_.crests, 0);
    }
    // What reads a pulse's slope, as the force on a shaken mass does, is 0 both at its peak and in its tails.
    const Term first = copies_[instruction.operands[0]];
    if (variability_[instruction.operands[0]] == Variability::timed) {
      if (instruction.op == Op::exp) result_.edges.push_back(finish(1 + first));
      if (instruction.op == Op::tan) result_.divisors.push_back(finish(apply(Op::cos, first)));
      if (instruction.op == Op::cosh) result_.edges.push_back(finish(1 - square(first)));
      if (instruction.op == Op::power && first.op() == Op::tanh)
        result_.edges.push_back(finish(1 - square(first.operand(0))));
    }
    if (instruction.op == Op::power) {
      const double exponent = copies_[instruction.operands[1]].number().value_or(infinity);
      if (exponent < 0 || exponent > 4) note(result_.crests, 0);
      if (exponent < 0 || exponent == infinity) note(result_.divisors, 0);
    }
  }

  Equations& equations_;
  ExpressionBuilder builder_;
  std::vector<Term> arguments_;
  std::vector<bool> is_moving_;  ///< For each argument, then each relation.
  IndexedVector<InstructionId, Term> copies_;
  IndexedVector<InstructionId, Variability> variability_;
  Rewrite result_;
};

}  // namespace

double Relation::target(double argument_value) const { return operation(op).value(argument_value, 0, 0); }

double Relation::margin(double value, double argument_value) const {
  if (op == Op::floor) return std::min(argument_value - value, value + 1 - argument_value);
  if (op == Op::sign) return value == 0 ? -std::abs(argument_value) : value * argument_value;
  return value == 0 ? argument_value : -argument_value;
}

Jumps extract_relations(Equations& equations, std::size_t first_discrete, std::span<const Var> integrated) {
  const IndexedVector<Var, Variability> variabilities = variability(equations, integrated);
  Jumps jumps;
  TimeDerivative rate(equations);
  const Template quarters =
      equations.intern(make_law(1, [](std::span<const Term> x) { return apply(Op::sin, 2 * x[0]); }));
  const Template product = equations.intern(make_law(2, [](std::span<const Term> x) { return x[0] * x[1]; }));
  std::map<std::pair<ExpressionId, std::vector<Variability>>, Rewrite> rewrites;
  std::pair<ExpressionId, std::vector<Variability>> key;
  std::vector<Var> arguments;
  for (const Var variable : variabilities.ids()) {
    if (equations.kind(variable) != Kind::law || variabilities[variable] < Variability::timed) continue;
    if (is_polynomial(equations.law(equations.law_id(variable)))) continue;
    arguments.assign(equations.operands(variable).begin(), equations.operands(variable).end());
    key.first = equations.law_id(variable);
    key.second.clear();
    for (const Var argument : arguments) key.second.push_back(variabilities[argument]);
    auto found = rewrites.find(key);
    if (found == rewrites.end()) {
      found = rewrites.emplace(key, Rewriter(equations, equations.law(key.first), key.second).take()).first;
    }
    const Rewrite& rewrite = found->second;
    equations.set_owner(equations.owner(variable));
    const std::size_t first_relation = jumps.relations.size();
    for (const auto& [op, argument] : rewrite.relations) {
      const Var discrete = equations.given(Kind::discrete, first_discrete + jumps.relations.size());
      jumps.relations.push_back({op, equations.apply(argument, arguments), discrete});
      arguments.push_back(discrete);
    }
    if (!rewrite.relations.empty()) equations.define_as(variable, equations.apply(rewrite.law, arguments));
    for (const auto& [shape, argument, relation] : rewrite.features) {
      jumps.features.push_back({shape, equations.apply(argument, arguments),
                                relation ? jumps.relations[first_relation + *relation].argument : variable});
    }
    auto& [breakpoints, waves, divisors] = jumps.forcing;
    for (const Template& edge : rewrite.edges) breakpoints.push_back(equations.apply(edge, arguments));
    for (const Template& crest : rewrite.crests) breakpoints.push_back(rate.of(equations.apply(crest, arguments)));
    for (const Template& divisor : rewrite.divisors) divisors.push_back(equations.apply(divisor, arguments));
    for (const auto& [phase, gate] : rewrite.sines) {
      Var angle = equations.apply(phase, arguments);
      if (gate) angle = equations.apply(product, std::array{equations.apply(*gate, arguments), angle});
      waves.push_back({rate.of(angle), equations.apply(quarters, std::array{angle})});
    }
  }
  // What depends on time alone always has a derivative.
  static_cast<void>(rate.finish());
  return jumps;
}

void inline_inverted_relations(Equations& equations, std::span<const Relation> relations) {
  for (const Relation& relation : relations) {
    const Owner owner = equations.owner(relation.discrete);
    const auto is_own_unknown = [&](Var variable) {
      return equations.kind(variable) == Kind::unknown && equations.owner(variable) == owner;
    };
    const std::span<const Var> inputs = equations.inputs(relation.argument);
    if (!is_own_unknown(relation.argument) && std::none_of(inputs.begin(), inputs.end(), is_own_unknown)) continue;
    const Expression law = make_law(1, [&](std::span<const Term> x) {
      return operation(relation.op).arity == 1 ? apply(relation.op, x[0]) : apply(relation.op, x[0], x[0].literal(0));
    });
    equations.set_owner(owner);
    equations.define_as(relation.discrete, equations.apply(law, std::array{relation.argument}));
  }
}

}  // namespace bondsim::core

#include "core/src/equations/jumps.hpp"

#include "core/src/equations/analysis.hpp"
#include "core/src/equations/derivatives.hpp"
#include "core/src/expression/operations.hpp"
#include "core/src/expression/table.hpp"

namespace bondsim::core {
namespace {

using Template = Equations::Template;

/// A law's latched form. Its templates take the law's arguments, then its latches.
struct Rewrite {
  Template law;
  std::vector<std::pair<Op, Template>> latches;
  std::vector<Template> edges;   ///< Something steep happens where these are 0.
  std::vector<Template> crests;  ///< Something narrow happens where these turn.
  std::vector<Template> phases;
  std::vector<Template> angles;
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
bool is_continuous_across(const Law& law, StepId jump, std::size_t arity) {
  const Step& step = law.steps[jump];
  LawBuilder builder;
  const std::vector<Term> arguments = builder.arguments(arity + 1);
  Table<StepId, Term> plain;
  for (const Step& each : law.steps) plain.add(builder.copy_step(law, each, plain, arguments));
  auto [moved, other, unused] = step.operands;
  if (step.op != Op::sign && plain[moved].number()) std::swap(moved, other);
  const Term level = step.op == Op::sign ? builder.literal(0) : plain[other];
  Table<StepId, Term> copies;
  for (const StepId id : law.steps.ids()) {
    const Term copy = builder.copy_step(law, law.steps[id], copies, arguments);
    copies.add(id == jump ? arguments.back() : id == moved ? level : vanished(copy).value_or(copy));
  }
  const std::vector<std::uint32_t> read = builder.finish(copies.back()).arguments();
  return read.empty() || read.back() != arity;
}

/// Whether the law takes a root, whose slope is infinite at 0.
bool has_root(const Law& law) {
  return std::any_of(law.steps.begin(), law.steps.end(), [&](const Step& step) {
    const Step& exponent = law.steps[step.operands[1]];
    return step.op == Op::sqrt || (step.op == Op::power && exponent.literal < 1);
  });
}

/// Whether it only adds and multiplies, so that it has no jump and nothing narrow.
bool is_polynomial(const Law& law) {
  return std::all_of(law.steps.begin(), law.steps.end(), [](const Step& step) {
    return step.op == Op::literal || step.op == Op::argument || step.op == Op::add || step.op == Op::subtract ||
           step.op == Op::multiply || step.op == Op::negate;
  });
}

class Rewriter {
 public:
  Rewriter(Equations& equations, const Law& law, std::span<const Variability> arguments)
      : equations_(equations), arguments_(builder_.arguments(arguments.size())) {
    const bool is_steep = has_root(law);
    for (const StepId id : law.steps.ids()) {
      const Step& step = law.steps[id];
      Variability most = step.op == Op::argument ? arguments[step.index] : Variability::constant;
      for (const StepId operand : law.operands(step)) most = std::max(most, variability_[operand]);
      const Term term = builder_.copy_step(law, step, copies_, arguments_);
      // sign(e) * sqrt(abs(e)) makes no jump, and brings e to rest at 0, where a latch would flip without end.
      const bool is_jump = step.op == Op::sign || step.op == Op::less || step.op == Op::less_equal;
      const bool is_kink = is_steep && most > Variability::timed && step.op != Op::floor &&
                           (!is_jump || is_continuous_across(law, id, arguments.size()));
      const Term latched = most >= Variability::timed && !is_kink ? latch_step(step, term, most) : term;
      // What depends on time through latches alone does not move between events.
      if (latched.id() != term.id() && latched.op() == Op::argument) most = Variability::held;
      if (most >= Variability::timed) note_features(step);
      if (const TableFunction* table = table_in(law, step)) note_corners(*table, law.operands(step)[0]);
      copies_.add(latched);
      variability_.add(most);
    }
    Term result = copies_.back();
    // The solver looks a little past a jump before it finds it, where the latched branch may be out of its domain.
    constexpr std::array partial_ops{Op::sqrt, Op::log, Op::log10, Op::power, Op::asin, Op::acos, Op::call};
    if (!result_.latches.empty() &&
        std::any_of(partial_ops.begin(), partial_ops.end(), [&](Op op) { return law.holds(op); })) {
      result = apply(Op::or_else, result, builder_.insert(law, arguments_));
    }
    result_.law = finish(result);
  }

  Rewrite take() { return std::move(result_); }

 private:
  Template finish(Term term) { return equations_.intern(builder_.finish(term)); }

  Term latch(Op op, Term argument) {
    result_.latches.emplace_back(op, finish(argument));
    return builder_.argument(arguments_.size() + result_.latches.size() - 1);
  }

  Term latch_step(const Step& step, Term term, Variability variability) {
    const auto x = [&](std::size_t which) { return copies_[step.operands.at(which)]; };
    if (step.op == Op::less || step.op == Op::less_equal) return latch(step.op, x(0) - x(1));
    if (step.op == Op::sign || step.op == Op::floor) return latch(step.op, x(0));
    // Error control finds the kinks of the state; a triangle in time it could step over.
    if (variability == Variability::moving) return term;
    if (step.op == Op::abs) return apply(Op::select, latch(Op::less, x(0)), -x(0), x(0));
    if (step.op == Op::min) return apply(Op::select, latch(Op::less, x(0) - x(1)), x(0), x(1));
    if (step.op == Op::max) return apply(Op::select, latch(Op::less, x(0) - x(1)), x(1), x(0));
    return term;
  }

  void note_corners(const TableFunction& table, StepId argument) {
    if (variability_[argument] == Variability::timed)
      result_.edges.push_back(finish(table.landmark(copies_[argument])));
    if (variability_[argument] <= Variability::timed) return;
    if (const std::optional<Term> pace = table.pace(copies_[argument])) result_.angles.push_back(finish(*pace));
  }

  void note_features(const Step& step) {
    const auto note = [&](std::vector<Template>& list, std::size_t which) {
      const StepId operand = step.operands.at(which);
      if (variability_[operand] == Variability::timed) list.push_back(finish(copies_[operand]));
    };
    if (step.op == Op::sin || step.op == Op::cos) {
      note(result_.phases, 0);
      if (variability_[step.operands[0]] > Variability::timed)
        result_.angles.push_back(finish(copies_[step.operands[0]]));
    }
    if (step.op == Op::divide || step.op == Op::power) note(result_.crests, 1);
    if (step.op == Op::exp || step.op == Op::tanh || step.op == Op::atan) {
      note(result_.edges, 0);
      note(result_.crests, 0);
    }
    if (step.op == Op::power) {
      const double exponent = copies_[step.operands[1]].number().value_or(infinity);
      if (exponent < 0 || exponent > 4) note(result_.crests, 0);
    }
  }

  Equations& equations_;
  LawBuilder builder_;
  std::vector<Term> arguments_;
  Table<StepId, Term> copies_;
  Table<StepId, Variability> variability_;
  Rewrite result_;
};

}  // namespace

double Latch::target(double argument_value) const { return operation(op).value(argument_value, 0, 0); }

double Latch::margin(double value, double argument_value) const {
  if (op == Op::floor) return std::min(argument_value - value, value + 1 - argument_value);
  if (op == Op::sign) return value == 0 ? -std::abs(argument_value) : value * argument_value;
  return value == 0 ? argument_value : -argument_value;
}

Jumps latch_jumps(Equations& equations, std::size_t first_held, std::span<const Var> integrated) {
  const Table<Var, Variability> variabilities = variability(equations, integrated);
  Jumps jumps;
  TimeDerivative rate(equations);
  const Template quarters =
      equations.intern(make_law(1, [](std::span<const Term> x) { return apply(Op::sin, 2 * x[0]); }));
  std::map<std::pair<LawId, std::vector<Variability>>, Rewrite> rewrites;
  std::pair<LawId, std::vector<Variability>> key;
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
    for (const auto& [op, argument] : rewrite.latches) {
      const Var held = equations.given(Kind::held, first_held + jumps.latches.size());
      jumps.latches.push_back({op, equations.apply(argument, arguments), held});
      arguments.push_back(held);
    }
    if (!rewrite.latches.empty()) equations.define_as(variable, equations.apply(rewrite.law, arguments));
    auto& [landmarks, waves, angles] = jumps.forcing;
    for (const Template& angle : rewrite.angles) angles.push_back(equations.apply(angle, arguments));
    for (const Template& edge : rewrite.edges) landmarks.push_back(equations.apply(edge, arguments));
    for (const Template& crest : rewrite.crests) landmarks.push_back(rate.of(equations.apply(crest, arguments)));
    for (const Template& phase : rewrite.phases) {
      const Var angle = equations.apply(phase, arguments);
      waves.push_back({rate.of(angle), equations.apply(quarters, std::array{angle})});
    }
  }
  // What depends on time alone always has a derivative.
  static_cast<void>(rate.finish());
  return jumps;
}

void unlatch_inverted_laws(Equations& equations, std::span<const Latch> latches) {
  for (const Latch& latch : latches) {
    const Owner owner = equations.owner(latch.held);
    const auto is_own_unknown = [&](Var variable) {
      return equations.kind(variable) == Kind::unknown && equations.owner(variable) == owner;
    };
    const std::span<const Var> inputs = equations.inputs(latch.argument);
    if (!is_own_unknown(latch.argument) && std::none_of(inputs.begin(), inputs.end(), is_own_unknown)) continue;
    const Law law = make_law(1, [&](std::span<const Term> x) {
      return operation(latch.op).arity == 1 ? apply(latch.op, x[0]) : apply(latch.op, x[0], x[0].literal(0));
    });
    equations.set_owner(owner);
    equations.define_as(latch.held, equations.apply(law, std::array{latch.argument}));
  }
}

}  // namespace bondsim::core

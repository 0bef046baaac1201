#include "core/src/equations/analysis.hpp"

#include <optional>
#include <unordered_map>

#include "core/src/expression/expression_builder.hpp"
#include "core/src/support/traversal.hpp"

namespace bondsim::core {
namespace {

std::vector<Var> explicit_order(const Equations& equations, std::span<const Var> roots) {
  return post_order(equations.size(), roots, [&](Var variable) { return equations.inputs(variable); });
}

bool is_computed(const Equations& equations, Var variable) {
  const Kind kind = equations.kind(variable);
  return !equations.is_constant(variable) && (kind == Kind::sum || kind == Kind::law);
}

}  // namespace

IndexedVector<Var, Variability> variability(const Equations& equations, std::span<const Var> integrated) {
  IndexedVector<Var, Variability> result(equations.size(), Variability::moving);
  for (const Var variable : integrated) result[variable] = Variability::integrated;
  const auto follow_inputs = [&](Var variable) {
    Variability most = Variability::constant;
    for (const Var input : equations.inputs(variable)) most = std::max(most, result[input]);
    result[variable] = most;
  };
  // Most variables come after their inputs, and need no search.
  IndexedVector<Var, bool> is_waiting(equations.size(), false);
  std::vector<Var> waiting;
  for (const Var variable : equations.ids()) {
    const Kind kind = equations.kind(variable);
    if (equations.is_constant(variable)) {
      result[variable] = Variability::constant;
    } else if (kind == Kind::time || kind == Kind::discrete) {
      result[variable] = kind == Kind::time ? Variability::timed : Variability::discrete;
    } else if (kind == Kind::sum || kind == Kind::law) {
      const std::span<const Var> inputs = equations.operands(variable);
      is_waiting[variable] =
          std::any_of(inputs.begin(), inputs.end(), [&](Var input) { return input >= variable || is_waiting[input]; });
      if (is_waiting[variable]) {
        waiting.push_back(variable);
      } else {
        follow_inputs(variable);
      }
    }
  }
  for (const Var variable : explicit_order(equations, waiting)) {
    if (is_waiting[variable]) follow_inputs(variable);
  }
  return result;
}

std::vector<Var> evaluation_order(const Equations& equations, std::span<const Var> roots) {
  std::vector<Var> needed = post_order(equations.size(), roots, [&](Var variable) {
    return equations.is_constant(variable) ? std::span<const Var>() : equations.operands(variable);
  });
  return equations.unknown_count() == 0 ? needed : explicit_order(equations, needed);
}

IndexedVector<Var, double> sample_values(const Equations& equations, std::span<const Var> roots) {
  IndexedVector<Var, double> values(equations.size(), not_a_number);
  for (const Var variable : explicit_order(equations, roots)) {
    if (equations.is_constant(variable)) {
      values[variable] = equations.value(variable);
      continue;
    }
    if (is_computed(equations, variable)) values[variable] = equations.evaluate(variable, values);
    if (!std::isfinite(values[variable])) values[variable] = std::abs(scatter(position(variable)));
  }
  return values;
}

Collapsed collapse(const Equations& equations, Var variable, Constants constants) {
  Collapsed result;
  ExpressionBuilder builder;
  const auto as_argument = [&](Var leaf) {
    result.arguments.push_back(leaf);
    return builder.argument(result.arguments.size() - 1);
  };
  // A variable has an entry without a term while its inputs are being worked on.
  std::unordered_map<Var, std::optional<Term>> terms;
  std::vector<std::pair<Var, bool>> work{{variable, false}};
  std::vector<Term> x;
  while (!work.empty()) {
    const auto [next, is_ready] = work.back();
    work.pop_back();
    if (!is_ready) {
      if (!terms.try_emplace(next).second) continue;
      if (equations.is_constant(next) && (constants == Constants::as_numbers || next == Equations::one)) {
        terms[next] = builder.literal(equations.value(next));
        continue;
      }
      work.emplace_back(next, true);
      for (const Var input : equations.inputs(next)) work.emplace_back(input, false);
      continue;
    }
    x.clear();
    for (const Var input : equations.inputs(next)) x.push_back(terms[input] ? *terms[input] : as_argument(input));
    Term term = builder.literal(0);
    if (!is_computed(equations, next)) {
      term = as_argument(next);
    } else if (equations.kind(next) == Kind::law) {
      term = builder.insert(equations.law(equations.law_id(next)), x);
    } else {
      for (std::size_t i = 0; i < x.size(); i += 2) term = term + x[i] * x[i + 1];
    }
    terms[next] = term;
  }
  result.law = builder.finish(terms.at(variable).value());
  return result;
}

}  // namespace bondsim::core

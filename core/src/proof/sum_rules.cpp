// The rules that take a value as a sum, and split or regroup its terms.
#include "core/src/proof/cases.hpp"
#include "core/src/proof/proof_task.hpp"
#include "core/src/proof/rewriting.hpp"

namespace bondsim::core {

/// The sums of the terms that are tied together by their variables.
std::vector<Expr> ProofTask::independent_sums() const {
  std::vector<Expr> sums;
  for (const Part& term : algebra_.terms(value_)) {
    algebra_.spend(sums.size() / 8);
    std::vector<Part> joined{term};
    std::erase_if(sums, [&](Expr sum) {
      if (algebra_.reads(sum, term.of)) joined.push_back({sum});
      return algebra_.reads(sum, term.of);
    });
    sums.push_back(algebra_.sum(joined));
  }
  return sums;
}

bool ProofTask::by_terms() const {
  const Reach reach = reach_.is_whole ? reach_ : reach_.aside();
  const auto shows_all = [&](const std::vector<Expr>& parts) {
    const auto meets = [&](Goal goal) { return [&, goal](Expr part) { return shows(part, goal, reach); }; };
    if (goal_ != Goal::positive) return std::all_of(parts.begin(), parts.end(), meets(goal_));
    return std::all_of(parts.begin(), parts.end(), meets(Goal::not_negative)) &&
           std::any_of(parts.begin(), parts.end(), meets(goal_));
  };
  std::vector<Expr> terms;
  for (const auto [term, weight] : algebra_.terms(value_)) terms.push_back(algebra_.scaled(weight, term));
  if (terms.size() < 2) return false;
  if (shows_all(terms)) return true;
  const std::vector<Expr> sums = independent_sums();
  return sums.size() > 1 && sums.size() < terms.size() && shows_all(sums);
}

/// Where 0 < e₂ < e₁ = e₂ + u, a two-port's power is e₂ (f₁ + f₂) + u f₁, and each part is easier than the whole.
std::optional<bool> ProofTask::by_pairing() const {
  if (!reach_.is_whole || goal_ != Goal::not_negative) return std::nullopt;
  std::optional<Pairing> pairing = as_pairing(algebra_, value_);
  if (!pairing || pairing->terms.size() != 2 || pairing->multipliers.size() != 2) return std::nullopt;
  for (Expr& multiplier : pairing->multipliers) {
    if (region_.of(multiplier).has_both_signs()) return by_solvable_cases(multiplier);
    if (region_.of(multiplier).low < 0) multiplier = algebra_.scaled(-1, multiplier);
  }
  const auto holds = [&](Expr term) { return shows(term, goal_, reach_.aside()); };
  if (std::all_of(pairing->terms.begin(), pairing->terms.end(), holds)) return true;
  return by_solvable_cases(sort_by_value(algebra_, pairing->multipliers, region_));
}

bool ProofTask::by_nesting() const {
  if (is_evident(nested(algebra_, value_), region_)) return true;
  const Expr fraction = as_fraction(algebra_, value_);
  if (is_evident(fraction, region_)) return true;
  const bool is_product = fraction != value_ && algebra_.terms(fraction).size() == 1;
  return is_product && goal_ != Goal::bounded_below && reach_.detours > 0 && shows(fraction, goal_, reach_.detour());
}

/// a x² + b x + c is at least c − b² / (4 a). Taken variable by variable, this is Cholesky's test of a matrix.
bool ProofTask::by_discriminant() const {
  const Expr polynomial = expanded(algebra_, value_);
  for (const Expr x : algebra_.variables(polynomial)) {
    const std::optional<std::array<Expr, 3>> quadratic = as_quadratic(algebra_, polynomial, x);
    if (!quadratic) continue;
    const auto [c, b, a] = *quadratic;
    const Expr margin = algebra_.sum({{algebra_.product({{a}, {c}})}, {algebra_.product({{b, 2}}), -0.25}});
    const Reach reach = reach_.is_whole ? reach_ : reach_.aside();
    if (shows(a, Goal::positive, reach_.aside())) {
      const bool is_bound = goal_ == Goal::bounded_below;
      return shows(is_bound ? expanded(algebra_, algebra_.product({{margin}, {a, -1}})) : margin, goal_, reach);
    }
    if (goal_ == Goal::not_negative)
      return shows(a, goal_, reach) && shows(margin, goal_, reach) && shows(c, goal_, reach);
  }
  return false;
}

}  // namespace bondsim::core

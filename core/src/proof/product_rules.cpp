// The rules that take a value as a product, and settle the signs of its factors.
#include "core/src/proof/proof_task.hpp"
#include "core/src/proof/rewriting.hpp"

namespace bondsim::core {

/// The value as ±1 times the factors that `is_settled` leaves; those that it takes must have one sign.
std::pair<double, std::vector<Part>> ProofTask::open_factors(Expr value, const IsSettled& is_settled) const {
  const std::vector<Part> terms = algebra_.terms(value);
  if (terms.size() != 1) return {1, {{value}}};
  double sign = terms[0].weight > 0 ? 1 : -1;
  std::vector<Part> open;
  for (const Part& factor : algebra_.factors(terms[0].of)) {
    const Enclosure range = raised(region_.of(factor.of), factor.weight);
    if (range.has_both_signs() || !is_settled(factor.of, range)) {
      open.push_back(factor);
    } else if (range.low < 0) {
      sign = -sign;
    }
  }
  return {sign, open};
}

std::optional<bool> ProofTask::by_bounded_factors() const {
  const auto without = [&](bool also_finite) {
    const auto [sign, open] = open_factors(value_, [&](Expr base, const Enclosure& range) {
      return !algebra_.varies(base) || (also_finite && range.is_finite());
    });
    return algebra_.scaled(sign, algebra_.product(open));
  };
  if (const Expr rest = without(false); rest != value_) return shows(rest, goal_, reach_);
  // That may fail where the factor is needed, as q is in q log(q).
  const Expr rest = without(true);
  return rest != value_ && shows(rest, goal_, reach_.aside()) ? std::optional(true) : std::nullopt;
}

std::optional<bool> ProofTask::by_factors() const {
  // A factor such as max(0, x) is 0 on whole regions, where the others may have any sign.
  auto [sign, open] = open_factors(factored(algebra_, value_), [&](Expr base, const Enclosure& range) {
    return range.excludes_zero() || (goal_ != Goal::positive && first_switch(algebra_, base) == none<Expr>);
  });
  if (open.empty()) return sign > 0;
  if (open.size() == 1 && is_odd(open[0].weight)) open[0].weight = 1;
  const Expr rest = algebra_.scaled(sign, algebra_.product(open));
  if (rest != value_) return shows(rest, goal_, reach_);
  return open.size() == 1 && open[0].weight == 1 ? std::nullopt : by_simplest_factor(open);
}

std::optional<bool> ProofTask::by_simplest_factor(std::span<const Part> factors) const {
  std::vector<std::pair<std::size_t, Expr>> bases;
  for (const Part& factor : factors) {
    const Enclosure range = region_.of(factor.of);
    if (range.has_both_signs() || (goal_ == Goal::positive && !range.excludes_zero()))
      bases.emplace_back(algebra_.pieces(factor.of).size(), factor.of);
  }
  if (bases.empty()) return std::nullopt;
  const Expr base = std::min_element(bases.begin(), bases.end())->second;
  if (const std::optional<bool> result = by_solvable_cases(base)) return result;
  for (const double sign : {1, -1}) {
    const Expr signed_base = algebra_.scaled(sign, base);
    if (!shows(signed_base, goal_, reach_.aside())) continue;
    Region known = region_;
    known.assume(signed_base, {0, infinity, goal_ == Goal::positive});
    return shows(value_, goal_, known, reach_);
  }
  return std::nullopt;
}

}  // namespace bondsim::core

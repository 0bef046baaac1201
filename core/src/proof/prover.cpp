#include "core/src/proof/prover.hpp"

#include "core/src/proof/cases.hpp"
#include "core/src/proof/proof_task.hpp"

namespace bondsim::core {

bool ProofTask::run() {
  if (is_evident(value_, region_) || region_.is_empty()) return true;
  value_ = region_.resolved(value_);
  if (is_evident(value_, region_)) return true;
  if (--reach_.depth < 0 || fails_at_a_sample()) return false;
  if (goal_ == Goal::bounded_below && shows(value_, Goal::not_negative, reach_.aside())) return true;
  if (const std::optional<bool> result = goal_ == Goal::bounded_below ? by_bounded_factors() : by_factors())
    return *result;
  if (by_terms()) return true;
  if (const Expr decider = first_switch(algebra_, value_); decider != none<Expr>) {
    const std::optional<bool> result = by_pairing();
    return result ? *result : by_cases(decider);
  }
  if (by_nesting() || by_discriminant()) return true;
  if (const std::optional<bool> result = by_increments()) return *result;
  return by_monotonicity() || by_cutting();
}

bool ProofTask::is_evident(Expr value, const Region& region) const {
  if (value == Algebra::undefined) return true;
  const Enclosure range = region.of(value);
  if (goal_ == Goal::bounded_below) return std::isfinite(range.low) || !algebra_.varies(value);
  return goal_ == Goal::positive ? range.is_positive() : range.low >= 0;
}

/// Saves the search for a proof that does not exist.
bool ProofTask::fails_at_a_sample() const {
  if (goal_ == Goal::bounded_below) return false;
  std::vector<Expr> arguments = algebra_.variables(value_);
  for (const Region::Fact& fact : region_.facts()) {
    if (algebra_[fact.subject].op == Op::argument) arguments.push_back(fact.subject);
  }
  std::uint64_t seed = algebra_.spent();
  for (int trial = 0; trial < 3; ++trial) {
    Region point = region_.box();
    for (const Expr x : arguments) {
      const Enclosure range = region_.of(x);
      const double at = sample(range, seed++);
      point.set(x, exactly(at == 0 && range.is_nonzero ? middle(range) : at));
    }
    const Enclosure value = point.of(value_);
    if ((goal_ == Goal::positive ? value.high <= 0 : value.high < 0) && region_.admits(point)) return true;
  }
  return false;
}

bool ProofTask::by_cases(Expr decider) const {
  const std::vector<Case> cases = cases_by_sign(algebra_, decider, {value_, region_});
  return std::all_of(cases.begin(), cases.end(),
                     [&](const Case& each) { return shows(each.value, goal_, each.region, reach_); });
}

/// Has the last word if it can split the region by the sign of `decider`.
std::optional<bool> ProofTask::by_solvable_cases(Expr decider) const {
  const bool is_useful =
      decider != none<Expr> && is_solvable(algebra_, sign_carrier(algebra_, decider, region_), region_);
  return is_useful ? std::optional(by_cases(decider)) : std::nullopt;
}

bool prove(Algebra& algebra, Expr value, Goal goal, const Region& region) {
  return ProofTask(algebra, value, goal, region, {}).run();
}

}  // namespace bondsim::core

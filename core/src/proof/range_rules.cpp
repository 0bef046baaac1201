// The rules that work on the ranges of the variables.
#include "core/src/proof/increments.hpp"
#include "core/src/proof/proof_task.hpp"
#include "core/src/proof/rewriting.hpp"
#include "core/src/proof/smoothness.hpp"

namespace bondsim::core {

std::optional<bool> ProofTask::by_increments() const {
  if (!reach_.is_whole || goal_ == Goal::bounded_below || algebra_.reads(value_).count() < 2) return std::nullopt;
  const auto [undecided, rewritten] = in_increments(algebra_, {value_, region_});
  if (rewritten && (is_evident(nested(algebra_, rewritten->value), rewritten->region) ||
                    is_evident(as_fraction(algebra_, rewritten->value), rewritten->region))) {
    return true;
  }
  return by_solvable_cases(undecided);
}

/// What rises away from one end of x's range is at least its value there.
bool ProofTask::rises_from_end(Expr x, double direction) const {
  const Region open = region_.with_free(x);
  const Enclosure range = open.of(x);
  const double end = direction > 0 ? range.low : range.high;
  if (!std::isfinite(end)) return false;
  Region closed = open;
  closed.set(x, {range.low, range.high, range.is_nonzero && end != 0 && !range.has_both_signs()});
  if (!is_smooth(algebra_, value_, x, range.has_both_signs() ? closed : open, closed)) return false;
  const Expr at_end = algebra_.substitute(value_, {{x, algebra_.literal(end)}});
  const auto holds = [&](Goal of_end, Goal of_slope) {
    return shows(at_end, of_end, closed, reach_.detour()) &&
           shows(algebra_.scaled(direction, derivative(algebra_, value_, x)), of_slope,
                 range.has_both_signs() ? closed : open, reach_.detour());
  };
  return holds(goal_, Goal::not_negative) ||
         (goal_ == Goal::positive && end == 0 && range.is_nonzero && holds(Goal::not_negative, Goal::positive));
}

bool ProofTask::by_monotonicity() const {
  const std::vector<Expr> variables = algebra_.variables(value_);
  return reach_.detours > 0 && std::any_of(variables.begin(), variables.end(),
                                           [&](Expr x) { return rises_from_end(x, 1) || rises_from_end(x, -1); });
}

/// Bounds are sharp in a variable that occurs once, so those that occur several times come first.
std::vector<Expr> ProofTask::worth_cutting() const {
  Algebra::Variables repeated;
  for (const Expr piece : algebra_.pieces(value_)) {
    Algebra::Variables seen;
    for (const Part& part : algebra_[piece].parts) {
      repeated |= seen & algebra_.reads(part.of);
      seen |= algebra_.reads(part.of);
    }
  }
  std::vector<Expr> variables = algebra_.variables(value_);
  if (repeated.any()) std::erase_if(variables, [&](Expr x) { return (algebra_.reads(x) & repeated).none(); });
  return variables;
}

bool ProofTask::by_cutting() const {
  // Where the argument of a logarithm reaches 0, that point had better be a variable's 0.
  for (const Expr piece : algebra_.pieces(value_)) {
    if (algebra_[piece].op != Op::log || region_.of(algebra_[piece].parts[0].of).excludes_zero()) continue;
    if (const std::optional<bool> result = by_solvable_cases(algebra_[piece].parts[0].of)) return *result;
  }
  const std::vector<Expr> variables = worth_cutting();
  for (const Expr x : variables) {
    const Enclosure range = region_.of(x);
    const bool touches_zero = range.low <= 0 && range.high >= 0 && !range.is_nonzero;
    if (range.has_both_signs() || touches_zero) return (reach_.cuts > 0 || variables.size() <= 2) && by_cases(x);
  }
  if (reach_.cuts <= 0 || variables.empty()) return false;
  const Expr x = variables[static_cast<std::size_t>(reach_.cuts) % variables.size()];
  const double at = middle(region_.of(x));
  const auto holds_on = [&](const Enclosure& half) {
    Region part = region_;
    part.assume(x, half);
    return shows(value_, goal_, part, reach_.cut());
  };
  return holds_on({at, infinity}) && holds_on({-infinity, at});
}

}  // namespace bondsim::core

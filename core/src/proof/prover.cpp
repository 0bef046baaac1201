#include "core/src/proof/prover.hpp"

#include "core/src/proof/increments.hpp"
#include "core/src/proof/rewriting.hpp"
#include "core/src/proof/smoothness.hpp"

namespace bondsim::core {
namespace {

/// How much further the search may go below one task.
struct Reach {
  int depth = 120;
  int detours = 3;  ///< Rules that may fail where the goal holds, each inside the one before.
  int cuts = 60;
  bool is_whole = true;  ///< No range has been cut yet.

  [[nodiscard]] Reach aside() const { return {depth, detours, 0, is_whole}; }
  [[nodiscard]] Reach detour() const { return {depth, detours - 1, 0, is_whole}; }
  [[nodiscard]] Reach cut() const { return {depth, std::min(detours, 2), cuts - 1, false}; }
};

/// One value, to be shown to meet a goal on a region. A rule that gives an optional has the last word if it applies.
class Task {
 public:
  Task(Algebra& algebra, Expr value, Goal goal, const Region& region, Reach reach)
      : algebra_(algebra), value_(value), goal_(goal), region_(region), reach_(reach) {}

  bool run() {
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

 private:
  [[nodiscard]] bool shows(Expr value, Goal goal, const Region& region, Reach reach) const {
    return Task(algebra_, value, goal, region, reach).run();
  }
  [[nodiscard]] bool shows(Expr value, Goal goal, Reach reach) const { return shows(value, goal, region_, reach); }

  [[nodiscard]] bool is_evident(Expr value, const Region& region) const {
    if (value == Algebra::undefined) return true;
    const Enclosure range = region.of(value);
    if (goal_ == Goal::bounded_below) return std::isfinite(range.low) || !algebra_.varies(value);
    return goal_ == Goal::positive ? range.is_positive() : range.low >= 0;
  }

  /// Saves the search for a proof that does not exist.
  [[nodiscard]] bool fails_at_a_sample() const {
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

  [[nodiscard]] bool by_cases(Expr decider) const {
    const std::vector<Case> cases = cases_by_sign(algebra_, decider, {value_, region_});
    return std::all_of(cases.begin(), cases.end(),
                       [&](const Case& each) { return shows(each.value, goal_, each.region, reach_); });
  }

  /// The value as ±1 times the factors that `is_settled` leaves; those that it takes must have one sign.
  template <typename IsSettled>
  [[nodiscard]] std::pair<double, std::vector<Part>> open_factors(Expr value, const IsSettled& is_settled) const {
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

  [[nodiscard]] std::optional<bool> by_bounded_factors() const {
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

  [[nodiscard]] std::optional<bool> by_factors() const {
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

  [[nodiscard]] std::optional<bool> by_simplest_factor(std::span<const Part> factors) const {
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

  /// The sums of the terms that are tied together by their variables.
  [[nodiscard]] std::vector<Expr> independent_sums() const {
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

  [[nodiscard]] bool by_terms() const {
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

  /// Has the last word if it can split the region by the sign of `decider`.
  [[nodiscard]] std::optional<bool> by_solvable_cases(Expr decider) const {
    const bool is_useful =
        decider != none<Expr> && is_solvable(algebra_, sign_carrier(algebra_, decider, region_), region_);
    return is_useful ? std::optional(by_cases(decider)) : std::nullopt;
  }

  /// Where 0 < e₂ < e₁ = e₂ + u, a two-port's power is e₂ (f₁ + f₂) + u f₁, and each part is easier than the whole.
  [[nodiscard]] std::optional<bool> by_pairing() const {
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

  [[nodiscard]] bool by_nesting() const {
    if (is_evident(nested(algebra_, value_), region_)) return true;
    const Expr fraction = as_fraction(algebra_, value_);
    if (is_evident(fraction, region_)) return true;
    const bool is_product = fraction != value_ && algebra_.terms(fraction).size() == 1;
    return is_product && goal_ != Goal::bounded_below && reach_.detours > 0 && shows(fraction, goal_, reach_.detour());
  }

  /// a x² + b x + c is at least c − b² / (4 a). Taken variable by variable, this is Cholesky's test of a matrix.
  [[nodiscard]] bool by_discriminant() const {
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

  [[nodiscard]] std::optional<bool> by_increments() const {
    if (!reach_.is_whole || goal_ == Goal::bounded_below || algebra_.reads(value_).count() < 2) return std::nullopt;
    const auto [undecided, rewritten] = in_increments(algebra_, {value_, region_});
    if (rewritten && (is_evident(nested(algebra_, rewritten->value), rewritten->region) ||
                      is_evident(as_fraction(algebra_, rewritten->value), rewritten->region))) {
      return true;
    }
    return by_solvable_cases(undecided);
  }

  /// What rises away from one end of x's range is at least its value there.
  [[nodiscard]] bool rises_from_end(Expr x, double direction) const {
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

  [[nodiscard]] bool by_monotonicity() const {
    const std::vector<Expr> variables = algebra_.variables(value_);
    return reach_.detours > 0 && std::any_of(variables.begin(), variables.end(),
                                             [&](Expr x) { return rises_from_end(x, 1) || rises_from_end(x, -1); });
  }

  /// Bounds are sharp in a variable that occurs once, so those that occur several times come first.
  [[nodiscard]] std::vector<Expr> worth_cutting() const {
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

  [[nodiscard]] bool by_cutting() const {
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

  Algebra& algebra_;
  Expr value_;
  Goal goal_;
  const Region& region_;
  Reach reach_;
};

}  // namespace

bool prove(Algebra& algebra, Expr value, Goal goal, const Region& region) {
  return Task(algebra, value, goal, region, {}).run();
}

}  // namespace bondsim::core

#pragma once

#include <functional>

#include "core/src/proof/prover.hpp"

namespace bondsim::core {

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
class ProofTask {
 public:
  ProofTask(Algebra& algebra, Expr value, Goal goal, const Region& region, Reach reach)
      : algebra_(algebra), value_(value), goal_(goal), region_(region), reach_(reach) {}

  /// Tries the rules, the cheapest first.
  bool run();

 private:
  using IsSettled = std::function<bool(Expr base, const Enclosure& range)>;

  [[nodiscard]] bool shows(Expr value, Goal goal, const Region& region, Reach reach) const {
    return ProofTask(algebra_, value, goal, region, reach).run();
  }
  [[nodiscard]] bool shows(Expr value, Goal goal, Reach reach) const { return shows(value, goal, region_, reach); }

  [[nodiscard]] bool is_evident(Expr value, const Region& region) const;
  [[nodiscard]] bool fails_at_a_sample() const;
  [[nodiscard]] bool by_cases(Expr decider) const;
  [[nodiscard]] std::optional<bool> by_solvable_cases(Expr decider) const;

  // In product_rules.cpp.
  [[nodiscard]] std::pair<double, std::vector<Part>> open_factors(Expr value, const IsSettled& is_settled) const;
  [[nodiscard]] std::optional<bool> by_bounded_factors() const;
  [[nodiscard]] std::optional<bool> by_factors() const;
  [[nodiscard]] std::optional<bool> by_simplest_factor(std::span<const Part> factors) const;

  // In sum_rules.cpp.
  [[nodiscard]] std::vector<Expr> independent_sums() const;
  [[nodiscard]] bool by_terms() const;
  [[nodiscard]] std::optional<bool> by_pairing() const;
  [[nodiscard]] bool by_nesting() const;
  [[nodiscard]] bool by_discriminant() const;

  // In range_rules.cpp.
  [[nodiscard]] std::optional<bool> by_increments() const;
  [[nodiscard]] bool rises_from_end(Expr x, double direction) const;
  [[nodiscard]] bool by_monotonicity() const;
  [[nodiscard]] std::vector<Expr> worth_cutting() const;
  [[nodiscard]] bool by_cutting() const;

  Algebra& algebra_;
  Expr value_;
  Goal goal_;
  const Region& region_;
  Reach reach_;
};

}  // namespace bondsim::core

#pragma once

#include "core/src/proof/algebra.hpp"

namespace bondsim::core {

/// The points at which some expressions, most of them variables and coefficients, are defined and lie in given ranges.
class Region {
 public:
  struct Fact {
    Expr subject;
    Enclosure range;
  };

  explicit Region(Algebra& algebra) : algebra_(&algebra), stamp_(algebra.new_stamp()) {}

  /// Narrows it.
  void assume(Expr subject, const Enclosure& range);
  /// Replaces what is known of a variable or a coefficient.
  void set(Expr argument, const Enclosure& range);

  [[nodiscard]] const std::vector<Fact>& facts() const { return facts_; }
  [[nodiscard]] Enclosure of(Expr a) const;
  /// Whether it surely has no points.
  [[nodiscard]] bool is_empty() const;
  /// `a` without the branches that are not taken here.
  [[nodiscard]] Expr resolved(Expr a) const;

  /// With only the ranges of variables and coefficients.
  [[nodiscard]] Region box() const;
  /// With nothing that ties x to other variables.
  [[nodiscard]] Region with_free(Expr x) const;
  /// In other variables: `value` stands for what was x. Nothing is known yet of the x that it may read.
  [[nodiscard]] Region with_replaced(Expr x, Expr value) const;
  /// Whether all of `box` meets the facts that are about more than one argument.
  [[nodiscard]] bool admits(const Region& box) const;

 private:
  Enclosure& entry(Expr subject);
  [[nodiscard]] Enclosure of_sum(std::span<const Part> terms) const;
  [[nodiscard]] Enclosure computed(Expr a) const;
  [[nodiscard]] Expr branch_taken(Expr a) const;
  [[nodiscard]] Expr resolved(Expr a, Algebra::Replacements& known) const;
  [[nodiscard]] bool is_argument(const Fact& fact) const { return (*algebra_)[fact.subject].op == Op::argument; }

  Algebra* algebra_;
  std::vector<Fact> facts_;  ///< By subject.
  std::size_t stamp_;
};

/// What decides a jump, a kink or a branch by its sign; none for other expressions.
Expr switch_of(Algebra& algebra, Expr a);
/// The innermost such expression in `a`, outside the branches of an `if`, where it might not be defined.
Expr first_switch(Algebra& algebra, Expr a);

}  // namespace bondsim::core

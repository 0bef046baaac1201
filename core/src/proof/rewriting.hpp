#pragma once

#include "core/src/proof/algebra.hpp"

// Other ways to write an expression. Each keeps its value wherever it was defined.
namespace bondsim::core {

/// With products of sums multiplied out, as far as that gives a modest number of terms.
Expr expanded(Algebra& algebra, Expr a);

/// A sum as the product of what all its terms share, and the rest.
Expr factored(Algebra& algebra, Expr a);

/// Multiplied out, and then nested as in Horner's scheme, which keeps far tighter bounds than a sum of powers.
Expr nested(Algebra& algebra, Expr a);

/// The same, over a common denominator.
Expr as_fraction(Algebra& algebra, Expr a);

/// c, b and a of a x² + b x + c; none unless it has that form.
std::optional<std::array<Expr, 3>> as_quadratic(Algebra& algebra, Expr a, Expr x);

/// For a sum of products such as e₁ f₁ + e₂ f₂, in which each e is a variable or a sum of variables.
struct Pairing {
  std::vector<Expr> multipliers;  ///< The e.
  std::vector<Expr> terms;        ///< One for each of their variables: that, times all that it multiplies.
};
std::optional<Pairing> as_pairing(Algebra& algebra, Expr a);

/// a = slope · x + rest.
struct Line {
  Expr slope;
  Expr rest;
};
std::optional<Line> as_line(Algebra& algebra, Expr a, Expr x);

/// The derivative of an expression that has no jumps, kinks or calls in x.
Expr derivative(Algebra& algebra, Expr a, Expr x);

}  // namespace bondsim::core

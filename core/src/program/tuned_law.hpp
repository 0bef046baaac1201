#pragma once

#include <optional>

#include "core/src/expression/expression_builder.hpp"

namespace bondsim::core {

/// A law in the form in which it is quickest to evaluate again and again.
struct TunedLaw {
  /// Reads the arguments that are not constant, and after all arguments, the values of `constants`.
  Expression moving;
  /// The parts that read only constant arguments.
  std::vector<Expression> constants;
};

/// Takes the constant parts out of a law. Small whole and half powers become products and roots; a division by a power
/// of two becomes a product; and exp(x) − 1 and 1 − cos(x) take forms that keep their digits near 0. `common` may give
/// the value that a constant argument has in all instances, or NaN, so that an exponent can be a parameter.
TunedLaw tuned(const Expression& law, const std::vector<bool>& is_constant, std::span<const double> common = {});

/// The x of a term that is `factor` · op(x).
std::optional<Term> argument_under(Op op, Term term, Term factor);

}  // namespace bondsim::core

#pragma once

#include "core/src/equations/blocks.hpp"

// Laws that take a root, or another power that is not whole. They have no value below 0, and may have no slope at 0.
namespace bondsim::core {

/// A law that takes roots of what may become negative.
struct RootDomain {
  Var law;
  /// The same for a solver that is past 0 by its error: the root of −x is minus that of x, times a further argument.
  std::shared_ptr<const Expression> continued;
  /// What must not be negative, in the law's arguments.
  std::shared_ptr<const std::vector<Expression>> margins;
};

/// Those of the ports' `values` that are such laws of the state. One that chooses with `if` looks after itself.
std::vector<RootDomain> root_domains(const Equations& equations, std::span<const Var> values);

/// Puts the continued laws in their places. The model's bounds see to it that a run stays within their domains. Gives
/// whether there was one; the equations must then be sorted again.
bool continue_roots(SortedEquations& sorted, std::span<const RootDomain> domains);

/// Where a storage's `energy` has no value as its `state` is just below 0, it gets the value at 0.
void continue_energy(Equations& equations, Var energy, Var state);

/// The same law, but a root of 0 has the slope 0. Otherwise that is 0 · ∞ all along a flat stretch, as in
/// sqrt(max(e, 0)), and hides any other slope.
Expression with_flat_roots(const Expression& law, std::size_t arity);

/// Newton's iterates swing around the 0 of a root. Where a block has a law that goes as the pth power of z, for p < 1,
/// it gets the unknown s, with z = sign(s) |s|^(1/p). The law has a finite slope in s, and the same values.
/// Gives whether there was one; the equations must then be sorted again.
bool substitute_roots(SortedEquations& sorted);

/// Whether the slope of these variables may be infinite where their values are not. So it is with a root whose argument
/// can be 0, and with a block that solves a law such as f |f|.
bool has_unbounded_slope(const SortedEquations& sorted, std::span<const Var> variables);

}  // namespace bondsim::core

#pragma once

#include "core/src/equations/equations.hpp"
#include "core/src/expression/features.hpp"

namespace bondsim::core {

/// A relation, as in Modelica: a discrete variable that stands in for a comparison, a sign or a floor. Laws are smooth
/// while it holds; it should be `op(argument)`, where a comparison is that of the argument with 0.
struct Relation {
  Op op;
  Var argument;
  Var discrete;

  /// What it should be when its argument has this value.
  [[nodiscard]] double target(double argument_value) const;
  /// How far the argument may still move before `value` is wrong; negative past that.
  [[nodiscard]] double margin(double value, double argument_value) const;
};

/// What the solver must know ahead about the laws' dependence on time, lest it step over something.
struct Forcing {
  /// Where one of these changes sign, a smooth pulse peaks or a steep edge is half way.
  std::vector<Var> breakpoints;
  /// A sine or cosine of time.
  struct Wave {
    Var frequency;  ///< In rad/s.
    Var quarters;   ///< Changes sign at each crest and each zero.
  };
  std::vector<Wave> waves;
  /// Functions of time alone, where a law may have a pole if one of them is 0.
  std::vector<Var> divisors;
};

/// A Feature that depends on the state.
struct StateFeature {
  Shape shape;
  Var argument;
  Var law;  ///< The variable whose law it is in.
};

struct Jumps {
  std::vector<Relation> relations;  ///< Those of one law come inner first.
  Forcing forcing;
  std::vector<StateFeature> features;  ///< Those of one law are together.
};

/// Rewrites every law so that it reads a relation in place of each jump, and of each kink that depends only on time and
/// on the `integrated` signals. The relations take the discrete indices from `first_discrete` on.
Jumps extract_relations(Equations& equations, std::size_t first_discrete, std::span<const Var> integrated);

/// Where a law is solved for what one of its own relations tests, the relation becomes the test again: held, it would
/// leave sign(f) * f^2 = e with no solution for one sign of e. Call it before any variable is torn.
void inline_inverted_relations(Equations& equations, std::span<const Relation> relations);

}  // namespace bondsim::core

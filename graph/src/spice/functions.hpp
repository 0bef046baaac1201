#pragma once

#include <string_view>

#include "graph/src/spice/formula.hpp"

// The operators and functions of ngspice's parameter expressions, in terms of the model format's.
namespace bondsim::spice {

/// Loosest first.
enum class Precedence : std::uint8_t { disjunction, conjunction, comparison, sum, product, power, operand };

struct Operator {
  std::string_view symbol;
  Precedence precedence;
  Formula (*apply)(const Formula&, const Formula&);
};

struct Function {
  std::string_view name;
  std::size_t arity;
  Formula (*apply)(const std::vector<Formula>&);
};

/// These give null if there is none.
const Operator* operator_at(std::string_view text);
const Function* find_function(std::string_view name);

Formula choose(const Formula& condition, const Formula& chosen, const Formula& otherwise);
/// 1 for 0, else 0.
Formula negation(const Formula& x);

}  // namespace bondsim::spice

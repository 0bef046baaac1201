#pragma once

#include "core/src/equations/blocks.hpp"

namespace bondsim::core {

/// Only tables and formulas are safe and cheap to evaluate far from where a run goes.
bool can_be_sampled(const Expression& law);

/// Whether the law's slope in one argument grows faster than any ordinary power of it, as that of exp or sinh does.
/// Such a law is all but flat on one side, and solving for its argument there magnifies every error. The other
/// arguments have the values in `arguments`.
bool is_ill_conditioned(const Expression& law, std::vector<double> arguments, std::size_t argument);

/// Whether the block, which may be none, has a choice among roots. Its laws must then stay as they are.
bool has_branches(const SortedEquations& sorted, BlockId block);

/// Whether a block solves such a law for one of these unknowns.
bool has_ill_conditioned_block(const SortedEquations& sorted, std::span<const Var> unknowns);

}  // namespace bondsim::core

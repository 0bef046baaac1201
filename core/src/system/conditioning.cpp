#include "core/src/system/conditioning.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace bondsim::core {
namespace {

/// The slope is sampled four times an octave, from 1e-9 to 1e9 on either side of 0.
constexpr int samples_per_octave = 4;
constexpr int octaves = 30;
/// The condition number d ln(slope) / d ln(x) of x^p is p − 1, and that of a junction diode some 20 where it conducts.
/// The powers in laws of flow, friction and radiation are at most 4.
constexpr double largest_condition_number = 10;
/// A kink makes two samples look that steep, and the extremum before a rise one more.
constexpr int steep_samples = 4;

bool is_ill_conditioned(const SortedEquations& sorted, Var variable) {
  const Equations& equations = sorted.equations;
  const Expression& law = equations.law(equations.law_id(variable));
  if (!can_be_sampled(law)) return false;
  const std::span<const Var> operands = equations.operands(variable);
  // The other variables may be relations, whose two values select two branches.
  for (const double others : {1.0, 0.0}) {
    std::vector<double> arguments;
    for (const Var each : operands) arguments.push_back(equations.is_constant(each) ? equations.value(each) : others);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (sorted.block_of(operands[i]) == sorted.block_of(variable) && core::is_ill_conditioned(law, arguments, i))
        return true;
    }
  }
  return false;
}

}  // namespace

bool can_be_sampled(const Expression& law) {
  return std::all_of(law.calls.begin(), law.calls.end(),
                     [](const Call& call) { return !call.function->knots().empty(); });
}

bool is_ill_conditioned(const Expression& law, std::vector<double> arguments, std::size_t argument) {
  const double ratio = std::exp2(1.0 / samples_per_octave);
  const double steep_growth = std::pow(ratio, largest_condition_number);
  for (const double side : {1.0, -1.0}) {
    double& x = arguments[argument] = std::ldexp(side, -octaves);
    double value = law.value(arguments);
    double steepest = 0;
    for (int sample = 0, in_a_row = 0; sample < 2 * octaves * samples_per_octave; ++sample) {
      const double last_x = std::exchange(x, ratio * x);
      const double last_value = std::exchange(value, law.value(arguments));
      const double slope = std::abs((value - last_value) / (x - last_x));
      if (!std::isfinite(slope)) continue;
      in_a_row = steepest > 0 && slope > steep_growth * steepest ? in_a_row + 1 : 0;
      if (in_a_row == steep_samples) return true;
      steepest = std::max(steepest, slope);
    }
  }
  return false;
}

bool has_branches(const SortedEquations& sorted, BlockId block) {
  return block != none<BlockId> && std::ranges::any_of(sorted.blocks[block].unknowns, [&](Var unknown) {
           return sorted.equations.branch(unknown).has_value();
         });
}

bool has_ill_conditioned_block(const SortedEquations& sorted, std::span<const Var> unknowns) {
  std::set<BlockId> blocks;
  for (const Var unknown : unknowns) blocks.insert(sorted.block_of(unknown));
  blocks.erase(none<BlockId>);
  // One instance of a law stands for all.
  std::set<ExpressionId> sampled;
  for (const BlockId block : blocks) {
    if (sorted.blocks[block].is_linear) continue;
    for (const Var variable : sorted.blocks[block].body) {
      if (sorted.equations.kind(variable) == Kind::law && sampled.insert(sorted.equations.law_id(variable)).second &&
          is_ill_conditioned(sorted, variable))
        return true;
    }
  }
  return false;
}

}  // namespace bondsim::core

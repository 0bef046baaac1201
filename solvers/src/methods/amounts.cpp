#include "solvers/src/methods/amounts.hpp"

#include "core/src/expression/operations.hpp"

namespace bondsim::solvers {
namespace {

using core::Interval;
using core::Op;

/// A model with more states is examined only if it has mass action, as that costs about as much as compiling it.
constexpr std::size_t most_examined_states = 100;
/// Stands for infinity in bounds, since a product with 0 must be 0.
constexpr double huge_bound = 1e300;

Interval finite_bounds(Interval a) {
  return {std::clamp(a.low, -huge_bound, huge_bound), std::clamp(a.high, -huge_bound, huge_bound)};
}

}  // namespace

Amounts::Amounts(const core::CompiledMode& mode) : equations_(mode.equations()) {
  const std::vector<core::Coordinate>& coordinates = mode.mode().coordinates;
  if (mode.program(core::Purpose::rates)->is_linear ||
      (coordinates.size() > most_examined_states && !mode.has_mass_action()))
    return;
  readers_.resize(coordinates.size());
  for (const core::Coordinate& coordinate : coordinates) {
    rates_.push_back(core::collapse(equations_, coordinate.rate, core::Constants::as_numbers));
    for (const core::Var read : rates_.back().arguments) {
      if (equations_.kind(read) == core::Kind::coordinate && equations_.index(read) < readers_.size())
        readers_[equations_.index(read)].push_back(rates_.size() - 1);
    }
  }
}

Interval Amounts::bound_rate(std::size_t coordinate, const core::ModelState& state) const {
  const auto range_of = [&](core::Var variable) {
    const std::size_t index = equations_.index(variable);
    const core::Kind kind = equations_.kind(variable);
    if (kind == core::Kind::time) return Interval{state.time, core::infinity};
    if (kind == core::Kind::discrete) return core::hull({state.discrete[index]});
    if (kind != core::Kind::coordinate || index >= ranges_.size()) return Interval{};
    return index == coordinate ? Interval{0, 0} : ranges_[index];
  };
  const auto& [law, arguments] = rates_[coordinate];
  core::IndexedVector<core::InstructionId, Interval> values;
  values.reserve(law.instructions.size());
  for (const core::Instruction& step : law.instructions) {
    Interval value;
    if (step.op == Op::literal) {
      value = {step.literal, step.literal};
    } else if (step.op == Op::argument) {
      value = range_of(arguments[step.index]);
    } else if (step.op == Op::call) {
      std::vector<Interval> passed;
      for (const core::InstructionId operand : law.operands(step)) passed.push_back(values[operand]);
      value = law.calls[step.index].function->bounds(passed);
    } else {
      const auto [a, b, c] = step.operands;
      value = core::operation(step.op).bounds(values[a], values[b], values[c]);
    }
    values.add(finite_bounds(value));
  }
  return values.back();
}

void Amounts::sift(std::vector<bool>& is_candidate, Interval range, const core::ModelState& state) {
  const std::vector<Interval> otherwise = ranges_;
  std::vector<std::size_t> untested;
  for (std::size_t i = 0; i < rates_.size(); ++i) {
    if (!is_candidate[i]) continue;
    ranges_[i] = range;
    untested.push_back(i);
  }
  while (!untested.empty()) {
    const std::size_t i = untested.back();
    untested.pop_back();
    if (!is_candidate[i]) continue;
    const Interval rate = bound_rate(i, state);
    if (range.holds(rate.low) && range.holds(rate.high)) continue;
    is_candidate[i] = false;
    ranges_[i] = otherwise[i];
    untested.insert(untested.end(), readers_[i].begin(), readers_[i].end());
  }
}

void Amounts::find(const core::ModelState& state) {
  ranges_.assign(rates_.size(), {});
  std::vector<bool> is_amount;
  std::vector<bool> is_absent;
  for (std::size_t i = 0; i < rates_.size(); ++i) {
    is_amount.push_back(state.coordinates[i] >= 0);
    is_absent.push_back(state.coordinates[i] == 0);
  }
  sift(is_amount, {0, core::infinity}, state);
  sift(is_absent, {0, 0}, state);
  kept_.clear();
  for (std::size_t i = 0; i < rates_.size(); ++i) {
    if (is_amount[i] || is_absent[i]) kept_.push_back({i, is_absent[i]});
  }
}

bool Amounts::constrain(std::span<const double> predicted, std::span<double> correction,
                        std::span<const double> weights) const {
  for (const auto [i, is_absent] : kept_) {
    const double end = predicted[i] + correction[i];
    if (end >= 0 && !is_absent) continue;
    if (-end * weights[i] > 1 && !is_absent) return false;
    correction[i] = -predicted[i];
  }
  return true;
}

void Amounts::constrain(std::span<double> x) const {
  for (const auto [i, is_absent] : kept_) {
    if (x[i] < 0 || is_absent) x[i] = 0;
  }
}

}  // namespace bondsim::solvers

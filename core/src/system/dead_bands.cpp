#include "core/src/system/dead_bands.hpp"

#include <cmath>

#include "core/src/equations/analysis.hpp"
#include "core/src/expression/expression_builder.hpp"
#include "core/src/system/conditioning.hpp"
#include "core/src/system/roots.hpp"

namespace bondsim::core {
namespace {

/// The leak's slope, over that of a chord of the law. It is below the default rtol, and far enough above rounding for
/// Newton's iteration to find the edge of the stretch.
constexpr double leak_share = 1e-9;
/// The slope is sampled twice an octave, from 1e-9 to 1e9 on either side of 0, and between a table's points.
constexpr int band_octaves = 30;
/// The chord goes from 0 to this multiple of an edge of the stretch. Where that edge is 0, the law has no scale of its
/// own, and the gentler of the chords to these two points is taken.
constexpr double chord_in_edges = 4;
constexpr std::array unscaled_chords{1e-6, 1e3};

bool has_pieces(const Expression& law) {
  return law.holds(Op::min) || law.holds(Op::max) || law.holds(Op::select) || law.holds(Op::call) || law.has_jump() ||
         law.holds(Op::abs);
}

/// The sizes at which a law is sampled, in rising order.
std::vector<double> band_samples(const Expression& law) {
  std::vector<double> sizes;
  for (int i = -2 * band_octaves; i <= 2 * band_octaves; ++i) sizes.push_back(std::exp2(0.5 * i + 0.25));
  for (const Call& call : law.calls) {
    const std::span<const double> knots = call.function->knots();
    for (std::size_t i = 1; i < knots.size(); ++i) {
      if (knots[i - 1] * knots[i] > 0) sizes.push_back(std::abs(knots[i - 1] + knots[i]) / 2);
    }
  }
  std::ranges::sort(sizes);
  return sizes;
}

/// The far end of the chord that sets the leak; none if the law has no flat stretch, or nothing else.
std::optional<double> chord_end(const Expression& law, std::vector<double> arguments, std::size_t argument) {
  const Expression slope = law.partial(argument);
  const auto at = [&](const Expression& function, double x) {
    arguments[argument] = x;
    return function.value(arguments);
  };
  // Under a root, the slope of a flat stretch is 0 · ∞.
  const auto is_flat = [&](double x) { return !(std::abs(at(slope, x)) > 0) && at(law, x) == at(law, (1 + 1e-3) * x); };
  const std::vector<double> sizes = band_samples(law);
  std::vector<double> ends;
  for (const double side : {1.0, -1.0}) {
    const bool starts_flat = is_flat(side * sizes[0]);
    const auto edge = std::ranges::find_if(sizes, [&](double size) { return is_flat(side * size) != starts_flat; });
    if (edge != sizes.end()) ends.push_back(side * chord_in_edges * *edge);
  }
  if (ends.empty() && is_flat(sizes[0]) != is_flat(-sizes[0])) {
    for (const double size : unscaled_chords) ends.push_back(is_flat(sizes[0]) ? -size : size);
  }
  const auto steepness = [&](double x) { return std::abs((at(law, x) - at(law, 0)) / x); };
  std::erase_if(ends, [&](double x) { return !std::isnormal(steepness(x)); });
  if (ends.empty()) return std::nullopt;
  return std::ranges::min(ends, {}, steepness);
}

/// The leak, which follows whatever modulates the law.
Expression leak_of(const Collapsed& port, std::size_t argument, double end) {
  return make_law(port.arguments.size(), [&](std::span<const Term> x) {
    std::vector<Term> arguments(x.begin(), x.end());
    const auto at = [&](Term value) {
      arguments[argument] = value;
      return value.builder().insert(port.law, arguments);
    };
    const Term own = x[argument];
    return leak_share / end * (at(own.literal(end)) - at(own.literal(0))) * own;
  });
}

/// The argument of a port's law, if the law is solved for that.
std::optional<Var> inverted_argument(const SortedEquations& sorted, const PortRelation& port) {
  const Equations& equations = sorted.equations;
  const Var argument = port.gives == PortRelation::Gives::flow ? port.effort : port.flow;
  const BlockId block = sorted.block_of(argument);
  if (port.gives == PortRelation::Gives::zero || equations.kind(argument) != Kind::unknown || block == none<BlockId> ||
      sorted.blocks[block].is_linear || equations.kind(port.value) == Kind::unknown)
    return std::nullopt;
  const std::span<const Var> terms = equations.operands(equations.operands(argument)[0]);
  return terms.size() == 4 && terms[1] == port.value ? std::optional(argument) : std::nullopt;
}

}  // namespace

bool regularise_dead_bands(SortedEquations& sorted, std::span<const PortRelation> ports) {
  Equations& equations = sorted.equations;
  IndexedVector<Var, Variability> variabilities;
  const auto is_moving = [&](Var each) { return variabilities[each] >= Variability::integrated; };
  std::map<std::tuple<Expression, std::vector<double>, std::size_t>, std::optional<double>> known;
  std::vector<std::tuple<Var, Collapsed, Expression>> leaking;
  for (const PortRelation& port : ports) {
    const std::optional<Var> unknown = inverted_argument(sorted, port);
    if (!unknown) continue;
    const Collapsed law = collapse(equations, port.value, Constants::as_arguments);
    const auto place = std::ranges::find(law.arguments, *unknown);
    if (place == law.arguments.end() || !has_pieces(law.law) || !can_be_sampled(law.law)) continue;
    std::vector<double> values;
    for (const Var each : law.arguments) values.push_back(equations.is_constant(each) ? equations.value(each) : 1);
    const auto argument = static_cast<std::size_t>(place - law.arguments.begin());
    const auto [end, is_new] = known.try_emplace({law.law, values, argument});
    if (is_new) end->second = chord_end(law.law, values, argument);
    if (!end->second || has_branches(sorted, sorted.block_of(*unknown))) continue;
    // What a source alone asks for, the law must be able to give.
    if (variabilities.empty()) variabilities = variability(equations);
    if (std::ranges::any_of(sorted.blocks[sorted.block_of(*unknown)].inputs, is_moving))
      leaking.emplace_back(port.value, law, leak_of(law, argument, end->second.value()));
  }
  for (const auto& [value, law, leak] : leaking) {
    equations.set_owner(equations.owner(value));
    const Var own = equations.apply(with_flat_roots(law.law, law.arguments.size()), law.arguments);
    equations.define_sum(
        value, std::array{Product{Equations::one, own}, Product{Equations::one, equations.apply(leak, law.arguments)}});
  }
  return !leaking.empty();
}

}  // namespace bondsim::core

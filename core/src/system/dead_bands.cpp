#include "core/src/system/dead_bands.hpp"

#include <cmath>

#include "core/src/expression/operations.hpp"
#include "core/src/support/numbers.hpp"

namespace bondsim::core {
namespace {

/// A law is sampled twice an octave, from 1e-15 to 1e15 on either side of 0, and at a table's points.
constexpr int band_octaves = 50;
/// The chord beyond an edge is this share of the edge's distance from 0, or this long if that is 0.
constexpr double chord_share = 1e-3;
/// A law that makes more than this share of the chord's rise at once has a jump.
constexpr double most_rise_at_edge = 0.1;
/// A rise below this is the end of an underflow, and no edge.
constexpr double least_chord_rise = 1e-100;

/// A step's value, where NaN stands for any number.
double step_value(const Expression& law, const Instruction& step, std::span<const double> x) {
  if (step.op == Op::select) return !std::isnan(x[0]) ? x[x[0] != 0 ? 1 : 2] : x[1] == x[2] ? x[1] : not_a_number;
  if (step.op == Op::or_else) return x[0];
  if ((step.op == Op::multiply && (x[0] == 0 || x[1] == 0)) || (step.op == Op::divide && x[0] == 0 && x[1] != 0))
    return 0;
  if (std::ranges::any_of(x, [](double each) { return std::isnan(each); })) return not_a_number;
  if (step.op == Op::call) return law.calls[step.index].function->value(x);
  return operation(step.op).value(x[0], x.size() > 1 ? x[1] : 0, x.size() > 2 ? x[2] : 0);
}

class BandSearch {
 public:
  BandSearch(const Expression& law, std::vector<double> arguments, std::size_t argument)
      : law_(law), arguments_(std::move(arguments)), argument_(argument) {}

  std::optional<DeadBand> run() {
    const std::vector<double> x = samples();
    std::vector<bool> is_flat;
    is_flat.reserve(x.size());
    for (const double each : x) is_flat.push_back(vanishes(each));
    std::optional<std::size_t> nearest;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      if (is_flat[i] && is_flat[i + 1] && (!nearest || std::abs(x[i]) < std::abs(x[*nearest]))) nearest = i;
    }
    if (!nearest) return std::nullopt;
    std::size_t first = *nearest;
    std::size_t last = *nearest;
    while (first > 0 && is_flat[first - 1]) --first;
    while (last + 1 < x.size() && is_flat[last + 1]) ++last;
    const DeadBand band{edge_between(x[first], x[first > 0 ? first - 1 : first]),
                        edge_between(x[last], x[std::min(last + 1, x.size() - 1)]), 1};
    const std::optional<DeadBand> found = with_slopes(band);
    return found ? found : with_slopes({band.low, band.high, 0});
  }

 private:
  [[nodiscard]] std::vector<double> samples() const {
    std::vector<double> x{0};
    for (int i = -2 * band_octaves; i <= 2 * band_octaves; ++i) {
      const double size = std::exp2(0.5 * i + 0.25);
      x.insert(x.end(), {size, -size});
    }
    for (const Call& call : law_.calls) x.insert(x.end(), call.function->knots().begin(), call.function->knots().end());
    std::ranges::sort(x);
    x.erase(std::unique(x.begin(), x.end()), x.end());
    return x;
  }

  bool vanishes(double x) {
    arguments_[argument_] = x;
    values_.clear();
    for (const Instruction& step : law_.instructions) {
      operands_.clear();
      for (const InstructionId operand : law_.operands(step)) operands_.push_back(values_[position(operand)]);
      values_.push_back(step.op == Op::literal    ? step.literal
                        : step.op == Op::argument ? arguments_[step.index]
                                                  : step_value(law_, step, operands_));
    }
    return values_.back() == 0;
  }

  DeadBand::Edge edge_between(double inside, double outside) {
    // Next to 0, only underflow would be found.
    while (inside != 0 && inside != outside) {
      const double middle = inside + (outside - inside) / 2;
      if (middle == inside || middle == outside) break;
      (vanishes(middle) ? inside : outside) = middle;
    }
    return {inside, outside, 0};
  }

  [[nodiscard]] std::optional<DeadBand> with_slopes(DeadBand band) const {
    std::vector<double> arguments = arguments_;
    std::ranges::replace_if(
        arguments, [](double each) { return std::isnan(each); }, band.modulation);
    const auto at = [&](double x) {
      arguments[argument_] = x;
      return law_.value(arguments);
    };
    for (DeadBand::Edge* edge : {&band.low, &band.high}) {
      if (edge->inside == edge->outside) continue;
      const double run =
          std::copysign(chord_share * (edge->inside == 0 ? 1 : edge->inside), edge->outside - edge->inside);
      const double rise = at(edge->inside + run);
      if (!std::isfinite(rise) || std::abs(rise) < least_chord_rise ||
          !(std::abs(at(edge->outside)) <= most_rise_at_edge * std::abs(rise)))
        return std::nullopt;
      edge->slope = rise / run;
    }
    const bool has_edge = band.low.slope != 0 || band.high.slope != 0;
    return has_edge && band.low.slope * band.high.slope >= 0 ? std::optional(band) : std::nullopt;
  }

  const Expression& law_;
  std::vector<double> arguments_;
  std::size_t argument_;
  std::vector<double> values_;
  std::vector<double> operands_;
};

}  // namespace

std::optional<DeadBand> find_dead_band(const Expression& law, std::vector<double> arguments, std::size_t argument) {
  return BandSearch(law, std::move(arguments), argument).run();
}

}  // namespace bondsim::core

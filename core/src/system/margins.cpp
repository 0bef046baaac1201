#include "core/src/system/margins.hpp"

#include "core/src/support/rounding_error.hpp"
#include "core/src/system/ode_point.hpp"
#include "core/src/system/sliding_mode.hpp"

namespace bondsim::core {
namespace {

/// A margin below this share of the largest of its kind is rounding, of a plain sum.
constexpr double least_margin = 1e-13;
/// A sliding motion leaves its surface once a weight is this far below 0, so that a load which only touches its limit
/// is held in spite of rounding.
constexpr double least_leaving_weight = 1e-9;
/// In a sliding mode, a switch's band is this many times wider, so that a margin which has left it has also left the
/// band of each side.
constexpr double sliding_band_factor = 4;

void widen_sliding_bands(Context& context, std::span<const double> values) {
  std::vector<double>& bands = context.events().bands;
  const std::size_t first = context.mode().timing().state_relations.size();
  for (std::size_t side = 0; side < 2 * context.state().key.surfaces.size(); ++side) {
    const double gain = values[first + side] + values[first + (side ^ 1U)];
    if (gain > 0) bands[first + side] += least_leaving_weight * gain;
  }
  for (double& band : std::span(bands).last(context.description().switches.size())) band *= sliding_band_factor;
}

}  // namespace

void measure_bands(Context& context) {
  const std::span<const double> exact = context.evaluate(Purpose::guards);
  const std::vector<double> values(exact.begin(), exact.end());
  const IndexedVector<SwitchId, Conduction>& switches = context.state().key.switches;
  const std::size_t relations = values.size() - switches.size();

  EventState& events = context.events();
  events.bands = context.uncertainty(Purpose::guards, values);
  if (!events.has_hysteresis) std::fill_n(events.bands.begin(), relations, 0.0);
  // Margins of one kind, efforts or flows, are sums of the same terms, and share their rounding.
  const auto is_effort = [&](SwitchId id) {
    return switches[id] == Conduction::blocking || context.mode().mode().positions[id].is_held;
  };
  const auto scale = [&](SwitchId id) -> double& { return events.largest_margins.at(is_effort(id) ? 0 : 1); };
  const auto note = [&](SwitchId id, double value) {
    if (std::isfinite(value)) scale(id) = std::max(scale(id), std::abs(value));
  };
  std::span<const double> limits;
  for (const SwitchId id : switches.ids()) {
    note(id, values[relations + position(id)]);
    if (context.description().switches[id].type != Switch::Type::friction || !is_effort(id)) continue;
    if (limits.empty()) limits = context.evaluate(Purpose::controls);
    note(id, limits[position(id)]);
  }
  for (const SwitchId id : switches.ids()) events.bands[relations + position(id)] += least_margin * scale(id);
  if (context.mode().mode().sliding) widen_sliding_bands(context, values);
}

MarginSigns::MarginSigns(Context& context) : context_(context) {
  measure_bands(context);
  const std::size_t count = context.description().switches.size();
  const std::span<const double> margins = context.evaluate(Purpose::guards).last(count);
  const std::span<const double> bands = std::span(context.state().events.bands).last(count);
  margins_.assign(margins.begin(), margins.end());
  bands_.assign(bands.begin(), bands.end());
}

const MarginSigns::Rates& MarginSigns::rates(std::size_t order) {
  std::optional<Rates>& rates = rates_.at(order - 1);
  if (rates) return *rates;
  rates.emplace();
  OdePoint ode(context_);
  const MarginRates& derivative = ode.mode().margin_rates(order);
  if (!derivative.program) return *rates;
  const Point point = ode.at(ode.coordinates(), derivative.unknown_count);
  Evaluator& evaluator = context_.evaluator(derivative.program);
  const std::span<const double> exact = evaluator(point);
  rates->values.assign(exact.begin(), exact.end());
  rates->errors = propagated_error(rates->values, point.coordinates, context_.coordinate_errors(),
                                   [&](std::span<const double> coordinates) {
                                     Point moved = point;
                                     moved.coordinates = coordinates;
                                     moved.time *= 1 + input_rounding;
                                     return evaluator(moved);
                                   });
  const std::vector<double> rounding = evaluator.rounding(point);
  for (std::size_t i = 0; i < rounding.size(); ++i) rates->errors[i] += rounding[i];
  return *rates;
}

MarginSigns::Sign MarginSigns::of_side(std::size_t side, std::size_t deepest) {
  for (std::size_t order = 1; order <= deepest; ++order) {
    const Rates& found = rates(order);
    if (found.values.empty() || !std::isfinite(found.values[side])) break;
    if (std::abs(found.values[side]) > found.errors[side]) return {found.values[side] > 0 ? 1 : -1, order};
  }
  return {};
}

double MarginSigns::push(SwitchId id) {
  const Switch& each = context_.description().switches[id];
  const bool is_stuck =
      each.type == Switch::Type::friction && context_.state().key.switches[id] == Conduction::blocking;
  return is_stuck ? context_.value_of(each.effort) : 0;
}

MarginSigns::Sign MarginSigns::of(SwitchId id, std::size_t deepest) {
  const double value = margin(id);
  const double band = bands_[position(id)];
  // At a dead centre, friction would need an infinite force to hold.
  if (!std::isfinite(value)) return {-1};
  if (value < -band) return {-1, 0, push(id)};
  if (value > band) return {1};
  const std::array<Var, 2>& sides = context_.mode().mode().positions[id].sides;
  if (sides[1] == none<Var>) return of_side(2 * position(id), deepest);
  // Friction with no force is at both of its limits.
  const double effort = push(id);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const double direction = side == 0 ? 1 : -1;
    if (value + std::abs(effort) - direction * effort > band) continue;
    const Sign sign = of_side(2 * position(id) + side, deepest);
    if (sign.value < 0) return {-1, sign.order, direction};
  }
  return {};
}

}  // namespace bondsim::core

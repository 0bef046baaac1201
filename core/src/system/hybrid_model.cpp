#include "core/src/system/hybrid_model.hpp"

#include "core/src/support/rounding_error.hpp"
#include "core/src/system/sliding_mode.hpp"

namespace bondsim::core {
namespace {

/// Whether a guard that is 0 at this point is 0 all around it, as max(x, 0) is below 0.
bool is_flat_at(Context& context, const Point& point, std::size_t guard) {
  const std::vector<double> errors = context.coordinate_errors();
  for (std::size_t trial = 0; trial < rounding_trials; ++trial) {
    const std::vector<double> x = perturbed(point.coordinates, errors, trial);
    if (context.evaluator(Purpose::guards)(context.at(point.time, x))[guard] != 0) return false;
  }
  return true;
}

}  // namespace

HybridModel::HybridModel(Context& context, double span, JumpListener listener)
    : context_(context), span_(span), event_iteration_(context, std::move(listener)), time_events_(context) {}

std::size_t HybridModel::relation_indicators() const {
  const Sliding* sliding = context_.mode().mode().sliding.get();
  return context_.mode().timing().state_relations.size() + (sliding != nullptr ? sliding->margins.size() : 0);
}

void HybridModel::event_indicators(const Point& point, std::vector<double>& out) {
  const std::vector<std::size_t>& relations = context_.mode().timing().state_relations;
  out.resize(relation_indicators() + context_.description().switches.size());
  if (out.empty()) return;
  context_.evaluator(Purpose::guards).run(point, out);
  for (std::size_t i = 0; i < relations.size(); ++i) {
    if (std::isnan(out[i])) continue;
    const Relation& relation = context_.description().jumps.relations[relations[i]];
    const double value = context_.relation(relations[i]);
    // A sign passes from 1 to −1 at once. Were it to stop at 0, rounding could flip it back many times.
    const bool is_passing = relation.op == Op::sign && out[i] == 0 && value != 0 && !is_flat_at(context_, point, i);
    const bool is_right = is_passing || relation.target(out[i]) == value;
    double size = std::abs(relation.margin(value, out[i]));
    // An argument that stays at 0 would never get through the band of hysteresis.
    const EventState& events = context_.state().events;
    if (events.has_hysteresis && !is_right && out[i] == 0 && is_flat_at(context_, point, i)) size = 2 * events.bands[i];
    out[i] = is_right ? size : -std::max(size, std::numeric_limits<double>::min());
  }
}

TimeEvent HybridModel::next_time_event(double from, double limit) {
  return time_events_.next(std::max(from, context_.state().events.settled_until), limit);
}

void HybridModel::handle_events(std::span<const std::size_t> crossed, const std::function<void()>& change) {
  std::vector<Owner> owners;
  for (const std::size_t indicator : crossed) {
    if (indicator < relation_indicators()) continue;
    const auto id = id_at<SwitchId>(indicator - relation_indicators());
    owners.push_back(context_.description().switches[id].owner);
    // In a sliding mode, the margin may be that of either side.
    if (!context_.mode().mode().sliding) event_iteration_.trip(id);
  }
  for (const Surface& surface : context_.state().key.surfaces) {
    const ModelDescription& description = context_.description();
    owners.push_back(description.equations.owner(description.jumps.relations[surface.changes[0].relation].discrete));
  }
  event_iteration_.settle(span_, change);
  for (const Owner owner : owners) event_iteration_.add_cause(owner);
  context_.require_consistent();
}

}  // namespace bondsim::core

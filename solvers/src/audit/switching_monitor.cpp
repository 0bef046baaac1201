#include "solvers/src/audit/switching_monitor.hpp"

#include "solvers/src/policies/time_scales.hpp"

namespace bondsim::solvers {
namespace {

/// A relation has hysteresis if its flip moves its own threshold by more than this share of its argument's swing.
/// Without hysteresis, the threshold moves by the error of the located crossing at most. The value is empirical.
constexpr double least_hysteresis = 1e-3;
/// A long step is no parabola, so a second is fitted over this share of it on each side of a peak.
constexpr double peak_bracket = 0.02;

}  // namespace

using core::Purpose;

SwitchingMonitor::SwitchingMonitor(core::Context& context, double expected_span)
    : expected_span_(expected_span), penetrations_(context.description().ledger.contacts.size()) {
  on_settled(context, true);
  // In a steady state under load, a contact is meant to start penetrated.
  if (context.description().settings.from_steady) return;
  for (Penetration& penetration : penetrations_) penetration.initial = penetration.peak.value;
}

std::vector<double> SwitchingMonitor::measure_depths(core::Context& context, const core::Point& point) {
  const std::span<const double> contacts = context.evaluator(Purpose::contacts)(point);
  std::vector<double> depths;
  for (Penetration& penetration : penetrations_) {
    const double depth = contacts[2 * depths.size()];
    if (depth > penetration.peak.value) penetration.peak = {depth, point.time};
    depths.push_back(depth);
  }
  return depths;
}

/// The peak penetration usually lies inside a step. So this fits a parabola to the start, middle and end, and measures
/// again at its vertex, for the contact whose peak that promises to raise most.
void SwitchingMonitor::track_contacts(core::Context& context, const Step& step) {
  const std::vector<double> ends = measure_depths(context, context.here());
  const auto at_part = [&](double part) {
    return measure_depths(context, step.at(step.from + part * (step.to - step.from)));
  };
  const bool any_touches =
      std::any_of(penetrations_.begin(), penetrations_.end(), [](const Penetration& each) { return each.is_touching; });
  const std::vector<double> middles = any_touches ? at_part(0.5) : ends;
  double best_gain = 0;
  double best_part = 0;
  std::size_t best = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const double start = std::exchange(penetrations_[i].last, ends[i]);
    const double bend = 2 * middles[i] - start - ends[i];
    const double offset = (ends[i] - start) / (4 * bend);
    if (!penetrations_[i].is_touching || !(bend > 0 && std::abs(offset) < 0.5)) continue;
    const double gain = middles[i] + 2 * bend * offset * offset - penetrations_[i].peak.value;
    if (gain <= best_gain) continue;
    best = i;
    best_gain = gain;
    best_part = 0.5 + offset;
  }
  if (!(best_gain > 0)) return;
  const double vertex = at_part(best_part)[best];
  if (!step.is_long) return;
  const double width = std::min({peak_bracket, best_part, 1 - best_part});
  const double before = at_part(best_part - width)[best];
  const double after = at_part(best_part + width)[best];
  const double bend = 2 * vertex - before - after;
  if (bend > 0) at_part(std::clamp(best_part + width * (after - before) / (2 * bend), 0.0, 1.0));
}

void SwitchingMonitor::track_relations(core::Context& context) {
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  const std::span<const double> distances = context.evaluate(Purpose::guards);
  for (std::size_t i = 0; i < relations.size(); ++i) {
    Relation& relation = relations_[relations[i]];
    relation = {context.relation(relations[i]), distances[i], std::max(relation.farthest, std::abs(distances[i]))};
  }
}

/// Whether a relation flipped in this instant, and each one that did has thereby moved its own threshold.
bool SwitchingMonitor::has_hysteresis(core::Context& context) const {
  if (relations_.empty()) return false;
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  const std::span<const double> distances = context.evaluate(Purpose::guards);
  bool any_flipped = false;
  for (std::size_t i = 0; i < relations.size(); ++i) {
    const auto before = relations_.find(relations[i]);
    if (before == relations_.end() || before->second.outcome == context.relation(relations[i])) continue;
    if (std::abs(distances[i] - before->second.distance) <= least_hysteresis * before->second.farthest) return false;
    any_flipped = true;
  }
  return any_flipped;
}

void SwitchingMonitor::on_step(core::Context& context, const Step& step) {
  if (!penetrations_.empty()) track_contacts(context, step);
  follow_relations(context);
}

void SwitchingMonitor::follow_relations(core::Context& context) {
  if (is_chatter_suspected_ && !context.mode().timing().state_relations.empty()) track_relations(context);
}

void SwitchingMonitor::on_jump(const core::Context& context, const core::Jump& jump) {
  const core::ModelDescription& description = context.description();
  for (const core::Event& event : description.events) {
    if (!std::binary_search(jump.events.begin(), jump.events.end(), event.owner)) continue;
    for (const core::Event::Assignment& assignment : event.assignments)
      has_set_signal_ = has_set_signal_ || description.states[assignment.state].is_signal;
  }
}

void SwitchingMonitor::note_position(core::Context& context, core::Owner owner, bool is_on, bool is_intended) {
  const double now = context.state().time;
  ChatterDetector& detector = detectors_.try_emplace(owner, is_on, now, expected_span_).first->second;
  detector.on_instant(now, is_on, is_intended, [&] { return fastest_wave(context, now); });
  is_chatter_suspected_ = is_chatter_suspected_ || detector.is_suspected();
}

void SwitchingMonitor::on_settled(core::Context& context, bool is_scheduled) {
  const core::ModelDescription& description = context.description();
  const bool is_controlled = std::exchange(has_set_signal_, false) || has_hysteresis(context);
  relations_.clear();
  is_chatter_suspected_ = false;
  for (const core::SwitchId id : description.switches.ids())
    note_position(context, description.switches[id].owner, !core::is_still(context.state().key.switches[id]),
                  is_scheduled || is_controlled);
  if (penetrations_.empty()) return;
  const std::vector<double> depths = measure_depths(context, context.here());
  const std::span<const double> contacts = context.evaluate(Purpose::contacts);
  for (std::size_t i = 0; i < penetrations_.size(); ++i) {
    penetrations_[i].last = depths[i];
    penetrations_[i].is_touching = contacts[2 * i + 1] != 0;
    note_position(context, description.ledger.contacts[i].owner, penetrations_[i].is_touching, is_scheduled);
  }
}

}  // namespace bondsim::solvers

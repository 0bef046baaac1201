#include "solvers/src/stepping/restart_hysteresis.hpp"

#include "solvers/src/policies/method_choice.hpp"
#include "solvers/src/policies/time_scales.hpp"

namespace bondsim::solvers {
namespace {

/// An argument magnifies the solver's error if it takes more than this share of a step to pass through it. A state
/// takes about rtol.
constexpr double least_passing_share = 1e-5;
/// No band is given to a step that starts later than this share of the last one before the jump. By then the steps damp
/// the error again.
constexpr double longest_hold_share = 0.01;
/// A relation that has changed within this many steps, at its present pace, may still be within its band.
constexpr double recent_steps = 10;
/// A jump has left a motion as it was if it has changed its speed by less than this share.
constexpr double unturned_share = 0.5;
/// A step that a crossing has cut below this share of the one before shows only noise, and no pace.
constexpr double least_paced_share = 0.1;
/// In a stiff model, an explicit method takes more steps than this between two changes. Others are spared the cost.
constexpr std::size_t least_quiet_steps = 20;
/// Below this step times spectral radius, nothing is stiff, and a band would only feed an oscillation about a surface.
constexpr double least_held_stiffness = 0.1;

/// In DAE form, the rates alone do not show it.
bool may_be_stiff(core::Context& context, double step_length) {
  return context.mode().size() > context.mode().mode().coordinates.size() ||
         step_length * spectral_radius(context, context.coordinate_errors()) > least_held_stiffness;
}

}  // namespace

void RestartHysteresis::on_step(std::span<const double> indicators, double time) {
  std::swap(starts_[0], starts_[1]);
  starts_[0].indicators.assign(indicators.begin(), indicators.end());
  starts_[0].time = time;
  ++quiet_steps_;
}

RestartHysteresis::Passing RestartHysteresis::before_jumps(core::HybridModel& model, Method method,
                                                           double step_length) {
  core::Context& context = model.context();
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  const double now = context.state().time;
  const bool is_sliver =
      !starts_[1].indicators.empty() && now - starts_[0].time < least_paced_share * (now - starts_[1].time);
  const auto& [starts, start_time] = starts_[is_sliver ? 1 : 0];
  Passing passing{.relations = {}, .state_relations = {}, .moment = least_passing_share * step_length};
  const bool is_due =
      is_explicit(method) ? quiet_steps_ >= least_quiet_steps || !held_.empty() : method != Method::discrete_gradient;
  if (!is_due || relations.empty() || starts.empty() || now <= start_time) return passing;
  std::vector<double> ends;
  model.event_indicators(context.here(), ends);
  std::vector<double> errors;
  for (std::size_t i = 0; i < relations.size(); ++i) {
    const auto held = std::ranges::find(held_, i, &Passing::Relation::indicator);
    if (held != held_.end() && now < held->until) {
      passing.relations.push_back(*held);
      continue;
    }
    if (!(ends[i] < 0 || ends[i] < recent_steps * (ends[i] - starts[i]))) continue;
    if (errors.empty()) {
      const std::span<const double> exact = context.evaluate(core::Purpose::guards);
      errors = context.uncertainty(core::Purpose::guards, std::vector(exact.begin(), exact.end()));
    }
    const double pace = std::abs(ends[i] - starts[i]) / (now - start_time);
    if (!std::isfinite(errors[i]) || !(errors[i] > std::max(pace * passing.moment, std::abs(ends[i])))) continue;
    passing.relations.push_back(
        {i, errors[i], now + std::min(errors[i] / pace, longest_hold_share * step_length), pace, 0});
  }
  if (!passing.relations.empty() && !may_be_stiff(context, step_length)) passing.relations.clear();
  if (passing.relations.empty()) return passing;
  passing.state_relations = relations;
  Lookahead lookahead;
  const std::span<const double> changes = lookahead.changes(context, core::Purpose::guards, passing.moment);
  for (Passing::Relation& relation : passing.relations) relation.change = changes[relation.indicator];
  return passing;
}

void RestartHysteresis::after_jumps(core::Context& context, const Passing& passing, std::span<const double> indicators,
                                    bool has_crossed) {
  held_.clear();
  for (Start& start : starts_) start.indicators.clear();
  if (has_crossed) quiet_steps_ = 0;
  if (passing.relations.empty() || passing.state_relations != context.mode().timing().state_relations ||
      context.state().events.has_hysteresis || context.mode().mode().sliding)
    return;
  Lookahead lookahead;
  const std::span<const double> changes = lookahead.changes(context, core::Purpose::guards, passing.moment);
  for (const Passing::Relation& relation : passing.relations) {
    const double turn = std::abs(changes[relation.indicator] - relation.change);
    if (indicators[relation.indicator] <= relation.band && turn <= unturned_share * relation.pace * passing.moment)
      held_.push_back(relation);
  }
}

std::vector<double> RestartHysteresis::bands(const core::Context& context) const {
  const core::ModelState& state = context.state();
  std::vector<double> result;
  for (const Passing::Relation& relation : held_) {
    if (state.time >= relation.until || state.events.has_hysteresis) continue;
    if (result.empty()) result = state.events.bands;
    result.resize(std::max(result.size(), relation.indicator + 1));
    result[relation.indicator] = relation.band;
  }
  return result;
}

}  // namespace bondsim::solvers

#include "solvers/src/stepping/chatter_handler.hpp"

#include "core/src/system/sliding_checks.hpp"
#include "core/src/system/sliding_mode.hpp"
#include "solvers/src/policies/time_scales.hpp"

namespace bondsim::solvers {
namespace {

/// Where sliding brings no rest, the jumps only follow the solver's error. Each counts this many times, which
/// bounds the run at some seconds' work.
constexpr double restless_jump_cost = 3;
/// An oscillation about a surface loses only a thousandth or so of its height in each of its last swings. The steps are
/// this many times more accurate meanwhile, or their errors would make up for that loss, and it would never end.
constexpr double oscillation_refinement = 1e4;
/// A sliding motion that runs into a point of rest has rates that jump there. It is looked at once in a window, while
/// its steps are below this share of the run.
constexpr double stalled_step = 1e-5;
/// Only the solver's error flips a relation whose argument moves by less than that error in this share of the run.
constexpr double noise_horizon = 1e-4;

bool follow_noise(core::Context& context, std::span<const std::size_t> flipped, double horizon) {
  const std::span<const double> exact = context.evaluate(core::Purpose::guards);
  const std::vector<double> errors =
      context.uncertainty(core::Purpose::guards, std::vector(exact.begin(), exact.end()));
  Lookahead lookahead;
  const std::span<const double> changes = lookahead.changes(context, core::Purpose::guards, noise_horizon * horizon);
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  return std::ranges::all_of(flipped, [&](std::size_t relation) {
    const auto i = static_cast<std::size_t>(std::ranges::find(relations, relation) - relations.begin());
    return i < relations.size() && std::abs(changes[i]) < errors[i];
  });
}

}  // namespace

/// Empty if there is none.
std::string_view ChatterHandler::obstacle_to_sliding() const {
  if (settings_.sensitivities != nullptr) return "sensitivities";
  if (settings_.method == Method::discrete_gradient) return "the method discrete-gradient";
  if (settings_.follows_rows) return "the audit of a file";
  return settings_.may_slide ? "" : "this analysis";
}

/// Never less than the bands of the event iteration are made of.
std::vector<double> ChatterHandler::errors() const {
  std::vector<double> found = coordinate_errors(state_, context_);
  std::ranges::transform(found, context_.coordinate_errors(), found.begin(), std::plus{});
  return found;
}

void ChatterHandler::before_step() {
  state_.integration.is_restless = state_.sliding.is_restless(time(), horizon());
  state_.scales.refine(state_.sliding.is_oscillating(time(), horizon()) ? oscillation_refinement : 1);
}

bool ChatterHandler::is_adrift() {
  if (!context_.mode().mode().sliding) return false;
  const std::vector<double> sizes = errors();
  const bool may_stall =
      state_.summary.steps % StepWindow::length == 0 && state_.integration.last_step < stalled_step * horizon();
  if (core::sides_agree(context_, sizes))
    return core::has_drifted(context_, sizes) || (may_stall && core::has_lost_gain(context_, sizes));
  throw Error(core::sliding_failure(context_.system(), state_.model.key, time(),
                                    "what happens then depends on how fast and in what order the sides alternate"));
}

void ChatterHandler::before_jumps(std::span<const std::size_t> crossed) {
  question_ = core::present_surfaces(context_);
  const std::vector<std::size_t>& relations = context_.mode().timing().state_relations;
  flipped_.clear();
  for (const std::size_t indicator : crossed) {
    if (indicator < relations.size()) flipped_.push_back(relations[indicator]);
  }
}

void ChatterHandler::slide() {
  if (!obstacle_to_sliding().empty()) return;
  const bool is_due = state_.sliding.on_crossing(flipped_, time(), horizon(), state_.model.events.has_hysteresis);
  if (!is_due && question_.relations.empty()) return;
  question_.errors = errors();
  question_.horizon = horizon();
  if (is_due) std::ranges::copy(state_.sliding.suspects(time(), horizon()), std::back_inserter(question_.relations));
  const core::SlidingAnswer answer = core::find_sliding(context_, question_);
  if (answer.state) {
    model_.event_iteration().move_to(*answer.state);
    for (const core::Surface& surface : answer.state->key.surfaces) {
      for (const core::Surface::Change& change : surface.changes) state_.sliding.on_sliding(change.relation);
    }
  } else if (!answer.oscillating.empty()) {
    for (const std::size_t relation : answer.oscillating) state_.sliding.on_oscillating(relation);
    // Hysteresis would feed the oscillation.
    if (std::exchange(context_.events().has_hysteresis, false)) model_.event_iteration().measure_bands();
  } else if (is_due && !context_.events().has_hysteresis && follow_noise(context_, flipped_, horizon())) {
    context_.events().has_hysteresis = true;
    state_.zeno = ZenoDetector(time());
    model_.event_iteration().measure_bands();
  }
}

void ChatterHandler::detect_zeno_behaviour(bool has_fired_events) {
  bool& has_hysteresis = context_.events().has_hysteresis;
  const bool is_restless = state_.sliding.is_restless(time(), horizon());
  if (is_restless && !has_hysteresis) {
    has_hysteresis = true;
    state_.zeno = ZenoDetector(time());
  }
  const double length = horizon() * (is_restless ? restless_jump_cost : 1);
  const ZenoDetector::Verdict verdict =
      state_.zeno.on_jump(time(), length, has_hysteresis, model_.event_iteration().causes());
  if (verdict == ZenoDetector::Verdict::endless) {
    Finding finding = model_.event_iteration().zeno_failure(state_.zeno.causes());
    if (const std::string_view obstacle = obstacle_to_sliding(); !obstacle.empty() && !has_fired_events)
      finding.message += ". If this is a sliding mode, " + std::string(obstacle) + " cannot follow it";
    throw Error(std::move(finding));
  }
  has_hysteresis = has_hysteresis || verdict == ZenoDetector::Verdict::chattering;
}

}  // namespace bondsim::solvers

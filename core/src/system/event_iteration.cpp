#include "core/src/system/event_iteration.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/impulses.hpp"
#include "core/src/system/margins.hpp"
#include "core/src/system/schedule.hpp"
#include "core/src/system/sliding_mode.hpp"
#include "core/src/system/switching.hpp"

namespace bondsim::core {
namespace {

/// An instant that needs more rounds than this goes in a circle. A chain of relations, or of frictions that break
/// away, may need two more for each.
constexpr std::size_t max_rounds = 100;
/// The last few rounds show which relations take part in the circle.
constexpr std::size_t blamed_rounds = 4;
/// Root finding has put a relation that is due at the far edge of its band. The band is measured anew here, and may
/// come out wider, so this share of it is enough.
constexpr double due_share_of_band = 0.25;
/// Before this share of the run, an instant is as wide as it is then: at t = 0 it would have no width.
constexpr double earliest_share = 0.01;

/// The switches, events and comparisons; where those have no names, the states that they follow.
std::vector<Owner> all_that_jump(const ModelDescription& description) {
  std::vector<Owner> owners;
  for (const Switch& each : description.switches) owners.push_back(each.owner);
  for (const Event& event : description.events) owners.push_back(event.owner);
  for (const Relation& relation : description.jumps.relations)
    owners.push_back(description.equations.owner(relation.discrete));
  std::erase(owners, none<Owner>);
  if (!owners.empty()) return owners;
  for (const State& state : description.states) owners.push_back(state.owner);
  return owners;
}

/// By relation, for those that have one of the key's surfaces.
std::map<std::size_t, double> arguments_on_surfaces(Context& context, const ModeKey& key) {
  std::map<std::size_t, double> arguments;
  for (const Surface& surface : key.surfaces) {
    for (const Surface::Change& change : surface.changes) {
      if (change.direction == 0) continue;
      const Var argument = context.description().jumps.relations[change.relation].argument;
      arguments[change.relation] = context.evaluator(std::vector{argument})(context.here())[0];
    }
  }
  return arguments;
}

std::string zeno_advice(const ModelDescription& description, std::span<const Owner> owners) {
  const auto is_blamed = [&](const auto& each) { return std::ranges::binary_search(owners, each.owner); };
  const auto blames = [&](Switch::Type type) {
    return std::ranges::any_of(description.switches,
                               [&](const Switch& each) { return each.type == type && is_blamed(each); });
  };
  if (std::ranges::any_of(description.ledger.contacts, is_blamed)) return "Give the contact more damping";
  if (std::ranges::any_of(description.events, is_blamed)) {
    return description.ledger.contacts.empty() ? "For a body that comes to rest on another, use a 'contact' element"
                                               : "Let the event fire only above some least speed";
  }
  if (blames(Switch::Type::commanded)) return "Give the switch's condition hysteresis, or sample it";
  if (blames(Switch::Type::diode))
    return "Put a small resistance in series with what switches, or a large one across it";
  if (blames(Switch::Type::friction)) return "Put a stiff spring or a small mass between the friction and its load";
  const bool has_sign = std::ranges::any_of(description.jumps.relations, [&](const Relation& relation) {
    const Owner owner = description.equations.owner(relation.discrete);
    return relation.op == Op::sign && std::ranges::binary_search(owners, owner) &&
           std::ranges::any_of(description.ledger.powers, [&](const PowerTerm& term) {
             return term.owner == owner && term.booking == PowerTerm::Booking::dissipated;
           });
  });
  const bool has_friction =
      std::ranges::any_of(description.switches, [](const Switch& each) { return each.type == Switch::Type::friction; });
  if (has_sign && has_friction) return "Smooth the sign with tanh";
  if (has_sign) return "For dry friction, use a 'friction' element; else smooth the sign with tanh";
  return "Give the comparison hysteresis, or smooth it with tanh";
}

}  // namespace

EventIteration::EventIteration(Context& context, JumpListener listener)
    : context_(context), listener_(std::move(listener)) {}

Finding EventIteration::zeno_failure(std::vector<Owner> owners) const {
  const ModelDescription& description = context_.description();
  std::erase(owners, none<Owner>);
  if (owners.empty()) owners = all_that_jump(description);
  std::sort(owners.begin(), owners.end());
  owners.erase(std::unique(owners.begin(), owners.end()), owners.end());
  const Structure& structure = context_.system().structure();
  Finding finding = structure.finding(Severity::error, Code::solver_failure, owners,
                                      "at t = " + number_text(context_.state().time) + " s, the jumps of " +
                                          structure.quoted_names(owners) + " pile up without end. " +
                                          zeno_advice(description, owners));
  finding.time = context_.state().time;
  return finding;
}

bool EventIteration::update_relations(double time) {
  const std::vector<Relation>& relations = context_.description().jumps.relations;
  const Timing& timing = context_.mode().timing();
  bool has_changed = false;
  const auto update = [&](std::size_t index, double argument) {
    const double target = relations[index].target(argument);
    if (std::isnan(target) || target == context_.relation(index)) return;
    if (std::ranges::find(pinned_, index) != pinned_.end()) return;
    context_.relation(index) = target;
    causes_.push_back(context_.description().equations.owner(relations[index].discrete));
    has_changed = true;
  };
  for (const TimedGuard& guard : timing.relations) {
    TimeFunction argument(guard.argument);
    argument.bind(context_.mode().equations(), context_.state().discrete);
    update(guard.relation, argument.value(time));
  }
  // The others must not see a mixture of old and new.
  if (has_changed || timing.state_relations.empty()) return has_changed;
  const EventState& events = context_.state().events;
  if (events.has_hysteresis) measure_bands();
  const std::span<const double> arguments = context_.evaluate_before_relations(Purpose::guards);
  for (std::size_t i = 0; i < timing.state_relations.size(); ++i) {
    const std::size_t index = timing.state_relations[i];
    if (!events.has_hysteresis ||
        relations[index].margin(context_.relation(index), arguments[i]) <= -due_share_of_band * events.bands[i])
      update(index, arguments[i]);
  }
  return has_changed;
}

void EventIteration::iterate_relations(double time, const std::function<void()>& after_change) {
  context_.events().settled_until = time;
  const std::size_t limit = max_rounds + 2 * context_.description().jumps.relations.size();
  for (std::size_t round = 0; update_relations(time); ++round) {
    if (round + blamed_rounds == limit) causes_.clear();
    if (round == limit) throw Error(zeno_failure(causes_));
    after_change();
  }
}

void EventIteration::settle_relations(double time) {
  iterate_relations(time, [&] { context_.enter(ModeKey(context_.state().key)); });
}

void EventIteration::follow_point() {
  causes_.clear();
  iterate_relations(context_.state().time, [] {});
}

ModeKey EventIteration::commanded_key() {
  ModeKey key = context_.state().key;
  if (key.switches.empty()) return key;
  const std::span<const double> controls = context_.evaluate_finite(Purpose::controls);
  for (const SwitchId id : key.switches.ids()) {
    if (context_.description().switches[id].type != Switch::Type::commanded) continue;
    key.switches[id] = controls[position(id)] != 0 ? Conduction::conducting : Conduction::blocking;
  }
  return key;
}

void EventIteration::measure_bands() { core::measure_bands(context_); }

void EventIteration::remember() {
  context_.remember_states();
  if (!context_.description().switches.empty() || !context_.mode().mode().dependents.empty())
    before_ = context_.state();
}

void EventIteration::commit() {
  if (before_) require_defined_impulses(context_, &*before_);
  const Jump jump{std::exchange(fired_, {}), context_.measure_jumps(false)};
  if (listener_) listener_(jump);
  context_.remember_states();
  if (before_) before_ = context_.state();
}

void EventIteration::move_to(const ModelState& state) {
  context_.remember_states();
  context_.restore(state);
  context_.measure_jumps(false);
  if (listener_) listener_({});
  context_.remember_states();
}

void EventIteration::settle_mode(double time, const ModeKey& first) {
  ModeSearch search(context_, *this, std::exchange(tripped_, {}), [this] { commit(); });
  if (first.switches.empty() || first == context_.state().key) {
    context_.enter(first);
  } else {
    search.solve(first);
  }
  std::vector<IndexedVector<SwitchId, Conduction>> visited;
  for (std::size_t round = 0;; ++round) {
    settle_relations(time);
    if (context_.description().switches.empty()) break;
    const IndexedVector<SwitchId, Conduction> before = context_.state().key.switches;
    search.solve(commanded_key());
    // Friction breaks away only under a load on which the relations and the other switches agree.
    if (context_.state().key.switches == before && !search.break_away()) break;
    for (const SwitchId id : before.ids()) {
      if (before[id] != context_.state().key.switches[id]) causes_.push_back(context_.description().switches[id].owner);
    }
    // Friction that sticks and slips again gets back its trace of speed, whose sign may stick it again. That trace must
    // go.
    if (std::ranges::find(visited, context_.state().key.switches) != visited.end()) commit();
    visited.push_back(before);
    if (round == max_rounds + 2 * before.size()) throw Error(zeno_failure(causes_));
  }
  commit();
}

void EventIteration::open(const ModeKey& first) {
  remember();
  settle_mode(context_.state().time, first);
  // The first samples. No event fires, since every condition counts as true until now.
  settle_start();
}

void EventIteration::take_samples(double time) {
  const std::vector<Sampler>& samplers = context_.description().samplers;
  std::span<const double> values;
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    if (next_sample_time(context_, i) > time) continue;
    if (values.empty()) values = context_.evaluate(Purpose::updates);
    context_.require_finite(
        values.subspan(i, 1), [&] { return std::vector{samplers[i].value}; }, context_.here());
    context_.discrete()[samplers[i].discrete] = values[i];
    ++context_.events().samples_taken[i];
    causes_.push_back(samplers[i].owner);
  }
}

bool EventIteration::fire_events() {
  const ModelDescription& description = context_.description();
  if (description.events.empty()) return false;
  const std::span<const double> conditions =
      context_.evaluate_finite(Purpose::controls).subspan(description.switches.size());
  std::span<const double> values = context_.evaluate(Purpose::updates).subspan(description.samplers.size());
  for (std::size_t i = 0; i < description.events.size(); ++i) {
    const Event& event = description.events[i];
    const bool fires = conditions[i] != 0 && !context_.events().conditions[i];
    context_.events().conditions[i] = conditions[i] != 0;
    for (std::size_t k = 0; fires && k < event.assignments.size(); ++k) {
      context_.require_finite(
          values.subspan(k, 1), [&] { return std::vector{event.assignments[k].value}; }, context_.here());
      context_.previous()[position(event.assignments[k].state)] = values[k];
    }
    values = values.subspan(event.assignments.size());
    if (fires) fired_.push_back(event.owner);
  }
  causes_.insert(causes_.end(), fired_.begin(), fired_.end());
  return !fired_.empty();
}

void EventIteration::settle(double span, const std::function<void()>& change) {
  const double now = context_.state().time;
  settle_at(std::max(context_.state().events.settled_until,
                     now + instant_width(std::max(std::abs(now), earliest_share * span))),
            change);
}

void EventIteration::settle_at(double time, const std::function<void()>& change) {
  causes_.clear();
  remember();
  const std::map<std::size_t, double> on_surfaces = arguments_on_surfaces(context_, context_.state().key);
  const ModeKey sliding = on_surfaces.empty() ? ModeKey{} : context_.state().key;
  take_samples(time);
  if (change) {
    const std::vector<double> states(context_.previous().begin(), context_.previous().end());
    change();
    // States that the caller puts in place have made no jump.
    if (!std::ranges::equal(states, context_.previous())) before_.reset();
  }
  if (!on_surfaces.empty()) {
    // Jumps are made on one side. It is for the caller to find whether the motion still slides after them.
    ModeKey side = context_.state().key;
    side.surfaces.clear();
    context_.restore(without_surfaces(context_));
    context_.enter(side);
    measure_bands();
    // Right on a surface, x < 0 and x > 0 are both false. That is neither side, and might open both of two switches.
    for (const auto& [relation, argument] : on_surfaces) pinned_.push_back(relation);
  }
  const auto release_moved = [&] {
    if (pinned_.empty()) return false;
    const std::map<std::size_t, double> now = arguments_on_surfaces(context_, sliding);
    return std::erase_if(pinned_, [&](std::size_t each) { return now.at(each) != on_surfaces.at(each); }) > 0;
  };
  std::size_t rounds = 0;
  do {
    if (++rounds > max_rounds) throw Error(zeno_failure(causes_));
    settle_mode(time, ModeKey(context_.state().key));
  } while (release_moved() || fire_events());
  pinned_.clear();
  before_.reset();
}

}  // namespace bondsim::core

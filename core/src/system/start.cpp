#include "core/src/system/start.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/impulses.hpp"

namespace bondsim::core {
namespace {

/// Commanded switches, and the choice of independent states, settle in a few rounds if at all.
constexpr int most_start_rounds = 20;
/// A given initial value agrees with the one that follows from others if it is typed to six digits, or is rounding.
constexpr double typed_accuracy = 1e-6;
constexpr double rounding_in_units = 1e-13;
constexpr std::size_t most_disagreements = 10;

void tell(const StartListener& listener, Context& context, StartStage stage) {
  if (listener) listener(context, stage, 0);
}

ModelState blank_state(const SystemData& system) {
  const ModelDescription& description = system.description();
  ModelState state;
  state.time = system.constant(description.settings.start);
  state.key.switches.assign(description.switches.size(), Conduction::yielding);
  for (const DiscreteVariable& discrete : description.discrete) {
    state.discrete.push_back(description.equations.is_constant(discrete.initial) ? system.constant(discrete.initial)
                                                                                 : 0);
  }
  state.discrete.resize(description.discrete.size() + description.jumps.relations.size());
  state.events.conditions.assign(description.events.size(), true);
  state.events.samples_taken.resize(description.samplers.size());
  return state;
}

void load_given_states(Context& context) {
  for (const StateId id : context.description().states.ids()) {
    const Var initial = context.description().states[id].initial;
    context.previous()[position(id)] = initial == none<Var> ? 0 : context.system().constant(initial);
  }
}

void check_claims(Context& context) {
  const Structure& structure = context.system().structure();
  std::vector<Var> targets;
  for (const Mode::Claim& claim : context.mode().mode().claims) {
    targets.insert(targets.end(), {claim.given, claim.actual, claim.unit});
  }
  std::span<const double> values = context.evaluator(targets)(context.here());
  std::vector<Finding> findings;
  for (const Mode::Claim& claim : context.mode().mode().claims) {
    const double given = values[0];
    const double actual = values[1];
    const bool agrees =
        std::abs(given - actual) <= typed_accuracy * std::abs(given) + rounding_in_units * std::abs(values[2]);
    values = values.subspan(3);
    if (agrees || findings.size() == most_disagreements) continue;
    const std::vector<Owner> leaders = structure.leaders(context.state().key, claim.state);
    std::vector<Owner> owners{context.description().states[claim.state].owner};
    owners.insert(owners.end(), leaders.begin(), leaders.end());
    findings.push_back(structure.finding(
        Severity::error, Code::inconsistent_initial, owners,
        "the initial value of " + in_quotes(structure.name(owners[0])) + " is given as " + number_text(given) +
            ", but " +
            (leaders.empty() ? "the junctions make"
                             : structure.quoted_names(leaders) + (leaders.size() == 1 ? " makes" : " make")) +
            " it " + number_text(actual) + ". Leave out one 'initial', and that state will follow the others"));
    if (!leaders.empty()) findings.back().related.push_back(structure.locate(leaders[0]));
  }
  if (!findings.empty()) throw Error(std::move(findings));
}

/// Makes the given initial values hold, and lets the other states follow from rest.
void solve_initial_values(Context& context, ModeKey key, const StartListener& listener) {
  EventIteration event_iteration(context);
  key.is_initial = true;
  key.favoured.clear();
  for (int round = 0; round < most_start_rounds; ++round) {
    load_given_states(context);
    context.enter(key);
    event_iteration.settle_relations(context.state().time);
    ModeKey commanded = event_iteration.commanded_key();
    if (commanded == key) break;
    key = std::move(commanded);
  }
  tell(listener, context, StartStage::placed);
  context.remember_states();
  check_claims(context);
}

ModeKey running(ModeKey key) {
  std::replace(key.switches.begin(), key.switches.end(), Conduction::yielding, Conduction::blocking);
  return key;
}

void take_references(Context& context) {
  const std::vector<DiscreteVariable>& discrete = context.description().discrete;
  std::vector<Var> targets;
  for (const DiscreteVariable& each : discrete) targets.push_back(each.initial);
  if (std::all_of(targets.begin(), targets.end(),
                  [&](Var x) { return context.description().equations.is_constant(x); }))
    return;
  const std::span<const double> values = context.evaluator(targets)(context.here());
  std::copy(values.begin(), values.end(), context.discrete().begin());
}

[[noreturn]] void refuse_unknown_states(const SystemData& system) {
  std::vector<Owner> owners;
  for (const State& state : system.description().states) {
    if (state.initial == none<Var>) owners.push_back(state.owner);
  }
  throw Error(
      system.structure().finding(Severity::error, Code::invalid_model, owners,
                                 "with 'from: given', the 'initial' of " + system.structure().quoted_names(owners) +
                                     " must be a constant, and give q or p unless the law is linear with one port"));
}

Start solve_start(const SystemData& system, const StartListener& listener) {
  const ModelDescription& description = system.description();
  Context context(system, blank_state(system));
  load_given_states(context);
  const bool knows_states = std::none_of(description.states.begin(), description.states.end(),
                                         [](const State& state) { return state.initial == none<Var>; });
  const bool may_jump = description.settings.from_given;
  const bool is_plain = description.switches.empty() && knows_states &&
                        (!description.gives_storage_values || may_jump || context.mode().mode().dependents.empty()) &&
                        (may_jump || context.mode().mode().uptakes.empty());
  if (may_jump && !knows_states) refuse_unknown_states(system);
  if (!is_plain && !may_jump) solve_initial_values(context, context.state().key, listener);
  ModeKey key = context.state().key;
  key.is_initial = false;
  context.enter(key);
  EventIteration(context).settle_relations(context.state().time);
  if (may_jump) require_defined_impulses(context, nullptr);
  tell(listener, context, StartStage::placed);
  for (int round = 0; round < most_start_rounds && rechoose_coordinates(context); ++round)
    tell(listener, context, StartStage::placed);
  take_references(context);
  tell(listener, context, StartStage::referenced);

  Start start{context.state(), context.state()};
  bool has_jumped = false;
  EventIteration event_iteration(context, [&](const Jump& jump) {
    has_jumped = has_jumped || !jump.jumped.empty();
    tell(listener, context, StartStage::placed);
  });
  if (!is_plain || !description.samplers.empty() || !description.events.empty()) open_run(context, event_iteration);
  if (description.settings.from_steady) {
    start.warning = system.steady_state_solver()(context, event_iteration, listener);
    tell(listener, context, StartStage::steady);
    context.events().conditions.assign(description.events.size(), true);
    event_iteration.settle_start();
  }
  // At rest, a blocking diode may hold a current a rounding below the least that its law allows. A run then starts in
  // DAE form, from the guesses that the search has left.
  if (!description.settings.from_steady || !context.mode().needs_dae_form()) context.evaluate_finite(Purpose::rates);
  // Margins on the way to the start say nothing about the rounding of those in the run.
  context.events().largest_margins = {};
  start.settled = context.state();
  if (!has_jumped || description.settings.from_steady) start.before_jump.reset();
  return start;
}

}  // namespace

void open_run(Context& context, EventIteration& event_iteration) { event_iteration.open(running(context.state().key)); }

Start find_start(const SystemData& system, const StartListener& listener) {
  try {
    return solve_start(system, listener);
  } catch (const Error& error) {
    // Before the first step, it is the model that is at fault.
    std::vector<Finding> findings = error.findings();
    for (Finding& finding : findings) {
      if (finding.code != Code::solver_failure) continue;
      finding.code = Code::invalid_model;
      finding.message += ". As this is the start, check the 'initial' values too";
    }
    throw Error(std::move(findings));
  }
}

bool rechoose_coordinates(Context& context) {
  // Above 1, a swap makes the choice better; the excess keeps it from swapping back at once.
  constexpr double largest_gain = 3;
  const std::vector<Mode::SelectionPivot>& selection_pivots = context.mode().mode().selection_pivots;
  if (selection_pivots.empty()) return false;
  const std::span<const double> gains = context.evaluate(Purpose::selection_pivots);
  const auto size = [](double gain) { return std::isnan(gain) ? infinity : std::abs(gain); };
  const auto worst =
      std::max_element(gains.begin(), gains.end(), [&](double a, double b) { return size(a) < size(b); });
  if (size(*worst) <= largest_gain) return false;
  const Mode::SelectionPivot pivot = selection_pivots[static_cast<std::size_t>(worst - gains.begin())];
  ModeKey key = context.state().key;
  key.favoured.clear();
  for (const Coordinate& coordinate : context.mode().mode().coordinates) {
    key.favoured.push_back(coordinate.state == pivot.independent ? pivot.dependent : coordinate.state);
  }
  std::sort(key.favoured.begin(), key.favoured.end());
  if (key == context.state().key) return false;
  if (all_finite(gains)) context.remember_states();
  context.enter(key);
  return true;
}

}  // namespace bondsim::core

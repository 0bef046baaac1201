#include "solvers/src/stepping/simulator.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/invariant.hpp"
#include "core/src/system/start.hpp"

namespace bondsim::solvers {
namespace {

/// The error of a run is taken to be this many times what one step may add. Where nothing damps them, the errors of a
/// long run add up, so it is also this much for each step, up to a share of a state's range that a user would notice.
/// All three are empirical.
constexpr double least_error_growth = 30;
constexpr double error_growth_per_step = 0.1;
constexpr double most_grown_error = 1e-3;

/// Calls both, where they are set.
template <typename... Arguments>
std::function<void(Arguments...)> in_turn(std::function<void(Arguments...)> first,
                                          std::function<void(Arguments...)> second) {
  if (!first || !second) return first ? first : second;
  return [first, second](Arguments... arguments) {
    first(arguments...);
    second(arguments...);
  };
}

RunState initial_state(const core::SystemData& system, const RunSettings& settings) {
  core::ModelState model = system.before_first_jump().value_or(system.start());
  const core::Context context(system, &model);
  ErrorScales scales(context, settings.rtol, settings.atol, settings.span());
  const Method method = settings.method == Method::automatic
                            ? first_method(context, settings.sensitivities != nullptr || settings.needs_short_steps)
                            : settings.method;
  IntegrationState integration{method, settings.start, ProgressMonitor(settings.start)};
  if (method == Method::ida) integration.handover.begin(0);
  return {.model = std::move(model),
          .scales = std::move(scales),
          .integration = integration,
          .crossing_stride = ZeroCrossingLocator::first_stride(settings.span()),
          .zeno = ZenoDetector(settings.start),
          .bounds = {{}, {}, ZeroCrossingLocator::first_stride(settings.span())}};
}

}  // namespace

Simulator::Simulator(const System& system, const RunSettings& settings)
    : Simulator(system, settings, initial_state(*system.data(), settings)) {
  if (context_.description().settings.from_steady) driver_.start_at_rest();
}

Simulator::Simulator(System system, RunSettings settings, RunState state)
    : system_(std::move(system)),
      settings_(std::move(settings)),
      state_(std::move(state)),
      context_(*system_.data(), &state_.model),
      model_(context_, settings_.span(),
             [this](const core::Jump& jump) {
               fired_.insert(fired_.end(), jump.events.begin(), jump.events.end());
               for (const core::Owner event : jump.events) std::erase(state_.dormant_events, event);
               if (observer_.on_jump) observer_.on_jump(jump);
             }),
      driver_(model_, settings_, state_),
      chatter_(model_, settings_, state_),
      locator_(state_.crossing_stride),
      kinks_(context_, [](const core::CompiledMode& mode) { return mode.targets(core::Purpose::guards); }),
      bounds_(context_, state_.bounds,
              {settings_.watches_ranges, settings_.follows_rows, context_.description().settings.from_steady,
               settings_.start, settings_.span(), [this] { return global_errors(); }}) {
  step_.at = [this](double clock) { return context_.at(step_.origin + clock, driver_.method().dense_output(clock)); };
  step_.uncertainty = [this] { return state_.scales.uncertainty(state_.model.coordinates); };
  step_.works = [this] { return driver_.method().works(); };
}

void Simulator::attach(Observer observer) {
  const Observer other = settings_.companion ? settings_.companion(context_) : Observer{};
  observer_ = {in_turn(std::move(observer.on_step), other.on_step), in_turn(std::move(observer.on_jump), other.on_jump),
               in_turn(std::move(observer.on_settled), other.on_settled)};
}

void Simulator::resume(Observer observer) {
  attach(std::move(observer));
  take_indicators(context_.here(), locator_.values());
  bounds_.check_here();
}

void Simulator::open(Observer observer) {
  attach(std::move(observer));
  if (system_.data()->before_first_jump()) core::open_run(context_, model_.event_iteration());
  publish_resolution();
  model_.event_iteration().measure_bands();
  take_indicators(context_.here(), locator_.values());
  const std::vector<core::Event>& events = context_.description().events;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (state_.model.events.conditions[i]) state_.dormant_events.push_back(events[i].owner);
  }
  bounds_.open();
}

void Simulator::tighten(double rtol) {
  state_.scales.set_rtol(rtol);
  state_.scales.refresh(time());
}

SolverSummary Simulator::summary() const {
  SolverSummary summary = state_.summary;
  summary.method = state_.integration.method;
  summary.rtol = state_.scales.rtol();
  summary.start = settings_.start;
  summary.stop = time();
  summary.stop_estimated = settings_.is_stop_estimated && time() == settings_.stop;
  if (settings_.step > 0) summary.step = settings_.step;
  return summary;
}

std::vector<Finding> Simulator::warnings() const {
  std::vector<Finding> found = bounds_.warnings();
  if (state_.dormant_events.empty() || settings_.follows_rows) return found;
  const core::Structure& structure = context_.system().structure();
  found.push_back(structure.finding(
      Severity::warning, Code::ignored, state_.dormant_events,
      structure.quoted_names(state_.dormant_events) +
          " never fired: an event fires as its condition becomes true, and this one was true from the start. If it "
          "should act then, give the 'initial' values that it would set"));
  found.back().time = settings_.start;
  return found;
}

std::vector<double> Simulator::global_errors() const {
  const double grown = error_growth_per_step * static_cast<double>(state_.summary.steps);
  const double growth = std::max(least_error_growth, std::min(grown, most_grown_error / settings_.rtol));
  std::vector<double> errors = coordinate_errors(state_, context_);
  for (double& error : errors) error *= growth;
  return errors;
}

/// The observers see the step as far as it is valid.
void Simulator::end_at_breach(double clock) {
  step_.to = clock;
  step_.stages = nullptr;
  step_.end_time = std::min(step_.origin + clock, step_.end_time);
  context_.set_coordinates(step_.at(clock).coordinates);
  context_.set_time(step_.end_time);
  if (observer_.on_step) observer_.on_step(step_);
  throw Error(bounds_.errors());
}

void Simulator::step(double limit) {
  const core::TimeEvent event = next_time_event(limit);
  if (event.time <= time()) return jump({});

  chatter_.before_step();
  const StepMethod::Result taken = driver_.step(event.time);
  step_.origin = taken.origin;
  step_.from = taken.from;
  step_.to = taken.to;
  step_.is_long = taken.is_long;
  const std::optional<ZeroCrossingLocator::Crossing> crossing = locate_crossing();
  if (crossing) step_.to = crossing->clock;
  step_.end_time =
      taken.has_arrived && step_.to == taken.to ? event.time : std::clamp(step_.origin + step_.to, time(), event.time);

  step_.stages = driver_.method().stage_rule(step_.from, step_.to);
  context_.set_coordinates(driver_.method().accept(step_.to));
  context_.set_time(step_.end_time);
  const bool is_adrift = chatter_.is_adrift();
  if (const std::optional<double> breach = bounds_.follow(step_)) end_at_breach(*breach);
  if (observer_.on_step) observer_.on_step(step_);

  if (time() == event.time) next_event_.reset();
  if (crossing) {
    handle_events(false, crossing->indicators, {});
  } else if ((time() == event.time && event.is_jump) || is_adrift) {
    jump({});
  } else if (core::rechoose_coordinates(context_)) {
    driver_.on_jump();
    state_.scales.follow_mode(context_);
    take_indicators(context_.here(), locator_.values());
  }
  if (settings_.progress && !settings_.progress({time(), settings_.start, settings_.stop})) {
    throw Error(Finding{.code = Code::interrupted,
                        .message = "interrupted at t = " + core::number_text(time()) + " s",
                        .time = time()});
  }
}

void Simulator::advance_to(double limit) {
  while (time() < limit) step(limit);
}

core::TimeEvent Simulator::next_time_event(double limit) {
  if (!next_event_) next_event_ = model_.next_time_event(time(), limit);
  while (!next_event_->is_jump && next_event_->time < limit &&
         next_event_->time < driver_.method().earliest_breakpoint(time()))
    next_event_ = model_.next_time_event(next_event_->time, limit);
  return *next_event_;
}

void Simulator::take_indicators(const core::Point& point, std::vector<double>& values) {
  model_.event_indicators(point, values);
  state_.rebounds.observe(context_, values);
}

std::optional<ZeroCrossingLocator::Crossing> Simulator::locate_crossing() {
  if (locator_.values().empty()) return std::nullopt;
  const auto at = [this](double clock, std::vector<double>& values) { take_indicators(step_.at(clock), values); };
  const auto kinks = [this](double from, double to, std::vector<double>& clocks) {
    kinks_.find(step_, from, to, clocks);
  };
  state_.restart_hysteresis.on_step(locator_.values(), time());
  const std::vector<double> held = state_.restart_hysteresis.bands(context_);
  auto crossing = locator_.first_crossing(
      step_.from, step_.to,
      {at, held.empty() ? state_.model.events.bands : held, model_.relation_indicators(), kinks, !held.empty()});
  if (const std::vector<core::Owner> sunk = state_.rebounds.sunk(context_, locator_.values()); !sunk.empty())
    throw Error(model_.event_iteration().zeno_failure(sunk));
  return crossing;
}

/// Tells the event iteration which changes are only the solver's error.
void Simulator::publish_resolution() {
  state_.scales.follow_mode(context_);
  context_.set_resolution(state_.scales.uncertainty(state_.model.coordinates));
}

void Simulator::handle_events(bool is_scheduled, std::span<const std::size_t> crossed,
                              const std::function<void()>& change) {
  publish_resolution();
  const double last_step = step_.to - step_.from;
  const ReboundMonitor::Approaches approaches = ReboundMonitor::approaches(context_, last_step);
  const RestartHysteresis::Passing passing =
      state_.restart_hysteresis.before_jumps(model_, state_.integration.method, state_.integration.last_step);
  fired_.clear();
  chatter_.before_jumps(crossed);
  model_.handle_events(crossed, change);
  chatter_.slide();
  core::invariant(state_.model.coordinates.size() == context_.mode().size(), "a jump ends in a whole state");
  take_indicators(context_.here(), locator_.values());
  state_.rebounds.on_jump(context_, approaches, last_step, fired_, locator_.values());
  state_.restart_hysteresis.after_jumps(context_, passing, locator_.values(), !crossed.empty());
  driver_.on_jump();
  next_event_.reset();
  ++state_.summary.events;
  if (observer_.on_settled) observer_.on_settled(is_scheduled);
  bounds_.check_here();
  // A caller may change inputs as often as it likes.
  if (!change) chatter_.detect_zeno_behaviour(!fired_.empty());
}

void Simulator::set_discrete(std::size_t index, double value) {
  if (state_.model.discrete[index] != value) jump([&] { context_.discrete()[index] = value; });
}

}  // namespace bondsim::solvers

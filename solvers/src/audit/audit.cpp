#include "solvers/src/audit/audit.hpp"

#include <bit>

#include "solvers/src/stepping/time_scales.hpp"

namespace bondsim::solvers {
namespace {

using core::none;
using core::Purpose;
using Booking = core::Flow::Booking;

template <core::Index Id>
Eigen::Index at(Id id) {
  return static_cast<Eigen::Index>(id);
}

/// Stores are in the order of their owners.
core::StoreId store_of(const core::Ledger& ledger, core::Owner owner) {
  const auto found = std::partition_point(ledger.stores.begin(), ledger.stores.end(),
                                          [&](const core::Store& store) { return store.owner < owner; });
  return core::id_at<core::StoreId>(static_cast<std::size_t>(found - ledger.stores.begin()));
}

}  // namespace

Evidence::Evidence(core::Machine& machine, double accuracy)
    : start(machine.now().time),
      end(start),
      works(machine.outline().ledger.flows.size(), accuracy),
      signs(machine),
      residuals(start) {}

Audit::Audit(core::Machine& machine, double rtol, double expected_span)
    : machine_(machine),
      ledger_(machine.outline().ledger),
      expected_span_(expected_span),
      evidence_(machine, std::clamp(100 * rtol, 1e-11, 1e-5)),

      switches_(machine.now().key.switches) {
  for (const core::FlowId id : ledger_.flows.ids()) {
    const Booking booking = ledger_.flows[id].booking;
    if (bookings_.empty() || bookings_.back().booking != booking) bookings_.push_back({booking, at(id), 0});
    ++bookings_.back().count;
  }
  for (const core::StoreId id : ledger_.stores.ids()) {
    if (ledger_.stores[id].hidden != none<core::FlowId>) evidence_.hidden[id] = {};
  }
  sample(machine.here(), values_);
  evidence_.works.restart(values_);
  evidence_.energies = evidence_.initial_energies = energies_in(values_);
  evidence_.exchanged.setZero(evidence_.energies.size());
  inspections_.resize(ledger_.reversals.size());
  evidence_.lowest_energies = evidence_.highest_energies = evidence_.energies;
  const std::span<const double> contacts = machine.evaluate(Purpose::contacts);
  for (std::size_t i = 0; i < ledger_.contacts.size() && !machine.outline().settings.from_steady; ++i) {
    if (contacts[2 * i] > 0) evidence_.interference[ledger_.contacts[i].owner] = contacts[2 * i];
  }
  on_settled(true);
}

void Audit::keep_history(const System& system) {
  evidence_.tracer.emplace(machine_, system, expected_span_).mark({evidence_.energies.sum()}, 0);
}

Observer Audit::observer() {
  return {[this](const Step& step) { on_step(step); }, [this](const core::Jump& jump) { on_jump(jump); },
          [this](bool is_scheduled) { on_settled(is_scheduled); }};
}

Eigen::Map<const Eigen::ArrayXd> Audit::energies_in(const std::vector<double>& values) const {
  return {values.data() + values.size() - ledger_.stores.size(), std::ssize(ledger_.stores)};
}

void Audit::sample(const core::Point& point, std::vector<double>& values) {
  core::Evaluator& evaluator = machine_.evaluator(Purpose::ledger);
  values.resize(evaluator.size());
  evaluator.run(point, values);
  machine_.require_finite(Purpose::ledger, values, point);
}

/// Fails at the time when the ledger first has no value, which error control on the states need not have noticed.
void Audit::refuse_first_gap(const Step& step) {
  std::array<double, 2> clocks{step.from, step.to};
  for (int round = 0; round < 30; ++round) {
    const double middle = (clocks[0] + clocks[1]) / 2;
    clocks.at(core::all_finite(machine_.evaluator(Purpose::ledger)(step.at(middle))) ? 0 : 1) = middle;
  }
  sample(step.at(clocks[1]), inner_values_);
  sample(machine_.here(), values_);
}

void Audit::close_books(const Step* step) {
  Evidence& evidence = evidence_;
  const Eigen::ArrayXd& works = evidence.works.net();
  evidence.end = machine_.now().time;
  double change = 0;
  double range = 0;
  // A block at a time, so that a large model's arrays are read from memory once.
  constexpr Eigen::Index block = 512;
  for (Eigen::Index first = 0; first < evidence.energies.size(); first += block) {
    const auto part = [&](auto&& array) { return array.segment(first, std::min(block, array.size() - first)); };
    const Eigen::Map<const Eigen::ArrayXd> now = energies_in(values_);
    part(evidence.energies) = part(now);
    part(evidence.lowest_energies) = part(evidence.lowest_energies).min(part(now));
    part(evidence.highest_energies) = part(evidence.highest_energies).max(part(now));
    change += (part(now) - part(evidence.initial_energies)).sum();
    range = std::max(range, (part(evidence.highest_energies) - part(evidence.lowest_energies)).maxCoeff());
  }
  double supplied = 0;
  double dissipated = jump_losses_;
  for (const auto& [booking, first, count] : bookings_) {
    if (booking == Booking::supplied) supplied += works.segment(first, count).sum();
    if (booking == Booking::dissipated) dissipated += works.segment(first, count).sum();
  }
  const double residual = supplied - dissipated - change;
  double hidden = 0;
  for (auto& [store, peak] : evidence.hidden) {
    const double energy = works[at(ledger_.stores[store].hidden)];
    if (std::abs(energy) > std::abs(peak.value)) peak = {energy, evidence.end};
    hidden += energy;
  }
  evidence.largest_supply = std::max(evidence.largest_supply, std::abs(supplied));
  evidence.largest_unexplained = std::max(evidence.largest_unexplained, std::abs(residual + hidden));
  evidence.residuals.add(evidence.end, residual, std::max({std::abs(supplied), std::abs(dissipated), range}));
  if (!evidence.tracer) return;
  const Totals totals{evidence.energies.sum(), supplied, dissipated};
  if (step != nullptr) evidence.tracer->fill(*step, totals);
  evidence.tracer->mark(totals, residual);
}

void Audit::on_step(const Step& step) {
  constexpr std::size_t probe_period = 64;
  const auto reversals =
      std::span(values_).subspan(ledger_.flows.size() + ledger_.watches.size(), ledger_.reversals.size());
  reversals_.assign(reversals.begin(), reversals.end());
  machine_.evaluator(Purpose::ledger).run(machine_.here(), values_);
  if (!core::all_finite(values_)) refuse_first_gap(step);
  evidence_.works.advance(step.from, step.to, values_, [&](double clock) {
    sample(step.at(clock), inner_values_);
    return std::span<const double>(inner_values_);
  });
  evidence_.signs.judge(machine_.here(), values_, step.uncertainty);
  inspect_reversal(step);
  const Eigen::ArrayXd& increments = evidence_.works.increments();
  evidence_.signs.count_released({increments.data(), static_cast<std::size_t>(increments.size())});
  close_books(&step);
  unprobed_time_ += step.to - step.from;
  // Often while the steps grow, since each sample stands for the time since the last.
  const bool is_due = ++evidence_.steps % probe_period == 0 || std::has_single_bit(evidence_.steps) ||
                      unprobed_time_ > expected_span_ / 10;
  if (is_due) probe(step.to - step.from);
}

/// Looks closely at where a resistor's argument has changed sign in this step: twice for each, and at one in a step.
void Audit::inspect_reversal(const Step& step) {
  const std::size_t first = ledger_.flows.size() + ledger_.watches.size();
  std::size_t i = 0;
  while (i < reversals_.size() && !(inspections_[i] < 2 && reversals_[i] * values_[first + i] < 0)) ++i;
  if (i == reversals_.size()) return;
  // The copies of a law in a large model need not all be looked at.
  if (inspected_ > 40 + evidence_.steps / 100) return;
  ++inspections_[i];
  ++inspected_;
  std::array<double, 2> clocks{step.from, step.to};
  std::array<double, 2> arguments{reversals_[i], values_[first + i]};
  double crossing = 0;
  for (int round = 0; round < 3; ++round) {
    crossing = clocks[0] + (clocks[1] - clocks[0]) * arguments[0] / (arguments[0] - arguments[1]);
    sample(step.at(crossing), inner_values_);
    const std::size_t side = inner_values_[first + i] * arguments[0] > 0 ? 0 : 1;
    clocks.at(side) = crossing;
    arguments.at(side) = inner_values_[first + i];
  }
  for (const double offset : {-0.05, -0.001, 0.001, 0.05}) {
    const core::Point point = step.at(std::clamp(crossing + offset * (step.to - step.from), step.from, step.to));
    sample(point, inner_values_);
    evidence_.signs.judge(point, inner_values_, step.uncertainty);
  }
}

/// Measures rounding, and compares each storage's change of energy along the motion with the power at its ports.
void Audit::probe(double length) {
  const double duration = std::exchange(unprobed_time_, 0);
  const double time = machine_.now().time;
  const std::vector<double>& x = machine_.now().coordinates;
  core::Evaluator& ledger = machine_.evaluator(Purpose::ledger);
  inner_values_.resize(values_.size());
  ledger.run(machine_.at(time, perturbed(x, {}, evidence_.steps)), inner_values_);
  double noise = 0;
  for (const core::FlowId id : ledger_.flows.ids()) {
    const Booking booking = ledger_.flows[id].booking;
    if (booking != Booking::supplied && booking != Booking::dissipated) continue;
    noise += std::abs(inner_values_[core::position(id)] - values_[core::position(id)]);
  }
  if (std::isfinite(noise)) evidence_.rounding += duration * noise;

  const std::span<const double> powers = machine_.evaluate(Purpose::port_powers);
  evidence_.exchanged +=
      duration * Eigen::Map<const Eigen::ArrayXd>(powers.data() + ledger_.stores.size(), std::ssize(ledger_.stores));

  const double moment = (time + 1e-3 * length) - time;
  if (ledger_.stores.empty() || !(moment > 1e-9 * std::abs(time)) || machine_.now().key.is_dae) return;
  ++evidence_.probes;
  std::array<Eigen::ArrayXd, 2> energies;
  const std::span<const double> rates = machine_.evaluate(Purpose::rates);
  std::vector<double> moved(x.size());
  for (const std::size_t side : {0U, 1U}) {
    const double shift = side == 0 ? -moment : moment;
    for (std::size_t i = 0; i < x.size(); ++i) moved[i] = x[i] + shift * rates[i];
    ledger.run(machine_.at(time + shift, moved), inner_values_);
    energies.at(side) = energies_in(inner_values_);
  }

  // States that are solved for together are rounded on the scale of them all.
  const double shared = machine_.mode().mode().dependents.empty() ? 0 : evidence_.energies.abs().sum();
  for (const core::StoreId id : ledger_.stores.ids()) {
    const core::FlowId hidden = ledger_.stores[id].hidden;
    const double claimed =
        powers[core::position(id)] + (hidden == none<core::FlowId> ? 0 : values_[core::position(hidden)]);
    const double before = energies[0][at(id)];
    const double now = evidence_.energies[at(id)];
    const double after = energies[1][at(id)];
    const double leak = (after - before) / (2 * moment) - claimed;
    const double doubt = 1e-6 * std::abs(claimed) + (1e-12 * std::abs(now) + 1e-14 * std::sqrt(std::abs(now) * shared) +
                                                     std::abs(after - 2 * now + before)) /
                                                        moment;
    if (!(std::abs(leak) > doubt)) continue;
    Evidence::Leak& record = evidence_.leaks.try_emplace(id, Evidence::Leak{.first_time = time}).first->second;
    record.energy += std::abs(leak) * duration;
    ++record.samples;
  }
}

void Audit::book_events(const core::Jump& jump, const Eigen::ArrayXd& changes, double loss) {
  // An event answers for the storages that it sets; those that fire together share the rest.
  const core::Outline& outline = machine_.outline();
  std::map<core::Owner, core::Owner> setter_of;
  for (const core::Event& event : outline.events) {
    if (!std::binary_search(jump.events.begin(), jump.events.end(), event.owner)) continue;
    for (const core::Event::Assignment& assignment : event.assignments)
      setter_of[outline.states[assignment.state].owner] = event.owner;
  }
  std::map<core::Owner, double> own;
  double involved = 0;
  for (const core::StoreId id : ledger_.stores.ids()) {
    if (changes[at(id)] != 0) involved += std::abs(evidence_.energies[at(id)]);
    const auto setter = setter_of.find(ledger_.stores[id].owner);
    if (setter == setter_of.end()) continue;
    own[setter->second] -= changes[at(id)];
    loss += changes[at(id)];
  }
  for (const core::Owner event : jump.events) {
    const double share = own[event] + loss / static_cast<double>(jump.events.size());
    Evidence::Loss& record = evidence_.event_losses[event];
    record.energy += share;
    if (share >= -1e-9 * involved) continue;
    if (record.gained == 0) record.first_gain_time = machine_.now().time;
    record.gained -= share;
  }
}

void Audit::book_impulse(const core::Jump& jump, const Eigen::ArrayXd& changes, double loss) {
  const core::Outline& outline = machine_.outline();
  core::Owner owner = outline.states[jump.jumped[0]].owner;
  for (const core::SwitchId id : switches_.ids()) {
    if (switches_[id] == machine_.now().key.switches[id]) continue;
    owner = outline.switches[id].owner;
    if (outline.switches[id].type == core::Switch::Type::commanded) break;
  }
  Evidence::Loss& record = evidence_.impulse_losses[owner];
  if (record.count++ == 0) record.first_time = machine_.now().time;
  record.energy += loss;
  for (const core::StateId state : jump.jumped) {
    const core::StoreId store = store_of(ledger_, outline.states[state].owner);
    evidence_.jumped[store] = std::max(evidence_.jumped[store], std::abs(changes[at(store)]));
  }
}

/// The energy of states as large as the solver's error: all that there is, where switches let nothing through.
void Audit::measure_least_energy() {
  constexpr std::size_t enough = 100;
  if (switches_.empty() || ++jumps_measured_ > enough) return;
  std::vector<double> x = machine_.blurred(0);
  double curvature = -2 * energies_in(values_).sum();
  for (int side = 0; side < 2; ++side) {
    inner_values_.resize(values_.size());
    machine_.evaluator(Purpose::ledger).run(machine_.at(machine_.now().time, x), inner_values_);
    curvature += energies_in(inner_values_).sum();
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = 2 * machine_.now().coordinates[i] - x[i];
  }
  if (std::isfinite(curvature)) evidence_.rounding = std::max(evidence_.rounding, std::abs(curvature));
}

void Audit::on_jump(const core::Jump& jump) {
  sample(machine_.here(), values_);
  const Eigen::ArrayXd changes = energies_in(values_) - evidence_.energies;
  double loss = -changes.sum();
  const std::vector<core::Mode::Work>& works = machine_.mode().mode().works;
  const std::span<const double> energies = machine_.evaluate_finite(Purpose::impulses).last(works.size());
  for (std::size_t i = 0; i < works.size(); ++i) {
    evidence_.works.add(core::position(works[i].flow), energies[i]);
    loss += ledger_.flows[works[i].flow].booking == Booking::supplied ? energies[i] : -energies[i];
  }
  if (jump.events.empty() && !evidence_.hidden.empty()) {
    const std::span<const double> unmoved = machine_.evaluate_finite(Purpose::energies_before_jump);
    for (const auto& [store, peak] : evidence_.hidden) {
      const double added = unmoved[core::position(store)] - evidence_.energies[at(store)];
      evidence_.works.add(core::position(ledger_.stores[store].hidden), added);
      loss += added;
    }
  }
  // Only a real jump may lose energy, and none may gain any: what is not booked stays in the residual.
  if (!jump.events.empty()) {
    book_events(jump, changes, loss);
    jump_losses_ += loss;
  } else if (!jump.jumped.empty()) {
    book_impulse(jump, changes, std::max(loss, 0.0));
    jump_losses_ += std::max(loss, 0.0);
  }
  measure_least_energy();
  switches_ = machine_.now().key.switches;
  evidence_.works.restart(values_);
  close_books(nullptr);
}

void Audit::note_toggle(core::Owner owner, bool position, bool is_scheduled) {
  constexpr std::size_t enough = 20;
  const double now = machine_.now().time;
  Evidence::Toggles& toggles = evidence_.toggles.try_emplace(owner, Evidence::Toggles{position, now}).first->second;
  if (is_scheduled) toggles.in_a_row = 0;
  if (std::exchange(toggles.position, position) == position) return;
  const double interval = now - std::exchange(toggles.last_time, now);
  const bool is_fast = interval < 1e-3 * expected_span_ && interval * fastest_wave(machine_, now) < 0.03;
  toggles.in_a_row = is_fast ? toggles.in_a_row + 1 : 0;
  if (toggles.in_a_row == enough && !toggles.chatter) toggles.chatter = {interval, now};
}

void Audit::on_settled(bool is_scheduled) {
  const core::Outline& outline = machine_.outline();
  for (const core::SwitchId id : outline.switches.ids()) {
    note_toggle(outline.switches[id].owner, machine_.now().key.switches[id] != core::Conduction::blocking,
                is_scheduled);
  }
  const std::span<const double> contacts = machine_.evaluate(Purpose::contacts);
  for (std::size_t i = 0; i < ledger_.contacts.size(); ++i) {
    note_toggle(ledger_.contacts[i].owner, contacts[2 * i + 1] != 0, is_scheduled);
  }
}

}  // namespace bondsim::solvers

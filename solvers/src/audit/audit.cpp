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
      supplied_mask_(ledger_.flows.size()),
      dissipated_mask_(ledger_.flows.size()),
      switches_(machine.now().key.switches) {
  for (const core::FlowId id : ledger_.flows.ids()) {
    supplied_mask_[at(id)] = ledger_.flows[id].booking == Booking::supplied ? 1 : 0;
    dissipated_mask_[at(id)] = ledger_.flows[id].booking == Booking::dissipated ? 1 : 0;
  }
  for (const core::StoreId id : ledger_.stores.ids()) {
    if (ledger_.stores[id].hidden != none<core::FlowId>) evidence_.hidden[id] = {};
  }
  sample(machine.here(), values_);
  evidence_.works.restart(values_);
  evidence_.energies = evidence_.initial_energies = energies_in(values_);
  evidence_.lowest_energies = evidence_.highest_energies = evidence_.energies;
  const std::span<const double> contacts = machine.evaluate(Purpose::contacts);
  for (std::size_t i = 0; i < ledger_.contacts.size() && !machine.outline().settings.from_steady; ++i) {
    if (contacts[2 * i] > 0) evidence_.interference[ledger_.contacts[i].owner] = contacts[2 * i];
  }
  on_settled(true);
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

void Audit::close_books() {
  Evidence& evidence = evidence_;
  const Eigen::ArrayXd& works = evidence.works.net();
  evidence.end = machine_.now().time;
  evidence.energies = energies_in(values_);
  evidence.lowest_energies = evidence.lowest_energies.min(evidence.energies);
  evidence.highest_energies = evidence.highest_energies.max(evidence.energies);
  const double supplied = (works * supplied_mask_).sum();
  const double dissipated = (works * dissipated_mask_).sum() + jump_losses_;
  const double change = (evidence.energies - evidence.initial_energies).sum();
  const double residual = supplied - dissipated - change;
  double hidden = 0;
  for (auto& [store, peak] : evidence.hidden) {
    const double energy = works[at(ledger_.stores[store].hidden)];
    if (std::abs(energy) > std::abs(peak.value)) peak = {energy, evidence.end};
    hidden += energy;
  }
  evidence.largest_supply = std::max(evidence.largest_supply, std::abs(supplied));
  evidence.largest_unexplained = std::max(evidence.largest_unexplained, std::abs(residual + hidden));
  evidence.residuals.add(evidence.end, residual,
                         std::max({std::abs(supplied), std::abs(dissipated), std::abs(change)}));
}

void Audit::on_step(const Step& step) {
  constexpr std::size_t probe_period = 64;
  sample(machine_.here(), values_);
  evidence_.works.advance(step.from, step.to, values_, [&](double clock) {
    sample(step.at(clock), inner_values_);
    return std::span<const double>(inner_values_);
  });
  evidence_.signs.judge(values_, step.uncertainty);
  const Eigen::ArrayXd& increments = evidence_.works.increments();
  evidence_.signs.count_released({increments.data(), static_cast<std::size_t>(increments.size())});
  close_books();
  unprobed_time_ += step.to - step.from;
  // Often while the steps grow, since each sample stands for the time since the last.
  const bool is_due =
      ++steps_ % probe_period == 0 || std::has_single_bit(steps_) || unprobed_time_ > expected_span_ / 10;
  if (is_due) probe(step.to - step.from);
}

/// Measures rounding, and compares each storage's change of energy along the motion with the power at its ports.
void Audit::probe(double length) {
  const double duration = std::exchange(unprobed_time_, 0);
  const double time = machine_.now().time;
  const std::vector<double>& x = machine_.now().coordinates;
  core::Evaluator& ledger = machine_.evaluator(Purpose::ledger);
  inner_values_.resize(values_.size());
  ledger.run(machine_.at(time, perturbed(machine_, {}, steps_)), inner_values_);
  const auto flows = [&](const std::vector<double>& values) {
    return Eigen::Map<const Eigen::ArrayXd>(values.data(), supplied_mask_.size());
  };
  const double noise = ((flows(inner_values_) - flows(values_)).abs() * (supplied_mask_ + dissipated_mask_)).sum();
  if (std::isfinite(noise)) evidence_.rounding += duration * noise;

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
  const std::span<const double> powers = machine_.evaluate(Purpose::port_powers);
  for (const core::StoreId id : ledger_.stores.ids()) {
    const core::FlowId hidden = ledger_.stores[id].hidden;
    const double claimed =
        powers[core::position(id)] + (hidden == none<core::FlowId> ? 0 : values_[core::position(hidden)]);
    const double before = energies[0][at(id)];
    const double now = evidence_.energies[at(id)];
    const double after = energies[1][at(id)];
    const double leak = (after - before) / (2 * moment) - claimed;
    const double doubt =
        1e-6 * std::abs(claimed) + (1e-12 * std::abs(now) + std::abs(after - 2 * now + before)) / moment;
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
  record.moved += changes.abs().sum();
  for (const core::StateId state : jump.jumped) evidence_.jumped.insert(outline.states[state].owner);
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
  switches_ = machine_.now().key.switches;
  evidence_.works.restart(values_);
  close_books();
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

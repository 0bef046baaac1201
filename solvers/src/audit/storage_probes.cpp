// How an audit measures each storage against its own ports.
#include <numbers>
#include <set>

#include "core/src/support/rounding_error.hpp"
#include "solvers/src/audit/audit.hpp"

namespace bondsim::solvers {
namespace {

/// At a jump, a state has stayed if it is within this share of what it was: the accuracy of a state that is solved for.
constexpr double stayed_share = 1e-11;
/// An energy has leapt if it changed by this many times its uncertainty, as a comparison may change late by the
/// solver's error. The uncertainty is not measured for a change below this share of the storage's range. Both are
/// empirical.
constexpr double leap_in_uncertainties = 20;
constexpr double least_leap_share = 1e-10;
/// These narrow a step down to its rounding.
constexpr int branch_cut_bisections = 52;

/// The largest jump of an energy at the branch cut of an atan2, on the line between two sets of its arguments.
double leap_at_branch_cut(const core::Expression& energy, std::span<const double> from, std::span<const double> to) {
  std::vector<double> between(from.size());
  const auto value = [&](const core::Expression& formula, double share) {
    for (std::size_t i = 0; i < between.size(); ++i) between[i] = std::lerp(from[i], to[i], share);
    return formula.value(between);
  };
  double largest = 0;
  core::Expression angle{{}, energy.calls};
  for (const core::Instruction& instruction : energy.instructions) {
    angle.instructions.add(instruction);
    if (instruction.op != core::Op::atan2) continue;
    std::array<double, 2> shares{0, 1};
    const auto is_cut = [&](double end) {
      return std::abs(value(angle, end) - value(angle, shares[0])) > std::numbers::pi;
    };
    if (!is_cut(1)) continue;
    for (int round = 0; round < branch_cut_bisections; ++round) {
      const double middle = (shares[0] + shares[1]) / 2;
      shares.at(is_cut(middle) ? 1 : 0) = middle;
    }
    const double leap = value(energy, shares[1]) - value(energy, shares[0]);
    if (std::abs(leap) > std::abs(largest)) largest = leap;
  }
  return largest;
}

}  // namespace

using core::Purpose;

std::span<const double> Audit::port_powers_at(const core::Point& point) {
  return context_.evaluator(Purpose::port_powers)(detached(point, guesses_)).first(ledger_.stores.size());
}

void Audit::book_port_works(const Step& step) {
  if (!evidence_.storages) return;
  energy_changes_ = as_array(end_values_.energies) - evidence_.energies;
  for (const auto& [store, peak] : evidence_.hidden)
    energy_changes_[at(store)] -= evidence_.works.increments()[at(ledger_.stores[store].hidden)];
  std::size_t samples = 0;
  const auto powers_at = [&](double clock) {
    ++samples;
    return port_powers_at(step.at(clock));
  };
  evidence_.storages->advance(step, port_powers_at(context_.here()), std::cref(powers_at), energy_changes_,
                              port_scratch_);
  // Within a step, the power of a stiff storage is off by more than any error estimate shows.
  if (samples > (step.is_long ? Works::lobatto_samples : 1)) measure_port_uncertainty(step);
}

void Audit::measure_port_uncertainty(const Step& step) {
  const std::span<const double> exact = port_powers_at(context_.here());
  const std::vector<double> powers(exact.begin(), exact.end());
  const auto perturbed_powers = [&](std::size_t /*trial*/) {
    const std::vector<double> x = core::perturbed(context_.state().coordinates, step.uncertainty(), evidence_.steps);
    return port_powers_at(context_.at(context_.state().time, x));
  };
  evidence_.storages->set_uncertainty(powers, core::largest_change(powers, perturbed_powers, 1));
}

/// A method that gives its own works books a jump of an energy within a step as work at the ports.
void Audit::find_branch_cuts(const Step& step) {
  const core::Equations& equations = context_.description().equations;
  if (!angle_energies_) {
    AngleEnergies& found = angle_energies_.emplace();
    for (const core::StoreId id : ledger_.stores.ids()) {
      core::Var energy = ledger_.stores[id].energy;
      while (equations.kind(energy) == core::Kind::sum && equations.operands(energy).size() == 2 &&
             equations.operands(energy)[0] == core::Equations::one)
        energy = equations.operands(energy)[1];
      if (equations.kind(energy) != core::Kind::law || !equations.law(equations.law_id(energy)).holds(core::Op::atan2))
        continue;
      found.stores.emplace_back(id, energy);
      std::ranges::copy(equations.operands(energy), std::back_inserter(found.operands));
    }
  }
  const auto& [stores, operands] = *angle_energies_;
  if (stores.empty()) return;
  std::vector<double> from(operands.size());
  std::vector<double> to(operands.size());
  core::Evaluator& evaluator = context_.evaluator(operands);
  evaluator.run(detached(step.at(step.from), guesses_), from);
  evaluator.run(detached(context_.here(), guesses_), to);
  std::size_t first = 0;
  for (const auto& [id, energy] : stores) {
    const std::size_t count = equations.operands(energy).size();
    const double leap = leap_at_branch_cut(equations.law(equations.law_id(energy)),
                                           std::span(from).subspan(first, count), std::span(to).subspan(first, count));
    first += count;
    if (std::abs(leap) > (evidence_.leaps.contains(id) ? 2 * std::abs(evidence_.leaps.at(id).value) : 0))
      evidence_.leaps[id] = {leap, context_.state().time};
  }
}

/// No port does any work on a storage whose states stay, so its energy must stay too. A modulated one is left out: the
/// change of its law is booked as hidden.
void Audit::find_energy_leaps() {
  std::vector<core::StoreId> changed;
  for (const core::StoreId id : ledger_.stores.ids()) {
    const double change = std::abs(end_values_.energies[core::position(id)] - evidence_.energies[at(id)]);
    if (change > least_leap_share * (evidence_.highest_energies[at(id)] - evidence_.lowest_energies[at(id)]) &&
        ledger_.stores[id].hidden == core::none<core::PowerId> &&
        (!evidence_.leaps.contains(id) || change > 2 * std::abs(evidence_.leaps.at(id).value)))
      changed.push_back(id);
  }
  if (changed.empty()) return;
  const std::span<const double> states = context_.evaluate(Purpose::states);
  std::set<core::Owner> moved;
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (!(std::abs(states[i] - context_.previous()[i]) <= stayed_share * std::abs(states[i])))
      moved.insert(context_.description().states[core::id_at<core::StateId>(i)].owner);
  }
  std::erase_if(changed, [&](core::StoreId id) { return moved.contains(ledger_.stores[id].owner); });
  if (changed.empty()) return;
  const std::vector<double> errors = context_.uncertainty(Purpose::ledger, end_buffer_);
  const std::span<const double> uncertainty = split_values(ledger_, errors).energies;
  for (const core::StoreId id : changed) {
    const double change = end_values_.energies[core::position(id)] - evidence_.energies[at(id)];
    if (std::abs(change) > leap_in_uncertainties * uncertainty[core::position(id)])
      evidence_.leaps[id] = {change, context_.state().time};
  }
}

}  // namespace bondsim::solvers

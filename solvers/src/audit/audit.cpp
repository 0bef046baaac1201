#include "solvers/src/audit/audit.hpp"

namespace bondsim::solvers {
namespace {

/// A work that a method gives is negative beyond its iteration's error if it is below this share of all energy that is
/// stored or has moved. Empirical.
constexpr double discrete_work_noise = 1e-10;
/// Naming the storages at a change of the residual costs an evaluation. So it is done only for a change that is this
/// many times the largest so far, and above this share of the energy scale, below which it is rounding.
constexpr double record_change_factor = 2;
constexpr double least_record_change = 1e-12;
/// These locate the first value that is not finite to 1e-9 of a step.
constexpr int nonfinite_bisections = 30;

/// Records the stores' energies `now`. Gives the sum of their changes since the start, and the widest range of any.
/// The partial sums in `lanes` let the loop vectorise.
BONDSIM_VECTORISED std::pair<double, double> track_energies(const double* __restrict now,
                                                            const double* __restrict initial, double* __restrict last,
                                                            double* __restrict lowest, double* __restrict highest,
                                                            double* __restrict travelled, std::size_t count) {
  constexpr std::size_t lanes = 64;
  std::array<double, lanes> changes;
  std::array<double, lanes> ranges;
  for (std::size_t k = 0; k < std::min(lanes, count); ++k) changes[k] = ranges[k] = 0;
  for (std::size_t first = 0; first < count; first += lanes) {
    const std::size_t used = std::min(lanes, count - first);
    for (std::size_t k = 0; k < used; ++k) {
      const std::size_t i = first + k;
      const double low = now[i] < lowest[i] ? now[i] : lowest[i];
      const double high = now[i] > highest[i] ? now[i] : highest[i];
      travelled[i] += std::abs(now[i] - last[i]);
      last[i] = now[i];
      lowest[i] = low;
      highest[i] = high;
      changes[k] += now[i] - initial[i];
      ranges[k] = high - low > ranges[k] ? high - low : ranges[k];
    }
  }
  std::pair<double, double> all;
  for (std::size_t k = 0; k < std::min(lanes, count); ++k)
    all = {all.first + changes[k], std::max(all.second, ranges[k])};
  return all;
}

}  // namespace

using core::Purpose;
using Booking = core::PowerTerm::Booking;

Audit::Audit(core::Context& context, double rtol, double expected_span)
    : Audit(context, Evidence(context, rtol, expected_span)) {}

Audit::Audit(core::Context& context, Evidence evidence)
    : context_(context),
      ledger_(context.description().ledger),
      evidence_(std::move(evidence)),
      end_buffer_(context.evaluator(Purpose::ledger).size()),
      end_values_(split_values(ledger_, end_buffer_)) {
  core::invariant(evidence_.works.net().size() == std::ssize(ledger_.powers) &&
                      evidence_.energies.size() == std::ssize(ledger_.stores) &&
                      evidence_.spot_checks.reversals.size() == ledger_.reversals.size(),
                  "a ledger belongs to the system that is audited");

  for (const core::PowerId id : ledger_.powers.ids()) {
    const Booking booking = ledger_.powers[id].booking;
    if (power_ranges_.empty() || power_ranges_.back().booking != booking) power_ranges_.push_back({booking, at(id), 0});
    ++power_ranges_.back().count;
  }
}

void Audit::keep_history(const System& system) {
  core::invariant(evidence_.steps == 0, "a history begins with its run");
  evidence_.history.emplace(system, evidence_.start, evidence_.expected_span)
      .add_point(context_, {evidence_.energies.sum()}, 0);
}

Observer Audit::observer() {
  return {[this](const Step& step) { on_step(step); }, [this](const core::Jump& jump) { on_jump(jump); },
          [this](bool is_scheduled) { on_settled(is_scheduled); }};
}

LedgerValues Audit::evaluate(const core::Point& point, std::vector<double>& buffer) {
  core::Evaluator& evaluator = context_.evaluator(Purpose::ledger);
  buffer.resize(evaluator.size());
  evaluator.run(point, buffer);
  return split_values(ledger_, buffer);
}

LedgerValues Audit::sample(const core::Point& point, std::vector<double>& buffer) {
  const LedgerValues values = evaluate(point, buffer);
  if (!core::all_finite(buffer)) context_.require_finite(Purpose::ledger, buffer, point);
  return values;
}

/// Throws Error for the first time in the step at which a power or an energy is not finite. Error control on the states
/// need not have noticed that.
void Audit::fail_at_first_nonfinite(const Step& step) {
  std::array<double, 2> clocks{step.from, step.to};
  for (int round = 0; round < nonfinite_bisections; ++round) {
    const double middle = (clocks[0] + clocks[1]) / 2;
    clocks.at(core::all_finite(context_.evaluator(Purpose::ledger)(step.at(middle))) ? 0 : 1) = middle;
  }
  sample(step.at(clocks[1]), inner_buffer_);
  sample(context_.here(), end_buffer_);
}

bool Audit::update_balance(const Step* step) {
  Evidence& evidence = evidence_;
  const Eigen::ArrayXd& works = evidence.works.net();

  if (step == nullptr) {
    evidence.visits.on_jump(context_);
    if (evidence.storages) evidence.storages->restart(port_powers_at(context_.here()));
  }
  evidence.end = context_.state().time;
  std::ranges::copy(end_values_.reversals, evidence.spot_checks.reversals.begin());
  const auto [change, range] =
      track_energies(end_values_.energies.data(), evidence.initial_energies.data(), evidence.energies.data(),
                     evidence.lowest_energies.data(), evidence.highest_energies.data(), evidence.travelled.data(),
                     ledger_.stores.size());
  double supplied = evidence.supplied_in_jumps;
  double dissipated = evidence.dissipated_in_jumps;
  for (const auto& [booking, first, count] : power_ranges_) {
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
  const double scale = std::max({std::abs(supplied), std::abs(dissipated), range});
  evidence.residuals.add(evidence.end, residual, scale);
  if (evidence.history) {
    const Totals totals{evidence.energies.sum(), supplied, dissipated};
    if (step != nullptr) evidence.history->add_interior(context_, *step, totals);
    evidence.history->add_point(context_, totals, residual);
  }
  const double change_of_residual = std::abs(residual - std::exchange(evidence.residual, residual));
  if (!(change_of_residual >
        std::max(record_change_factor * evidence.largest_change.change, least_record_change * scale)))
    return false;
  evidence.largest_change.change = change_of_residual;
  return true;
}

/// The samples of the quadrature also serve the sign test, and show where an energy turns within the step.
void Audit::integrate_long_step(const Step& step) {
  const auto ends = as_array(end_values_.energies);
  step_lowest_ = evidence_.energies.min(ends);
  step_highest_ = evidence_.energies.max(ends);
  const auto powers_at = [&](double clock) {
    core::Point point = step.at(clock);
    LedgerValues values = sample(point, inner_buffer_);
    const bool is_rough = step.stages != nullptr && context_.state().key.is_dae;
    if (!is_rough) {
      test_signs(point, inner_buffer_, values, step);
    } else if (evidence_.signs.is_suspect(values)) {
      // A stage solves the algebraic equations only roughly. The point beside it is projected onto them.
      point = step.at(std::nextafter(clock, step.to));
      values = sample(point, inner_buffer_);
      test_signs(point, inner_buffer_, values, step);
    }
    step_lowest_ = step_lowest_.min(as_array(values.energies));
    step_highest_ = step_highest_.max(as_array(values.energies));
    return values.powers;
  };
  evidence_.works.advance(step.from, step.to, end_values_.powers, powers_at, quadrature_scratch_, true, step.stages);
  evidence_.travelled += 2 * ((step_highest_ - step_lowest_) - (ends - evidence_.energies).abs());
  evidence_.lowest_energies = evidence_.lowest_energies.min(step_lowest_);
  evidence_.highest_energies = evidence_.highest_energies.max(step_highest_);
}

void Audit::book_step(const Step& step) {
  const std::optional<std::span<const double>> given = step.works();
  if (!given) {
    const auto powers_at = [&](double clock) { return sample(step.at(clock), inner_buffer_).powers; };
    if (step.is_long) {
      integrate_long_step(step);
    } else {
      evidence_.works.advance(step.from, step.to, end_values_.powers, powers_at, quadrature_scratch_);
    }
    return book_port_works(step);
  }
  Eigen::ArrayXd works = as_array(*given);
  // For a hidden power, the method gives the work at the storage's ports. The hidden work is the rest of its change.
  for (const auto& [store, peak] : evidence_.hidden) {
    double& work = works[at(ledger_.stores[store].hidden)];
    work = end_values_.energies[core::position(store)] - evidence_.energies[at(store)] - work;
  }
  evidence_.works.book(works);
  evidence_.has_discrete_works = true;
  // Such a method moves each energy by the work at its ports, but its powers between the ends mean nothing.
  evidence_.storages.reset();
  find_branch_cuts(step);
  const double noise = discrete_work_noise * (evidence_.works.gross().sum() + evidence_.energies.abs().sum());
  evidence_.signs.test_works(*given, noise, step.end_time, step.to - step.from);
}

void Audit::on_step(const Step& step) {
  const double length = step.to - step.from;
  const core::Point end = context_.here();
  context_.evaluator(Purpose::ledger).run(end, end_buffer_);
  if (!core::all_finite(end_buffer_)) fail_at_first_nonfinite(step);
  book_step(step);
  test_signs(end, end_buffer_, end_values_, step);
  test_near_reversal(step);
  test_refuted_laws(step);
  evidence_.signs.add_released({evidence_.works.increments().data(), end_values_.powers.size()},
                               end_values_.sign_conditions, length);
  evidence_.switching.on_step(context_, step);
  if (update_balance(&step)) {
    const PortPowers powers = port_powers(context_);
    evidence_.largest_change.owners = largest_stores(ledger_, as_array(powers.net).abs() + as_array(powers.exchange));
  }
  ++evidence_.steps;
  probe_if_due(step);
}

}  // namespace bondsim::solvers

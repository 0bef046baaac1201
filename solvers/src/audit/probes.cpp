// The tests and measurements of an audit that evaluate the model at other points than the ends of steps.
#include <bit>

#include "core/src/expression/functions.hpp"
#include "core/src/support/rounding_error.hpp"
#include "core/src/system/schedule.hpp"
#include "solvers/src/audit/audit.hpp"

namespace bondsim::solvers {
namespace {

/// Tests near zero crossings cost seven evaluations each, so they are rationed: this many for each resistor, and in all
/// an initial allowance and then one for so many steps. A large model mostly holds copies of a few laws.
constexpr std::size_t crossings_per_resistor = 2;
constexpr std::size_t initial_crossings = 40;
constexpr std::size_t steps_per_crossing = 100;
/// Regula falsi locates a crossing, and signs are tested at these distances from it, as shares of the step. The width
/// of the region in which a law with an offset gives out power is unknown, so there are two on each side. Empirical.
constexpr int crossing_iterations = 3;
constexpr std::array<double, 4> crossing_offsets{-0.05, -0.001, 0.001, 0.05};

/// A probe costs about five evaluations, so it is made only once in this many steps. As it stands for the time since
/// the last, it is also made once 1 / `probes_per_span` of the run has passed.
constexpr std::size_t probe_period = 64;
constexpr double probes_per_span = 10;
/// dE/dt is a central difference over ± this share of the last step, which is short for the motion. It is skipped if
/// that is below this share of the time, whose rounding would then be over 2e-7 of it.
constexpr double difference_share_of_step = 1e-3;
constexpr double least_difference_of_time = 1e-9;
/// The difference's truncation error is of the order of the square of its share of the step, relative to the power.
constexpr double difference_accuracy = 1e-6;
/// The rounding of an energy, as a share of itself. If states are solved for together, each is also rounded on the
/// scale of them all, which a quadratic energy feels in proportion to √(own energy · total). Both values are empirical.
constexpr double own_energy_rounding = 1e-12;
constexpr double shared_energy_rounding = 1e-14;
/// A rate and a power that come from two solutions of a loop may differ by this many times what the rounding of the
/// coordinates does to the power. That matters where a law has an infinite slope, as a pipe has at rest. Empirical.
constexpr double port_rounding_margin = 20;

/// The unresolved energy costs two evaluations, and is measured at this many jumps only.
constexpr std::size_t measured_jumps = 100;

bool holds_quadrature(const core::Equations& equations) {
  return std::any_of(equations.laws().begin(), equations.laws().end(), [](const auto& law) {
    return std::any_of(law->calls.begin(), law->calls.end(),
                       [](const core::Call& call) { return core::integrand_of(*call.function).has_value(); });
  });
}

}  // namespace

using core::none;
using core::Purpose;
using Booking = core::PowerTerm::Booking;

void Audit::test_signs(const core::Point& point, const std::vector<double>& buffer, const LedgerValues& values,
                       const Step& step) {
  std::vector<double> changes;
  const auto uncertainty = [&] {
    const std::vector<double> errors = step.uncertainty();
    // Time is uncertain too: the trials are made an instant early, on time, and an instant late.
    static_assert(core::rounding_trials == 3);
    double instants = -1;
    changes = core::propagated_error(buffer, point.coordinates, errors, [&](std::span<const double> x) {
      core::Point moved = point;
      moved.coordinates = x;
      moved.time += core::instant_width(point.time) * instants++;
      return context_.evaluator(Purpose::ledger)(moved);
    });
    return split_values(ledger_, changes);
  };
  // By reference, so that no step allocates.
  evidence_.signs.test(point.time, values, std::cref(uncertainty));
}

/// A resistor whose law has an offset gives out power only where its argument is near 0, which the ends of steps can
/// miss. So this tests both sides of a zero crossing in the step, for one resistor at most.
void Audit::test_near_reversal(const Step& step) {
  Evidence::SpotChecks& checks = evidence_.spot_checks;
  if (checks.all_crossings > initial_crossings + evidence_.steps / steps_per_crossing) return;
  const std::span<const double> ends = end_values_.reversals;
  // The search starts anywhere, so that each resistor of a large model has the same chance.
  const std::size_t count = checks.unproved.size();
  const auto first = static_cast<std::size_t>(std::abs(core::scatter(evidence_.steps)) * 0x1p31);
  std::size_t i = 0;
  bool has_crossed = false;
  for (std::size_t k = 0; k < count && !has_crossed; ++k) {
    i = checks.unproved[(first + k) % count];
    has_crossed = checks.crossings[i] < crossings_per_resistor && checks.reversals[i] * ends[i] < 0;
  }
  if (!has_crossed) return;
  ++checks.crossings[i];
  ++checks.all_crossings;
  std::array<double, 2> clocks{step.from, step.to};
  std::array<double, 2> arguments{checks.reversals[i], ends[i]};
  double crossing = 0;
  for (int round = 0; round < crossing_iterations; ++round) {
    crossing = clocks[0] + (clocks[1] - clocks[0]) * arguments[0] / (arguments[0] - arguments[1]);
    const double argument = sample(step.at(crossing), inner_buffer_).reversals[i];
    const std::size_t side = argument * arguments[0] > 0 ? 0 : 1;
    clocks.at(side) = crossing;
    arguments.at(side) = argument;
  }
  for (const double offset : crossing_offsets) {
    const core::Point point = step.at(std::clamp(crossing + offset * (step.to - step.from), step.from, step.to));
    const LedgerValues values = sample(point, inner_buffer_);
    test_signs(point, inner_buffer_, values, step);
  }
}

void Audit::test_refuted_laws(const Step& step) {
  for (const double clock : evidence_.visits.on_step(context_, step)) {
    const core::Point point = detached(step.at(clock), guesses_);
    const LedgerValues values = sample(point, inner_buffer_);
    test_signs(point, inner_buffer_, values, step);
  }
}

void Audit::probe_if_due(const Step& step) {
  const double step_length = step.to - step.from;
  double& unprobed_time = evidence_.spot_checks.unprobed_time;
  unprobed_time += step_length;
  // Also after 1, 2, 4, … steps, while the steps are still growing, and at the end.
  const double elapsed = evidence_.end - evidence_.start;
  const double span = evidence_.expected_span;
  const bool is_due = evidence_.steps % probe_period == 0 || std::has_single_bit(evidence_.steps) || span == 0 ||
                      unprobed_time > std::max(span, elapsed) / probes_per_span ||
                      (elapsed >= span && elapsed - step_length <= span);
  if (!is_due) return;
  const double duration = std::exchange(unprobed_time, 0);
  measure_power_rounding(duration);
  measure_energy_rounding();
  if (evidence_.storages) measure_port_uncertainty(step);
  const PortPowers powers = port_powers(context_);
  evidence_.internal_exchange += duration * as_array(powers.exchange);
  compare_energy_rates(powers.net, step_length, duration);
}

/// Adds what the rounding of the coordinates does to the works of the balance in this time, and to the energies. One
/// trial is enough, as the result is a sum over many probes, each with other perturbations.
void Audit::measure_power_rounding(double duration) {
  // On a sliding surface, the rates of the two sides cancel. Their rounding moves even a state that is held at 0.
  std::vector<double> drift;
  if (context_.mode().mode().sliding) {
    drift = context_.evaluator(Purpose::rates).rounding(context_.here());
    drift.resize(context_.mode().mode().coordinates.size());
    for (double& each : drift) each *= evidence_.end - evidence_.start;
  }
  const auto perturbed_values = [&](std::size_t /*trial*/) {
    const std::vector<double> x = core::perturbed(context_.state().coordinates, drift, evidence_.steps);
    evaluate(context_.at(context_.state().time, x), inner_buffer_);
    return std::span<const double>(inner_buffer_);
  };
  const std::vector<double> changes = core::largest_change(end_buffer_, perturbed_values, 1);
  evidence_.state_rounding = evidence_.state_rounding.max(as_array(split_values(ledger_, changes).energies));
  double noise = 0;
  for (const core::PowerId id : ledger_.powers.ids()) {
    const Booking booking = ledger_.powers[id].booking;
    if (booking == Booking::supplied || booking == Booking::dissipated) noise += changes[core::position(id)];
  }
  if (std::isfinite(noise)) evidence_.rounding += duration * noise;
}

/// Cancellation in a formula leaves the same rounding at every state, so it is measured once. In an energy that is
/// found by quadrature, it grows with the range of the integral, and is measured at every probe.
void Audit::measure_energy_rounding() {
  Evidence::SpotChecks& checks = evidence_.spot_checks;
  const bool varies = holds_quadrature(context_.mode().equations());
  if (checks.energy_rounding && !varies) return;
  core::Evaluator& evaluator = context_.evaluator(Purpose::ledger);
  const std::vector<double> errors =
      varies ? evaluator.rounding(context_.here()) : evaluator.hidden_rounding(context_.here());
  checks.energy_rounding = as_array(split_values(ledger_, errors).energies);
  const double growth = std::max(checks.energy_rounding->sum() - checks.booked_energy_rounding, 0.0);
  checks.booked_energy_rounding += growth;
  evidence_.rounding += growth;
}

/// The storage probe: compares each storage's dE/dt along the motion with the power at its ports.
void Audit::compare_energy_rates(std::span<const double> port_powers, double step_length, double duration) {
  const double time = context_.state().time;
  // Rounded so that time + delta is exact.
  const double delta = (time + difference_share_of_step * step_length) - time;
  // In DAE form, the algebraic coordinates have no rates to move along.
  if (ledger_.stores.empty() || !(delta > least_difference_of_time * std::abs(time)) || context_.state().key.is_dae)
    return;
  core::invariant(evidence_.spot_checks.energy_rounding.has_value(),
                  "rounding is measured before energies are compared");
  const Eigen::ArrayXd& law_rounding = *evidence_.spot_checks.energy_rounding;
  ++evidence_.probes;
  const std::vector<double>& x = context_.state().coordinates;
  const std::span<const double> rates = context_.evaluate(Purpose::rates);
  std::vector<double> moved(x.size());
  const auto energies_after = [&](double shift) {
    for (std::size_t i = 0; i < x.size(); ++i) moved[i] = x[i] + shift * rates[i];
    return as_array(evaluate(context_.at(time + shift, moved), inner_buffer_).energies);
  };
  const Eigen::ArrayXd earlier = energies_after(-delta);
  const Eigen::Map<const Eigen::ArrayXd> later = energies_after(delta);

  const std::span<const double> powers = end_values_.powers;
  const double shared = context_.mode().mode().dependents.empty() ? 0 : evidence_.energies.abs().sum();
  // Measuring the rounding of the powers overwrites them.
  const std::vector<double> at_ports(port_powers.begin(), port_powers.end());
  std::vector<double> port_rounding;
  for (const core::StoreId id : ledger_.stores.ids()) {
    const core::PowerId hidden = ledger_.stores[id].hidden;
    const double power =
        at_ports[core::position(id)] + (hidden == none<core::PowerId> ? 0 : powers[core::position(hidden)]);
    const double before = earlier[at(id)];
    const double now = evidence_.energies[at(id)];
    const double after = later[at(id)];
    const double mismatch = (after - before) / (2 * delta) - power;
    const double rounding = own_energy_rounding * std::abs(now) +
                            shared_energy_rounding * std::sqrt(std::abs(now) * shared) + law_rounding[at(id)];
    // The second difference covers a kink between the points.
    const double uncertainty =
        difference_accuracy * std::abs(power) + (rounding + std::abs(after - 2 * now + before)) / delta;
    if (!(std::abs(mismatch) > uncertainty)) continue;
    if (port_rounding.empty()) {
      port_rounding = core::propagated_error(
          at_ports, x, {}, [&](std::span<const double> rounded) { return port_powers_at(context_.at(time, rounded)); });
    }
    if (!(std::abs(mismatch) > uncertainty + port_rounding_margin * port_rounding[core::position(id)])) continue;
    Evidence::PowerMismatch& record =
        evidence_.mismatches.try_emplace(id, Evidence::PowerMismatch{.first_time = time}).first->second;
    record.energy += std::abs(mismatch) * duration;
    ++record.samples;
  }
}

/// The energy of states as large as the solver's error, which is all there is while switches let nothing through. It is
/// the second difference of the total energy. A propagated error would be of first order, and so would excuse the very
/// error of the solver that the balance is there to show.
void Audit::measure_unresolved_energy() {
  if (evidence_.switches.empty() || ++evidence_.spot_checks.jumps > measured_jumps) return;
  const std::vector<double>& x = context_.state().coordinates;
  const auto energy_at = [&](std::span<const double> coordinates) {
    return as_array(evaluate(context_.at(context_.state().time, coordinates), inner_buffer_).energies).sum();
  };
  std::vector<double> moved = core::perturbed(x, context_.coordinate_errors(), 0);
  double difference = energy_at(moved) - 2 * as_array(end_values_.energies).sum();
  for (std::size_t i = 0; i < x.size(); ++i) moved[i] = 2 * x[i] - moved[i];
  difference += energy_at(moved);
  if (std::isfinite(difference)) evidence_.rounding = std::max(evidence_.rounding, std::abs(difference));
}

}  // namespace bondsim::solvers

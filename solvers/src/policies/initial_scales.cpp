#include "solvers/src/policies/initial_scales.hpp"

#include "solvers/src/policies/time_scales.hpp"

namespace bondsim::solvers {
namespace {

/// The rates are sampled at these shares of the duration, three decades apart, since a source may rise on any scale.
constexpr std::array sampled_shares{1e-12, 1e-9, 1e-6, 1e-3, 1.0};
/// From one sample to the next, a source that rises as t² grows by 1e6. Rates that grow by more are those of a diode
/// whose states are being held, and say nothing about the motion.
constexpr double most_rate_growth = 2e6;
/// A state at rest is probed for its time constant by this share of how far the drive would move it.
constexpr double probe_share = 1e-12;
/// A time constant counts as no less than this share of the look; shorter ones are left to time_to_fade().
constexpr double least_time_share = 1e-18;
/// time_to_fade() shortens its guess by this factor at a time.
constexpr double fade_cut = 1e-3;

/// The rates that the sources are about to cause, with the states held.
struct Drive {
  std::vector<double> rates;  ///< The largest size of each.
  double norm = 0;
  double strongest_at = 0;
  double duration = 0;  ///< Of the look.
};

Drive drive_ahead(core::Context& context, double duration) {
  Drive drive{.rates = std::vector<double>(context.mode().size())};
  for (const double share : sampled_shares) {
    const auto point = context.at(context.state().time + share * duration, context.state().coordinates);
    const std::span<const double> rates = context.evaluator(core::Purpose::rates)(point);
    const double norm = context.energy_norm(rates);
    if (!core::all_finite(rates) || (drive.norm > 0 && norm > most_rate_growth * drive.norm)) break;
    for (std::size_t i = 0; i < rates.size(); ++i) drive.rates[i] = std::max(drive.rates[i], std::abs(rates[i]));
    if (norm > drive.norm) drive.strongest_at = point.time;
    drive.norm = std::max(drive.norm, norm);
    drive.duration = share * duration;
  }
  return drive;
}

/// How long the drive keeps half of its strength as the states follow it; `longest` at most. A capacitor that a diode
/// joins to a few volts starts with 1e36 A, which last for 1e-44 s. No derivative on a plausible scale shows that.
double time_to_fade(core::Context& context, const Drive& drive, double longest) {
  const std::vector<double>& x = context.state().coordinates;
  std::vector<double> rates(x.size());
  std::vector<double> moved(x.size());
  core::Evaluator& evaluator = context.evaluator(core::Purpose::rates);
  evaluator.run(context.at(drive.strongest_at, x), rates);
  double time = longest;
  while (time > 0) {
    for (std::size_t i = 0; i < x.size(); ++i) moved[i] = x[i] + fade_cut * time * rates[i];
    const std::span<const double> later = evaluator(context.at(drive.strongest_at, moved));
    if (!core::all_finite(later) || context.energy_norm(later) > drive.norm / 2) break;
    time *= fade_cut;
  }
  return time;
}

}  // namespace

bool is_at_edge_of_domain(core::Context& context, std::span<const double> probes) {
  return std::ranges::any_of(std::array{-1.0, 1.0}, [&](double sign) {
    std::vector<double> x = context.state().coordinates;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += sign * probes[i] * core::scatter(i);
    return !core::all_finite(context.evaluator(core::Purpose::rates)(context.at(context.state().time, x)));
  });
}

double predict_scales(core::Context& context, ErrorScales& scales, double duration) {
  // With its unknowns held as coordinates, a mode's rates would not follow the sources.
  std::optional<core::Context> ode_form;
  core::Context& ode =
      context.state().key.is_dae ? ode_form.emplace(context.system(), core::in_form(context.state(), false)) : context;
  Drive drive = drive_ahead(ode, duration);
  if (drive.norm == 0) return duration;
  // Too small a scale costs a few steps, and too large a one costs accuracy. So each rate acts only for the shortest
  // time constant.
  double time = std::min(drive.duration, 1 / fastest_wave(context, context.state().time));
  std::vector<double> probes = scales.allowed(context.state().coordinates);
  for (std::size_t i = 0; i < probes.size(); ++i)
    probes[i] = std::max(probes[i], probe_share * time * drive.norm * context.root_capacity(i));
  if (ode.mode().needs_dae_form() && is_at_edge_of_domain(ode, probes)) return 0;
  time = time_to_fade(ode, drive, std::clamp(1 / spectral_radius(ode, probes), least_time_share * time, time));
  for (double& size : drive.rates) size *= time;
  scales.expect(drive.rates, context.state().time);
  return time;
}

}  // namespace bondsim::solvers

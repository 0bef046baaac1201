#include "solvers/src/samples/trajectory.hpp"

#include <algorithm>

#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/samples/samples.hpp"

namespace bondsim::solvers {
namespace {

/// The replay's error has to be far below that of the rows. So its rtol is this share of the tolerance, no looser than
/// the default of a run, and a decade short of `tightest_rtol` at least.
constexpr double replay_rtol_share = 1e-4;
constexpr double loosest_replay_rtol = 1e-8;
constexpr double tightest_replay_rtol = 1e-12;

}  // namespace

Trajectory::Trajectory(System model, const Data& data, Options options)
    : system(std::move(model)),
      columns(data),
      times(sample_times(columns)),
      matched(match_columns(*system.data(), columns)) {
  const auto end = options.stop ? std::ranges::upper_bound(times, *options.stop) : times.end();
  if (end == times.begin() || end[-1] == times[0])
    throw columns.error_at(0, "'stop' leaves fewer than two rows to audit");
  const double start = system.data()->start().time;
  if (times[0] < start) {
    throw columns.error_at(0, "the rows begin at " + time_text(times[0]) + ", before the model's start at " +
                                  time_text(start) + "; set 'start' under 'simulation'");
  }
  if (times[0] > start && !description().samplers.empty()) {
    throw columns.error_at(0,
                           "the sampled signal " + core::in_quotes(structure().name(description().samplers[0].owner)) +
                               " remembers the past, so the rows must begin at the model's start, " + time_text(start));
  }
  // The model's own settings are for its own runs, and are overridden here.
  options.stop = end[-1];
  options.tolerance = tolerance_for_samples(options.tolerance);
  options.rtol = options.rtol.value_or(
      std::clamp(replay_rtol_share * *options.tolerance, tightest_replay_rtol, loosest_replay_rtol));
  if (options.method.value_or(description().settings.method) == Method::discrete_gradient) {
    options.method = Method::automatic;
    options.step.reset();
  }
  settings = settings_for(*system.data(), options);
  settings.start = times[0];
  settings.follows_rows = true;
  settings.needs_short_steps = true;
  alignment = align_samples(*this, static_cast<std::size_t>(end - times.begin()));
}

Finding Trajectory::finding(Severity severity, Code code, std::size_t row, std::string message,
                            std::vector<std::string> elements) const {
  return {severity, code, std::move(message), std::move(elements), columns.locate(row), {}, times[row]};
}

}  // namespace bondsim::solvers

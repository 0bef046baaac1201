#include "solvers/src/samples/trajectory.hpp"

#include <algorithm>

#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/samples/samples.hpp"

namespace bondsim::solvers {
namespace {

/// Rows that share a time stand on both sides of a jump, which the model makes a moment earlier or later. They are
/// left out, but for the inner one at either end of the run.
std::vector<std::size_t> audited_rows(const core::ColumnFinder& columns, std::span<const double> times) {
  std::vector<std::size_t> rows;
  std::size_t instants = 0;
  for (std::size_t first = 0, last = 0; first < times.size(); first = ++last, ++instants) {
    while (last + 1 < times.size() && times[last + 1] == times[first]) ++last;
    if (first == 0 || first == last || last + 1 == times.size()) rows.push_back(first == 0 ? last : first);
  }
  if (2 * rows.size() >= instants && rows.size() >= 2) return rows;
  const auto repeated = static_cast<std::size_t>(std::ranges::adjacent_find(times) - times.begin());
  throw repeated < times.size()
      ? columns.error_at(repeated + 1, "most rows share their time with another; write the time with more digits")
      : columns.error_at(0, "'stop' leaves fewer than two rows to audit");
}

}  // namespace

Trajectory::Trajectory(System model, const Data& data, Options options)
    : system(std::move(model)),
      columns(data),
      times(sample_times(columns)),
      readings(find_readings(*system.data(), columns)) {
  const auto end = options.stop ? std::ranges::upper_bound(times, *options.stop) : times.end();
  rows = audited_rows(columns, {times.begin(), end});
  const double start = system.data()->start().time;
  if (times[0] < start) {
    throw columns.error_at(0, "the rows begin at " + time_text(times[0]) + ", before the model's start at " +
                                  time_text(start) + "; set 'start' under 'simulation'");
  }
  if (times[0] > start && !outline().samplers.empty()) {
    throw columns.error_at(0, "the sampled signal " + core::in_quotes(structure().name(outline().samplers[0].owner)) +
                                  " remembers the past, so the rows must begin at the model's start, " +
                                  time_text(start));
  }
  // The model's own settings are for its own runs. Here the solver's error has to be far below that of the rows.
  options.stop = times[rows.back()];
  options.tolerance = tolerance_for_samples(options.tolerance);
  options.rtol = options.rtol.value_or(std::clamp(1e-4 * *options.tolerance, 1e-12, 1e-8));
  if (options.method.value_or(outline().settings.method) == Method::discrete_gradient) {
    options.method = Method::automatic;
    options.step.reset();
  }
  settings = settings_for(*system.data(), options);
  settings.start = times[0];
}

Finding Trajectory::finding(Severity severity, Code code, std::size_t row, std::string message,
                            std::vector<std::string> elements) const {
  return {severity, code, std::move(message), std::move(elements), columns.locate(row), {}, times[row]};
}

}  // namespace bondsim::solvers

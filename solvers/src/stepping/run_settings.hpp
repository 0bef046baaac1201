#pragma once

#include "bondsim/simulation.hpp"
#include "core/src/system/system_data.hpp"

namespace bondsim::solvers {

class SensitivitySystem;
struct Observer;

/// The options of one run, with the model's settings and the defaults filled in.
struct RunSettings {
  double start = 0;
  double stop = 0;
  bool is_stop_estimated = false;
  std::size_t points = 1001;
  double rtol = 1e-8;
  bool is_rtol_fixed = false;
  std::optional<double> atol;
  double tolerance = 1e-5;
  Method method = Method::automatic;
  double step = 0;  ///< Of the method discrete_gradient.
  bool keeps_history = false;
  SensitivitySystem* sensitivities = nullptr;  ///< Integrated beside the coordinates, if there is one.
  bool watches_ranges = false;                 ///< Those of the elements, which an audit tests by itself.
  bool follows_rows = false;       ///< The states come from a file, so that an invalid one is only a warning.
  bool may_slide = true;           ///< Otherwise a sliding motion ends the run, as jumps that pile up.
  bool needs_short_steps = false;  ///< The caller sees only their ends, so `auto` takes no one-step method.
  /// Gives an observer to follow the run beside the caller's.
  std::function<Observer(core::Context&)> companion;
  std::function<bool(const Progress&)> progress;
  std::function<void(std::string_view)> log;

  [[nodiscard]] double span() const { return stop - start; }
  /// The span, or more where a caller has stepped the run past its stop.
  [[nodiscard]] double horizon(double time) const { return std::max(stop, time) - start; }
};

/// check() tightens rtol no further: some hundreds of roundings.
constexpr double tightest_rtol = 1e-13;

/// Throws Error for a value that makes no sense.
RunSettings settings_for(const core::SystemData& system, const Options& options);

/// A span that shows the model's slowest motion, and what its sources do.
double estimate_span(const core::SystemData& system);

}  // namespace bondsim::solvers

#include "solvers/src/stepping/run_settings.hpp"

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::solvers {

RunSettings settings_for(const core::SystemData& system, const Options& options) {
  const core::Settings& model = system.outline().settings;
  // The option, or else the model's value, which must pass the test.
  const auto pick = [&](std::string_view key, std::optional<double> option, core::Var setting, const std::string& rule,
                        const auto& is_sound) {
    const std::optional<double> value = option ? option : system.setting(setting);
    if (!value || (std::isfinite(*value) && is_sound(*value))) return value;
    throw Error(Finding{.message = core::in_quotes(key) + " must be " + rule + ", not " + core::number_text(*value),
                        .location = option ? Location{} : model.places.find(key)->second});
  };
  RunSettings run;
  run.start = system.start().time;
  const auto stop = pick("stop", options.stop, model.stop, "after the start, " + core::number_text(run.start),
                         [&](double value) { return value > run.start && std::isfinite(value - run.start); });
  const auto points = pick("points", options.points, model.points, "a whole number from 2 to 1e12",
                           [](double value) { return value >= 2 && value <= 1e12 && value == std::floor(value); });
  const auto rtol = pick("rtol", options.rtol, model.rtol, "from 1e-14 to 0.1",
                         [](double value) { return value >= 1e-14 && value <= 0.1; });
  const auto tolerance = pick("tolerance", options.tolerance, model.tolerance, "above 0 and below 1",
                              [](double value) { return value > 0 && value < 1; });
  run.atol = pick("atol", options.atol, model.atol, "above 0", [](double value) { return value > 0; });
  run.is_stop_estimated = !stop;
  run.stop = stop ? *stop : run.start + estimate_span(system);
  run.points = points ? static_cast<std::size_t>(*points) : run.points;
  run.is_rtol_fixed = rtol.has_value();
  run.rtol = rtol.value_or(run.rtol);
  run.tolerance = tolerance.value_or(run.tolerance);
  run.method = options.method.value_or(model.method);
  run.keeps_history = options.history;
  run.progress = options.progress;
  run.log = options.log;
  return run;
}

}  // namespace bondsim::solvers

#include "solvers/src/sensitivity/run.hpp"

#include "bondsim/sensitivity.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/equations/tangent.hpp"
#include "core/src/system/ode_context.hpp"
#include "solvers/src/audit/jump_warnings.hpp"
#include "solvers/src/sensitivity/accuracy.hpp"
#include "solvers/src/sensitivity/tangents.hpp"
#include "solvers/src/stepping/simulator.hpp"

namespace bondsim {
namespace solvers {
namespace {

bool is_bounded(double change) { return std::abs(change) < 1e-50 * core::steepest_slope; }

/// Keeps Tangents beside a run: the integrator moves them over the steps, and they cross the jumps themselves.
class Sensitivities final : public SensitivitySystem {
 public:
  Sensitivities(const System& system, const std::vector<Output>& columns, const std::vector<std::string>& parameters,
                const RunSettings& settings)
      : columns_(columns),
        rtol_(settings.rtol),
        span_(settings.span()),
        tangents_(*system.data(), smooth_parameters(system, parameters), columns),
        slopes_(parameters.size()) {
    for (const Parameter& each : tangents_.parameters()) accuracies_.emplace_back(*system.data(), each.size, rtol_);
  }

  [[nodiscard]] std::size_t count() const override { return slopes_.size(); }
  [[nodiscard]] double rtol() const override { return rtol_; }

  void restart(core::Context& context, DenseOutput& method) override {
    correct_frame();
    tangents_.follow(context);
    method_ = &method;
    trials_ = tangents_.directions();
    for (std::size_t k = 0; k < count(); ++k) require_finite_rates(k);
  }

  std::span<const double> values(std::size_t which) override { return tangents_.directions()[which].coordinates; }

  bool rates(std::size_t which, const core::Point& point, std::span<const double> s, std::span<double> out) override {
    trials_[which].coordinates.assign(s.begin(), s.end());
    const std::span<const double> changes = tangents_.differential().change(Subject::rates, point, trials_[which]);
    std::copy(changes.begin(), changes.end(), out.begin());
    return core::all_finite(out);
  }

  void errors(std::size_t which, std::span<const double> allowed, std::span<double> out) override {
    const Frame& frame = tangents_.frame();
    accuracies_[which].errors(frame.mode->mode(), frame.state.coordinates, allowed, values(which), out);
  }

  void end_step(core::Context& context, double clock) {
    tangents_.frame().take(context);
    require_regular_laws(tangents_.frame().point());
    gamma_ = interpolate(clock, tangents_.directions());
  }

  void cross(std::vector<Frame> jumps) {
    correct_frame();
    tangents_.cross(std::move(jumps), span_);
  }

  /// The row's values, then their derivatives.
  std::span<const double> extend(const Sampling::Row& row) {
    if (row.clock) {
      correct(row.point, trials_, interpolate(*row.clock, trials_));
    } else {
      correct_frame();
    }
    const core::Point point = row.clock ? row.point : tangents_.frame().point();
    require_regular_laws(point);
    row_.assign(row.values.begin(), row.values.end());
    row_.resize(columns_.size() * (1 + count()));
    for (std::size_t k = 0; k < count(); ++k) {
      const Direction& direction = (row.clock ? trials_ : tangents_.directions())[k];
      const std::span<const double> changes = tangents_.differential().change(Subject::columns, point, direction);
      for (std::size_t i = 0; i < changes.size(); ++i) {
        if (!is_bounded(changes[i]))
          throw tangents_.refusal(
              k, {}, "the column " + core::in_quotes(columns_[i].name) + " changes infinitely fast with it");
        row_[columns_.size() + i * count() + k] = changes[i] + 0.0;
      }
    }
    return row_;
  }

 private:
  /// Gives the length of the implicit step that corrects them, or 0 for an explicit method.
  double interpolate(double clock, std::vector<Direction>& directions) {
    const double gamma = method_->gamma();
    for (std::size_t k = 0; k < count(); ++k) {
      method_->interpolate_sensitivity(k, clock, false, directions[k].coordinates);
      if (gamma != 0) method_->interpolate_sensitivity(k, clock, true, slopes_[k]);
    }
    return gamma;
  }

  /// Does for the derivatives what the DenseOutputProjection does for the coordinates.
  void correct(const core::Point& point, std::vector<Direction>& directions, double gamma) {
    if (gamma == 0 || !tangents_.differential().prepare(point, gamma)) return;
    for (std::size_t k = 0; k < count(); ++k) tangents_.differential().correct(point, directions[k], slopes_[k]);
  }

  /// Put off until the frame is read, which most are not.
  void correct_frame() { correct(tangents_.frame().point(), tangents_.directions(), std::exchange(gamma_, 0)); }

  void require_regular_laws(const core::Point& point) {
    const core::Owner owner = tangents_.differential().caught_in_jump(point);
    if (owner == core::none<core::Owner>) return;
    throw tangents_.refusal(0, {owner},
                            "a law that is solved backwards rests on its own jump. Write it the other way round, or "
                            "use a 'friction' or 'diode' element");
  }

  void require_finite_rates(std::size_t which) {
    Differential& differential = tangents_.differential();
    const std::span<const double> changes =
        differential.change(Subject::rates, tangents_.frame().point(), trials_[which]);
    const auto fault = std::find_if_not(changes.begin(), changes.end(), is_bounded);
    if (fault == changes.end()) return;
    const core::Var coordinate = differential.mode().coordinate(static_cast<std::size_t>(fault - changes.begin()));
    throw tangents_.refusal(which, {differential.mode().equations().owner(coordinate)},
                            "a rate changes infinitely fast with it. Look for a root of 0, such as an orifice with no "
                            "flow, or for a comparison that only just touches its threshold");
  }

  const std::vector<Output>& columns_;
  double rtol_;
  double span_;
  Tangents tangents_;
  std::vector<Accuracy> accuracies_;
  DenseOutput* method_ = nullptr;
  std::vector<Direction> trials_;  ///< The directions at points other than the frame.
  std::vector<std::vector<double>> slopes_;
  double gamma_ = 0;  ///< Of the correction that the frame still waits for.
  std::vector<double> row_;
};

}  // namespace

SolverSummary run_sensitivities(const System& system, const std::vector<Output>& columns,
                                const std::vector<std::string>& parameters, RunSettings settings, const RowTimes& times,
                                const RowSink& sink) {
  if (parameters.empty()) return run_sampled(system, columns, settings, times, sink);
  if (settings.method == Method::discrete_gradient || settings.method == Method::dop853 ||
      settings.method == Method::radau) {
    throw Error(Finding{.message = "the method " + std::string(to_string(settings.method)) +
                                   " gives no sensitivities; choose auto, bdf, adams or ida"});
  }
  for (const Output& column : columns) core::checked_variable(system.data()->description(), column.variable);
  Sensitivities sensitivities(system, columns, parameters, settings);
  settings.sensitivities = &sensitivities;
  Simulator simulator(system, settings);
  core::Context& context = simulator.context();
  Sampling sampling(context, columns, times,
                    [&](const Sampling::Row& row) { sink(row.time, sensitivities.extend(row)); });
  std::vector<Frame> jumps;
  simulator.open({.on_step =
                      [&](const Step& step) {
                        sampling.within(step);
                        sensitivities.end_step(context, step.to);
                      },
                  .on_jump =
                      [&](const core::Jump& jump) {
                        jumps.emplace_back().take(context);
                        jumps.back().events = jump.events;
                      },
                  .on_settled = [&](bool /*is_scheduled*/) { sensitivities.cross(std::exchange(jumps, {})); }});
  // The tangents have made the jumps of the start already.
  jumps.clear();
  for (sampling.now(); simulator.time() < settings.stop; sampling.now()) simulator.step(settings.stop);
  SolverSummary summary = simulator.summary();
  summary.warnings = simulator.warnings();
  return summary;
}

}  // namespace solvers

std::vector<Output> sensitivity_columns(const std::vector<Output>& columns,
                                        const std::vector<std::string>& parameters) {
  std::vector<Output> all = columns;
  for (const Output& column : columns) {
    for (const std::string& parameter : parameters)
      all.push_back({"d(" + column.name + ")/d(" + parameter + ")", column.variable});
  }
  return all;
}

SolverSummary simulate_sensitivities(const System& system, const std::vector<Output>& columns,
                                     const std::vector<std::string>& parameters, const RowSink& sink,
                                     const Options& options) {
  return solvers::run_with_warnings(
      system, solvers::settings_for(*system.data(), options), [&](const solvers::RunSettings& settings) {
        return solvers::run_sensitivities(system, columns, parameters, settings, solvers::even_times(settings), sink);
      });
}

}  // namespace bondsim

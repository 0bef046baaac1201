#include "bondsim/simulation.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/blame.hpp"
#include "core/src/system/free_machine.hpp"
#include "solvers/src/stepping/stepper.hpp"

namespace bondsim {
namespace {

/// Gives out the rows of a run as it passes their times.
class Sampling {
 public:
  Sampling(solvers::Stepper& stepper, const std::vector<Output>& columns, const RowSink& sink)
      : machine_(stepper.machine()), settings_(stepper.settings()), columns_(columns), sink_(sink) {
    for (const Output& column : columns)
      variables_.push_back(core::checked_variable(machine_.outline(), column.variable));
  }

  /// The rows before the step's end, where something may still jump.
  void within(const solvers::Step& step) {
    while (next_time() < step.end_time) {
      core::Point point = step.at(std::clamp(next_time() - step.origin, step.from, step.to));
      point.time = next_time();
      emit(point);
    }
  }

  void now() {
    while (next_time() <= machine_.now().time) emit(machine_.here());
  }

 private:
  [[nodiscard]] double next_time() const {
    if (row_ + 1 >= settings_.points) return row_ < settings_.points ? settings_.stop : core::infinity;
    // With more digits, 0.3 comes out as the number that is written so.
    const long double span = static_cast<long double>(settings_.stop) - settings_.start;
    return static_cast<double>(settings_.start +
                               span * static_cast<long double>(row_) / static_cast<long double>(settings_.points - 1));
  }

  [[noreturn]] void refuse(std::size_t column, const core::Point& point) const {
    Finding finding = core::blame(machine_.system().structure(), machine_.mode(), variables_[column], point);
    finding.message = "in the column " + core::in_quotes(columns_[column].name) + ", " + finding.message;
    throw Error(std::move(finding));
  }

  void emit(const core::Point& point) {
    const std::span<const double> values = machine_.evaluator(variables_)(point);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i])) refuse(i, point);
    }
    sink_(next_time(), values);
    ++row_;
  }

  core::Machine& machine_;
  const solvers::RunSettings& settings_;
  const std::vector<Output>& columns_;
  const RowSink& sink_;
  std::vector<core::Var> variables_;
  std::size_t row_ = 0;
};

}  // namespace

SolverSummary simulate(const System& system, const std::vector<Output>& columns, const RowSink& sink,
                       const Options& options) {
  solvers::Stepper stepper(system, solvers::settings_for(*system.data(), options));
  Sampling sampling(stepper, columns, sink);
  stepper.open({.on_step = [&](const solvers::Step& step) { sampling.within(step); }});
  for (sampling.now(); stepper.time() < stepper.settings().stop; sampling.now()) stepper.step(stepper.settings().stop);
  return stepper.summary();
}

}  // namespace bondsim

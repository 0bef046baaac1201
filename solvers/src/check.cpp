#include "solvers/src/check.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/audited_run.hpp"

namespace bondsim {
namespace {

struct Attempt : solvers::Judgement {
  std::vector<double> final_values;
};

Attempt run_once(const System& system, const std::vector<Output>& columns, const solvers::RunSettings& settings) {
  solvers::AuditedRun run(system, settings);
  run.move([&] { run.stepper().advance_to(settings.stop); });
  Attempt attempt{run.judge(), {}};
  for (const Output& column : columns) attempt.final_values.push_back(run.value_of(column.variable));
  return attempt;
}

}  // namespace

solvers::Checked solvers::check_with_final_values(const System& system, const std::vector<Output>& columns,
                                                  const Options& options) {
  solvers::RunSettings settings = solvers::settings_for(*system.data(), options);
  Attempt best = run_once(system, columns, settings);
  std::size_t attempts = 1;
  while (!settings.is_rtol_fixed && settings.rtol > solvers::tightest_rtol &&
         best.solver_residual > settings.tolerance / 10) {
    const double factor = std::clamp(0.02 * settings.tolerance / best.solver_residual, 1e-3, 0.1);
    settings.rtol = std::max(solvers::tightest_rtol, std::pow(10.0, std::round(std::log10(settings.rtol * factor))));
    if (settings.log) {
      settings.log("the solver's error leaves a relative residual of " + core::number_text(best.solver_residual) +
                   ": running again with rtol = " + core::number_text(settings.rtol));
    }
    ++attempts;
    try {
      Attempt next = run_once(system, columns, settings);
      if (next.solver_residual < best.solver_residual) best = std::move(next);
    } catch (const Error& error) {
      if (error.findings()[0].code != Code::solver_failure) throw;
      break;
    }
  }
  best.report.solver.attempts = attempts;
  return {std::move(best.report), std::move(best.final_values)};
}

Report check(const System& system, const Options& options) {
  return solvers::check_with_final_values(system, {}, options).report;
}

}  // namespace bondsim

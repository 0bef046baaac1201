#include "solvers/src/check.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/free_machine.hpp"
#include "solvers/src/audit/audit.hpp"
#include "solvers/src/stepping/stepper.hpp"

namespace bondsim {
namespace {

bool is_fault_of_model(const Finding& finding) {
  return finding.code == Code::active_element || finding.code == Code::hidden_source ||
         finding.code == Code::unbounded_storage;
}

/// A run with an audit that follows it.
class AuditedRun {
 public:
  AuditedRun(const System& system, const solvers::RunSettings& settings)
      : system_(system), stepper_(system, settings), audit_(stepper_.machine(), settings.rtol, settings.span()) {
    if (settings.keeps_history) audit_.keep_history(system);
    stepper_.open(audit_.observer());
  }

  solvers::Stepper& stepper() { return stepper_; }
  [[nodiscard]] double time() const { return stepper_.time(); }
  double value_of(Variable variable) {
    return stepper_.machine().value_of(core::checked_variable(stepper_.machine().outline(), variable));
  }

  /// Does something to the stepper. If the solver fails, the error also says what the audit has found, which is often
  /// the cause; and the run is over, as it may have stopped half way through a jump.
  void move(const std::function<void()>& work) {
    if (failure_) throw Error(*failure_);
    try {
      work();
    } catch (const Error& error) {
      std::vector<Finding> findings = error.findings();
      if (findings[0].code == Code::interrupted) throw;
      const std::vector<Finding> found = judge().report.findings;
      if (findings[0].code == Code::solver_failure)
        std::copy_if(found.begin(), found.end(), std::back_inserter(findings), is_fault_of_model);
      failure_ = findings;
      throw Error(std::move(findings));
    }
  }

  [[nodiscard]] solvers::Judgement judge() const {
    solvers::Judgement judgement = solvers::report_from(audit_.evidence(), system_, stepper_.settings().tolerance);
    judgement.report.solver = stepper_.summary();
    if (failure_) {
      judgement.report.verdict = Verdict::fail;
      judgement.report.findings.insert(judgement.report.findings.begin(), failure_->front());
    }
    return judgement;
  }

 private:
  System system_;
  solvers::Stepper stepper_;
  solvers::Audit audit_;
  std::optional<std::vector<Finding>> failure_;
};

struct Attempt : solvers::Judgement {
  std::vector<double> final_values;
};

Attempt run_once(const System& system, const std::vector<Output>& columns, const solvers::RunSettings& settings) {
  AuditedRun run(system, settings);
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

class Simulation::Implementation : public AuditedRun {
 public:
  using AuditedRun::AuditedRun;
};

Simulation::Simulation(const System& system, const Options& options)
    : implementation_(std::make_unique<Implementation>(system, solvers::settings_for(*system.data(), options))) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::time() const { return implementation_->time(); }

double Simulation::get(Variable variable) { return implementation_->value_of(variable); }

void Simulation::set(Input input, double value) {
  solvers::Stepper& stepper = implementation_->stepper();
  const std::size_t index = core::checked_input(stepper.machine().outline(), input, value);
  implementation_->move([&] { stepper.set_held(index, value); });
}

void Simulation::advance(double duration) { advance_to(time() + duration); }

void Simulation::advance_to(double time) {
  if (!std::isfinite(time) || time < this->time()) {
    throw Error(Finding{.message = "a simulation at t = " + core::number_text(this->time()) +
                                   " s cannot move to t = " + core::number_text(time) + " s"});
  }
  implementation_->move([&] { implementation_->stepper().advance_to(time); });
}

Report Simulation::report() const { return implementation_->judge().report; }

}  // namespace bondsim

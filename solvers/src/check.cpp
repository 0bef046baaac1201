#include "solvers/src/check.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/invariant.hpp"
#include "solvers/src/audit/balance_criteria.hpp"
#include "solvers/src/audited_run.hpp"
#include "solvers/src/policies/residual_control.hpp"

namespace bondsim {
namespace {

/// A run's residual is reviewed after each of this many parts of its span, if it has taken this many steps since the
/// last review, which then costs little beside them.
constexpr int review_parts = 32;
constexpr std::size_t steps_per_review = 200;
/// A run may be abandoned after this many of those parts, if it has taken this many steps by then. A shorter one is
/// cheap to finish. Both values are empirical.
constexpr int early_review_parts = 4;
constexpr std::size_t early_review_steps = 5000;

/// Keeps the residual that is due to the solver below the warning level: by a smaller rtol for the rest of the first
/// run where that is enough, and else by running again with ever smaller rtol.
class ToleranceRefinement {
 public:
  ToleranceRefinement(const System& system, const std::vector<Output>& columns, const Options& options)
      : system_(system), columns_(columns), settings_(solvers::settings_for(*system.data(), options)) {}

  solvers::Checked run() {
    double residual = first_attempt();
    while (may_tighten() && residual > goal()) {
      tighten(residual);
      try {
        residual = attempt(may_tighten());
      } catch (const Error& error) {
        if (error.findings()[0].code != Code::solver_failure) throw;
        break;
      }
    }
    // Tighter runs failed or did no better, so the abandoned one is finished after all.
    if (abandoned_ && (!best_ || best_->residual > std::max(goal(), abandoned_->residual))) {
      settings_.rtol = abandoned_->rtol;
      attempt(false);
    }
    core::invariant(best_.has_value(), "a check finishes at least one run");
    best_->checked.report.solver.attempts = count_;
    return std::move(best_->checked);
  }

 private:
  struct Finished {
    solvers::Checked checked;
    double residual;
  };
  struct Abandoned {
    double rtol;
    double residual;
  };

  [[nodiscard]] double goal() const { return solvers::warning_level(settings_.tolerance); }
  [[nodiscard]] bool may_tighten() const { return !settings_.is_rtol_fixed && settings_.rtol > solvers::tightest_rtol; }

  void tighten(double residual) {
    settings_.rtol = std::min(least_rtol_, tighter_rtol(settings_.rtol, residual / goal()));
    if (settings_.log) {
      settings_.log("the solver's error leaves a relative residual of " + core::number_text(residual) +
                    ": running again with rtol = " + core::number_text(settings_.rtol));
    }
  }

  static double tighter_rtol(double rtol, double excess) {
    return std::max(solvers::tightest_rtol, solvers::rtol_for_excess(rtol, excess));
  }

  double first_attempt() {
    try {
      return attempt(may_tighten());
    } catch (const Error& error) {
      // The smaller rtol may be the cause.
      if (least_rtol_ >= settings_.rtol || error.findings()[0].code == Code::interrupted) throw;
      least_rtol_ = core::infinity;
      return attempt(false);
    }
  }

  /// Lowers the rtol of a run whose residual is on its way past the goal.
  void steer(solvers::AuditedRun& run, solvers::ResidualControl& control) {
    const double residual = run.judge().solver_residual;
    const double excess = control.review(run.time(), residual / goal());
    const double rtol = run.simulator().summary().rtol;
    if (excess <= 1 || rtol <= solvers::tightest_rtol) return;
    least_rtol_ = tighter_rtol(rtol, excess);
    run.tighten(least_rtol_);
    if (settings_.log) {
      settings_.log("at t = " + core::number_text(run.time()) + " s, the relative residual has grown to " +
                    core::number_text(residual) + ": going on with rtol = " + core::number_text(least_rtol_));
    }
  }

  /// Gives the least residual due to the solver of any finished run. With `may_abandon`, a run that has already missed
  /// the goal at the early review ends there, and its own residual is given.
  double attempt(bool may_abandon) {
    ++count_;
    solvers::AuditedRun run(system_, settings_);
    solvers::ResidualControl control(settings_.start, settings_.stop);
    std::size_t reviewed_steps = 0;
    for (int part = 1; part < review_parts && may_abandon; ++part) {
      run.drive([&] {
        while (run.time() < settings_.start + settings_.span() * part / review_parts)
          run.simulator().step(settings_.stop);
      });
      if (run.time() >= settings_.stop) break;
      const std::size_t steps = run.simulator().summary().steps;
      if (part == early_review_parts && steps >= early_review_steps) {
        if (const double residual = run.judge().solver_residual; residual > goal()) {
          abandoned_ = {settings_.rtol, residual};
          return residual;
        }
      }
      if (count_ > 1 || steps < reviewed_steps + steps_per_review) continue;
      reviewed_steps = steps;
      steer(run, control);
    }
    run.drive([&] { run.simulator().advance_to(settings_.stop); });
    run.simulator().release();
    solvers::Judgement judgement = run.judge();
    Finished finished{{std::move(judgement.report), {}}, judgement.solver_residual};
    for (const Output& column : columns_) finished.checked.final_values.push_back(run.value_of(column.variable));
    if (!best_ || finished.residual < best_->residual) best_ = std::move(finished);
    return best_->residual;
  }

  const System& system_;
  const std::vector<Output>& columns_;
  solvers::RunSettings settings_;
  std::size_t count_ = 0;
  double least_rtol_ = core::infinity;  ///< To which the first run was lowered.
  std::optional<Finished> best_;
  std::optional<Abandoned> abandoned_;  ///< The last.
};

}  // namespace

solvers::Checked solvers::check_with_final_values(const System& system, const std::vector<Output>& columns,
                                                  const Options& options) {
  return ToleranceRefinement(system, columns, options).run();
}

Report check(const System& system, const Options& options) {
  return solvers::check_with_final_values(system, {}, options).report;
}

}  // namespace bondsim

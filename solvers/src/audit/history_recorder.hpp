#pragma once

#include <span>

#include "bondsim/report.hpp"
#include "core/src/support/thinned_curve.hpp"

namespace bondsim::solvers {

Curve curve_from(std::string name, std::string unit, const core::ThinnedCurve& thinned);

/// The sums of the ledger at one time, in joules.
struct Totals {
  double stored = 0;
  double supplied = 0;
  double dissipated = 0;
};

/// Gathers a History, in bounded memory.
class HistoryRecorder {
 public:
  /// Adds a curve to History::outputs. Call it before the first point.
  void declare_output(std::string name, std::string unit);

  /// `outputs` has a value for each one that was declared.
  void add(double time, const Totals& totals, std::span<const double> outputs);
  /// The residual is only known where a step ends.
  void add_residual(double time, double residual) { residual_.add(time, residual); }

  [[nodiscard]] History history(double energy_scale) const;

 private:
  struct Named {
    std::string name;
    std::string unit;
    core::ThinnedCurve curve;
  };

  core::ThinnedCurve stored_;
  core::ThinnedCurve supplied_;
  core::ThinnedCurve dissipated_;
  core::ThinnedCurve residual_;
  std::vector<Named> outputs_;
};

}  // namespace bondsim::solvers

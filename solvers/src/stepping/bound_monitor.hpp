#pragma once

#include "solvers/src/stepping/bound_record.hpp"
#include "solvers/src/stepping/kink_locator.hpp"
#include "solvers/src/stepping/step.hpp"
#include "solvers/src/stepping/zero_crossing_locator.hpp"

namespace bondsim::solvers {

/// Watches the bounds of a model along a run, and has no effect on it. A bound is passed once its margin is below 0 by
/// more than the solver's error can explain. An ordinary step costs one evaluation of the margins; only one that comes
/// near a bound is searched inside.
class BoundMonitor {
 public:
  struct Policy {
    bool watches_ranges = false;  ///< Those of the elements count as bounds too.
    bool only_warns = false;      ///< No bound is fatal.
    bool starts_steady = false;   ///< The first point has come from the search for a steady state.
    double start = 0;             ///< Its time.
    double span = 0;
    /// How far each state's coordinate may be off, in the context's mode.
    std::function<std::vector<double>()> errors{};
  };

  /// The record must outlive this.
  BoundMonitor(core::Context& context, BoundRecord& record, Policy policy);

  /// Tests the constants, and then does what check_here() does.
  void open();
  /// Tests the context's point, from which the next step starts. Throws Error if it is past a fatal bound.
  void check_here();
  /// Follows a step, at whose end the context is. Gives the clock at which it passes a fatal bound, if it does.
  std::optional<double> follow(const Step& step);

  // The bounds that have been passed.
  [[nodiscard]] std::vector<Finding> errors() const { return findings(Severity::error); }
  [[nodiscard]] std::vector<Finding> warnings() const { return findings(Severity::warning); }

 private:
  [[nodiscard]] bool is_fatal(std::size_t bound) const;
  [[nodiscard]] bool is_intricate(std::size_t bound) const;
  [[nodiscard]] std::vector<Finding> findings(Severity severity) const;
  core::Evaluator& evaluator();
  void evaluate(core::Point point, std::vector<double>& margins);
  std::vector<double> measure_bands(const core::Point& point);
  std::optional<double> search(const Step& step);
  /// True if it is fatal.
  bool note_breach(std::size_t place, double time);

  core::Context& context_;
  BoundRecord& record_;
  Policy policy_;
  // Of the bounds that are not constant. Ranges are numbered after the description's bounds, as in its ledger.
  std::vector<std::size_t> watched_;
  std::vector<core::Var> margins_;
  std::shared_ptr<const core::CompiledMode> mode_;
  std::shared_ptr<const core::Program> program_;  ///< Of the margins, in that mode.
  bool has_intricate_ = false;

  ZeroCrossingLocator locator_;
  KinkLocator kinks_;
  std::vector<double> starts_;   ///< The margins at the start of the step.
  std::vector<double> ends_;     ///< The same at its end.
  std::vector<double> changes_;  ///< Their changes in the step before.
  double last_length_ = 0;       ///< Of that step; 0 after a jump.
  std::vector<double> guesses_;  ///< A copy, so that the run's own stay as they are.
};

/// Tests one state that no run has led to. Throws Error if it is not valid, and gives the warnings.
std::vector<Finding> check_operating_point(core::Context& context, bool is_steady);

}  // namespace bondsim::solvers

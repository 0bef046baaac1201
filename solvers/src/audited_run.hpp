#pragma once

#include "solvers/src/audit/audit.hpp"
#include "solvers/src/stepping/simulator.hpp"

namespace bondsim::solvers {

/// All that an audited run remembers between two steps, as one plain value.
struct AuditedState {
  RunState run;
  Evidence ledger;
  std::optional<std::vector<Finding>> failure;  ///< Why the run cannot go on.
};

/// A run with an audit that follows it.
class AuditedRun {
 public:
  AuditedRun(const System& system, const RunSettings& settings);
  /// From the state() of a run of the same system. Runs that go on from equal states are equal to the last bit. They
  /// match the original run only to the solver's accuracy, since a multistep method starts afresh. Whether a history is
  /// kept, and the accuracy of the works, are those of the state and not of `settings`.
  AuditedRun(const System& system, const RunSettings& settings, AuditedState state);

  /// A copy. Take it between steps, and not from a callback within one.
  [[nodiscard]] AuditedState state() const { return {simulator_.state(), audit_.evidence(), failure_}; }

  Simulator& simulator() { return simulator_; }
  [[nodiscard]] double time() const { return simulator_.time(); }
  double value_of(Variable variable);

  /// Calls `work`, which advances the simulator or makes it jump. If the solver fails, the error also says what the
  /// audit has found, which is often the cause. The run is then over, as it may have stopped half way through a jump.
  void drive(const std::function<void()>& work);
  /// Goes on with this smaller rtol.
  void tighten(double rtol) {
    simulator_.tighten(rtol);
    audit_.tighten(rtol);
  }
  /// The report on the run so far.
  [[nodiscard]] Judgement judge() const;

 private:
  System system_;
  Simulator simulator_;
  Audit audit_;
  std::optional<std::vector<Finding>> failure_;
};

}  // namespace bondsim::solvers

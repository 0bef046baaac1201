#pragma once

#include "solvers/src/audit/evidence.hpp"

namespace bondsim::solvers {

/// Keeps the ledger of a run, from its steps and jumps, whatever made them. When it is told of one, the context is at
/// its end. All that lasts from one to the next is in the Evidence; the other members are constant or scratch.
/// Steps are booked in audit.cpp and jumps in jump_booking.cpp. The spot checks are in probes.cpp, and the
/// balance of each storage in storage_probes.cpp.
class Audit {
 public:
  /// Starts at the context's state. The works are integrated about as accurately as a solver with this `rtol` finds the
  /// states. `expected_span` is 0 where it is not known.
  Audit(core::Context& context, double rtol, double expected_span);
  /// Goes on from the evidence() of an audit that ended at the context's state.
  Audit(core::Context& context, Evidence evidence);
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;

  /// Makes report_from() give a History. Call it before the first step.
  void keep_history(const System& system);
  /// The solver goes on with this smaller rtol.
  void tighten(double rtol) { evidence_.tighten(rtol); }

  void on_step(const Step& step);
  void on_jump(const core::Jump& jump);
  void on_settled(bool is_scheduled) { evidence_.switching.on_settled(context_, is_scheduled); }
  [[nodiscard]] Observer observer();

  [[nodiscard]] const Evidence& evidence() const { return evidence_; }

 private:
  /// Consecutive power terms that are booked alike, and so can be summed as a block.
  struct PowerRange {
    core::PowerTerm::Booking booking;
    Eigen::Index first;
    Eigen::Index count;
  };

  /// The ledger's values at a point, written to `buffer`. sample() throws Error if one is not finite.
  LedgerValues evaluate(const core::Point& point, std::vector<double>& buffer);
  LedgerValues sample(const core::Point& point, std::vector<double>& buffer);
  void fail_at_first_nonfinite(const Step& step);
  void integrate_long_step(const Step& step);
  void book_step(const Step& step);
  /// After a step, or after a jump if that is null. True if the residual has changed by far more than ever before.
  bool update_balance(const Step* step);

  void book_supply(core::Owner cause, double energy);
  void book_events(const core::Jump& jump, const Eigen::ArrayXd& changes, double loss);
  void book_impulse(const core::Jump& jump, const Eigen::ArrayXd& changes, double loss);

  /// `values` is the view of `buffer`, which holds the values at `point`.
  void test_signs(const core::Point& point, const std::vector<double>& buffer, const LedgerValues& values,
                  const Step& step);
  void test_near_reversal(const Step& step);
  void test_refuted_laws(const Step& step);
  void probe_if_due(const Step& step);
  void measure_power_rounding(double duration);
  void measure_energy_rounding();
  void measure_unresolved_energy();
  void compare_energy_rates(std::span<const double> port_powers, double step_length, double duration);

  /// Valid until the next call.
  std::span<const double> port_powers_at(const core::Point& point);
  void book_port_works(const Step& step);
  void measure_port_uncertainty(const Step& step);
  void find_energy_leaps();
  void find_branch_cuts(const Step& step);

  core::Context& context_;
  const core::Ledger& ledger_;
  Evidence evidence_;

  std::vector<PowerRange> power_ranges_;
  std::vector<double> end_buffer_;    ///< The values at the end of the step or jump in hand. Its size never changes.
  LedgerValues end_values_;           ///< A view of it.
  std::vector<double> inner_buffer_;  ///< For all other points.
  Works::Scratch quadrature_scratch_;
  Works::Scratch port_scratch_;
  Eigen::ArrayXd energy_changes_;
  Eigen::ArrayXd step_lowest_;  ///< Each store's energy within a long step.
  Eigen::ArrayXd step_highest_;
  /// The stores whose energies hold an atan2, and the operands of all those laws in a row.
  struct AngleEnergies {
    std::vector<std::pair<core::StoreId, core::Var>> stores;
    std::vector<core::Var> operands;
  };
  std::optional<AngleEnergies> angle_energies_;
  std::vector<double> guesses_;
};

}  // namespace bondsim::solvers

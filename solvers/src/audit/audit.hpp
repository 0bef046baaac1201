#pragma once

#include "bondsim/report.hpp"
#include "solvers/src/audit/residual_history.hpp"
#include "solvers/src/audit/sign_test.hpp"
#include "solvers/src/audit/tracer.hpp"
#include "solvers/src/audit/works.hpp"

namespace bondsim::solvers {

/// Everything that an audit has measured. Judging it is report_from()'s job.
struct Evidence {
  /// Energy that was lost, or gained, at jumps.
  struct Loss {
    double energy = 0;
    std::size_t count = 0;
    double first_time = 0;
    double gained = 0;  ///< By the jumps that added energy.
    double first_gain_time = 0;
  };
  /// How far a storage's energy changed at another rate than its ports said, when that was sampled.
  struct Leak {
    double energy = 0;
    std::size_t samples = 0;
    double first_time = 0;
  };
  struct Peak {
    double value = 0;
    double time = 0;
  };
  struct Toggles {
    bool position = false;
    double last_time = 0;
    std::size_t in_a_row = 0;
    std::optional<Peak> chatter{};  ///< The time between them, and when.
  };

  Evidence(core::Machine& machine, double accuracy);

  double start;
  double end;
  Works works;
  SignTest signs;
  ResidualHistory residuals;
  Eigen::ArrayXd initial_energies;
  Eigen::ArrayXd energies;
  Eigen::ArrayXd lowest_energies;
  Eigen::ArrayXd highest_energies;
  Eigen::ArrayXd exchanged;  ///< Between the states of each store, roughly.
  double largest_supply = 0;
  double largest_unexplained = 0;  ///< Of the residual, less what modulated storages let in.
  double rounding = 0;             ///< What rounding in the states does to the balance.
  std::size_t steps = 0;
  std::size_t probes = 0;
  std::map<core::StoreId, Peak> hidden;
  std::map<core::StoreId, Leak> leaks;
  std::map<core::Owner, Loss> event_losses;
  std::map<core::Owner, Loss> impulse_losses;
  std::map<core::StoreId, double> jumped;  ///< The largest jump in the energy of each storage that was forced to.
  std::map<core::Owner, double> interference;
  std::map<core::Owner, Toggles> toggles;
  std::optional<Tracer> tracer;
};

struct Judgement {
  Report report;
  /// The part of the relative residual that only the solver's error can explain.
  double solver_residual = 0;
};

Judgement report_from(const Evidence& evidence, const System& system, double tolerance);

/// Keeps the ledger of a run, from its steps and jumps, whatever made them. The machine stands at the end of each.
class Audit {
 public:
  /// The works are integrated about as accurately as a solver with this `rtol` finds the states.
  Audit(core::Machine& machine, double rtol, double expected_span);

  /// Makes report_from() give a History. Call it before the first step.
  void keep_history(const System& system);

  void on_step(const Step& step);
  void on_jump(const core::Jump& jump);
  void on_settled(bool is_scheduled);
  [[nodiscard]] Observer observer();

  [[nodiscard]] const Evidence& evidence() const { return evidence_; }

 private:
  [[nodiscard]] Eigen::Map<const Eigen::ArrayXd> energies_in(const std::vector<double>& values) const;
  void sample(const core::Point& point, std::vector<double>& values);
  void refuse_first_gap(const Step& step);
  /// After a step, or else after a jump.
  void close_books(const Step* step);
  void inspect_reversal(const Step& step);
  void probe(double length);
  void measure_least_energy();
  void book_events(const core::Jump& jump, const Eigen::ArrayXd& changes, double loss);
  void book_impulse(const core::Jump& jump, const Eigen::ArrayXd& changes, double loss);
  void note_toggle(core::Owner owner, bool position, bool is_scheduled);

  core::Machine& machine_;
  const core::Ledger& ledger_;
  double expected_span_;
  Evidence evidence_;
  std::vector<double> values_;
  std::vector<double> inner_values_;
  std::vector<double> reversals_;  ///< At the start of the step.
  std::vector<std::uint8_t> inspections_;
  /// Flows in a row that are booked alike.
  struct Stretch {
    core::Flow::Booking booking;
    Eigen::Index first;
    Eigen::Index count;
  };
  std::vector<Stretch> bookings_;
  double jump_losses_ = 0;

  std::size_t inspected_ = 0;
  std::size_t jumps_measured_ = 0;
  double unprobed_time_ = 0;
  core::Table<core::SwitchId, core::Conduction> switches_;
};

}  // namespace bondsim::solvers

#pragma once

#include "bondsim/report.hpp"
#include "solvers/src/audit/history_sampler.hpp"
#include "solvers/src/audit/residual_history.hpp"
#include "solvers/src/audit/sign_test.hpp"
#include "solvers/src/audit/storage_balances.hpp"
#include "solvers/src/audit/switching_monitor.hpp"
#include "solvers/src/audit/visit_log.hpp"
#include "solvers/src/audit/works.hpp"

namespace bondsim::solvers {

/// The ledger so far: everything that an audit has measured and has to remember, as one plain value. An Audit adds to
/// it, and report_from() judges it. Energies are in joules, and the arrays have an entry for each store.
struct Evidence {
  /// Energy that was lost, or gained, at jumps.
  struct JumpLoss {
    double energy = 0;
    std::size_t count = 0;
    double first_time = 0;
    double gained = 0;  ///< By the jumps that added energy.
    double first_gain_time = 0;
  };
  /// The probes at which a storage's dE/dt differed from the power at its ports.
  struct PowerMismatch {
    double energy = 0;  ///< The difference, times the time that each probe stands for.
    std::size_t samples = 0;
    double first_time = 0;
  };
  /// About the largest change of the residual in one step or jump, and the storages in which most energy moved then.
  struct LargestChange {
    double change = 0;
    std::vector<core::Owner> owners{};
  };
  /// What the spot checks of probes.cpp remember.
  struct SpotChecks {
    double unprobed_time = 0;
    std::vector<double> reversals;        ///< Their values after the last step or jump.
    std::vector<std::size_t> unproved;    ///< Those of them that belong to laws which are not proved.
    std::vector<std::uint8_t> crossings;  ///< How many zero crossings of each were tested.
    std::size_t all_crossings = 0;
    std::size_t jumps = 0;
    std::optional<Eigen::ArrayXd> energy_rounding;  ///< What cancellation in its law does to each store's energy.
    double booked_energy_rounding = 0;              ///< The largest sum of that so far, which is part of `rounding`.
  };

  /// An empty ledger at the context's state. `rtol` is the solver's. Throws Error if a value is not finite.
  Evidence(core::Context& context, double rtol, double span);
  /// The solver goes on with this tighter tolerance.
  void tighten(double rtol);

  double start;
  double end;
  double expected_span;  ///< 0 where it is not known.
  std::size_t steps = 0;

  std::shared_ptr<const core::Proofs> proofs;
  VisitLog visits;

  Works works;
  bool has_discrete_works = false;  ///< The method has given the works of its steps itself.
  Eigen::ArrayXd initial_energies;
  Eigen::ArrayXd energies;
  Eigen::ArrayXd lowest_energies;
  Eigen::ArrayXd highest_energies;
  Eigen::ArrayXd travelled;          ///< The sum of the sizes of all changes of the energy.
  Eigen::ArrayXd internal_exchange;  ///< Roughly what has moved between the states of a store that has several.

  double residual = 0;  ///< supplied − dissipated − change of stored energy, at `end`.
  ResidualHistory residuals;
  LargestChange largest_change;
  double largest_supply = 0;
  double largest_unexplained = 0;  ///< The peak of the residual without the part that modulated storages cause.
  double rounding = 0;             ///< How far rounding can move the balance.

  SignTest signs;
  /// For each modulated storage, the peak of the energy that has entered it through the change of its law.
  std::map<core::StoreId, Peak> hidden;
  std::optional<StorageBalances> storages;  ///< None where they could show nothing.
  Eigen::ArrayXd state_rounding;  ///< The most that the rounding of the coordinates has moved each store's energy.
  /// About the largest change of a storage's energy at an instant when its states stayed.
  std::map<core::StoreId, Peak> leaps;
  std::size_t probes = 0;  ///< Those that compared dE/dt with the power at the ports.
  std::map<core::StoreId, PowerMismatch> mismatches;
  SpotChecks spot_checks;

  std::map<core::Owner, JumpLoss> event_losses;
  std::map<core::Owner, JumpLoss> impulse_losses;
  double dissipated_in_jumps = 0;  ///< The sum of both.
  /// What jumps have brought across the boundary of an instance, by their cause.
  std::map<core::Owner, double> jump_supplies;
  double supplied_in_jumps = 0;            ///< Their sum.
  std::map<core::StoreId, double> jumped;  ///< The largest jump in the energy of each storage that was forced to jump.
  core::IndexedVector<core::SwitchId, core::Conduction> switches;  ///< Their positions after the last jump.
  SwitchingMonitor switching;

  std::optional<HistorySampler> history;
};

struct Judgement {
  Report report;
  /// The part of the relative residual that only the solver's error can explain, or that of a storage that fails.
  double solver_residual = 0;
};

Judgement report_from(const Evidence& evidence, const System& system, double tolerance);

/// The index of a power term or a store in the arrays of Evidence.
template <core::Index Id>
Eigen::Index at(Id id) {
  return static_cast<Eigen::Index>(id);
}

/// None if the owner stores nothing, or is outside the boundary.
std::optional<core::StoreId> store_of(const core::Ledger& ledger, core::Owner owner);
/// For each store, the heat that has passed through it, as the mean of what went in and what came out; 0 if it does not
/// store heat.
Eigen::ArrayXd heat_passed(const Evidence& evidence, const core::ModelDescription& description);
/// The owners of the few stores with the largest of these sizes.
std::vector<core::Owner> largest_stores(const core::Ledger& ledger, const Eigen::ArrayXd& sizes);
/// Whether an element or an event is within the boundary of the ledger.
bool is_inside(const core::Ledger& ledger, std::string_view name);
bool is_inside(const core::Structure& structure, core::Owner owner);

}  // namespace bondsim::solvers

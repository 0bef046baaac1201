#include "solvers/src/audit/evidence.hpp"

#include <set>

#include "core/src/proof/claims.hpp"

namespace bondsim::solvers {
namespace {

/// The works' error estimates are held to this many rtol, within these bounds; they are those of lower-order rules than
/// the ones in use. The tightest goes with `tightest_rtol`, and the loosest is the default tolerance. Empirical.
constexpr double work_accuracy_in_rtol = 100;
constexpr double tightest_work_accuracy = 1e-11;
constexpr double loosest_work_accuracy = 1e-5;
/// A finding about the balance names up to this many storages, and none whose size is below this share of the largest.
/// Both only keep the message short.
constexpr std::size_t max_named_stores = 3;
constexpr double least_named_share = 0.05;

/// A storage whose energy is proved continuous can miss the work at its ports only by the solver's error. Up to this
/// rtol, that is below what the quadrature of the work resolves, so the cost of it is saved.
constexpr double trusted_rtol = 1e-7;

double work_accuracy(double rtol) {
  return std::clamp(work_accuracy_in_rtol * rtol, tightest_work_accuracy, loosest_work_accuracy);
}

bool has_unproved_store(const core::Ledger& ledger, const core::Proofs& proofs) {
  return std::ranges::any_of(proofs.elements, [&](const auto& entry) {
    return entry.second != core::Proof::holds && store_of(ledger, entry.first);
  });
}

/// The places of those reversals that a law reads which is not proved for all its values.
std::vector<std::size_t> unproved_reversals(const core::ModelDescription& description, const core::Proofs& proofs) {
  if (description.ledger.reversals.empty()) return {};
  std::set<core::Owner> owners;
  for (const auto& [owner, proof] : proofs.elements) {
    if (proof != core::Proof::holds) owners.insert(owner);
  }
  std::set<core::Var> variables;
  for (const core::Claim& claim : description.claims->all) {
    if (owners.contains(claim.owner) || !claim.limits.empty()) variables.insert(claim.own.begin(), claim.own.end());
  }
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < description.ledger.reversals.size(); ++i) {
    if (variables.contains(description.ledger.reversals[i])) places.push_back(i);
  }
  return places;
}

}  // namespace

Evidence::Evidence(core::Context& context, double rtol, double span)
    : start(context.state().time),
      end(start),
      expected_span(span),
      proofs(std::make_shared<core::Proofs>(core::prove_passivity(context.system()))),
      visits(context, *proofs),
      works(context.description().ledger.powers.size(), work_accuracy(rtol)),
      residuals(start),
      signs(context.description().ledger),
      switches(context.state().key.switches),
      switching(context, span) {
  const core::Ledger& ledger = context.description().ledger;
  for (const core::StoreId id : ledger.stores.ids()) {
    if (ledger.stores[id].hidden != core::none<core::PowerId>) hidden[id] = {};
  }
  core::Evaluator& evaluator = context.evaluator(core::Purpose::ledger);
  // Not the evaluator's own array, which it would keep for the whole run.
  std::vector<double> buffer(evaluator.size());
  evaluator.run(context.here(), buffer);
  context.require_finite(core::Purpose::ledger, buffer, context.here());
  const LedgerValues values = split_values(ledger, buffer);
  works.restart(values.powers);
  initial_energies = energies = lowest_energies = highest_energies = as_array(values.energies);
  travelled = internal_exchange = state_rounding = Eigen::ArrayXd::Zero(energies.size());
  // The steps of a caller's solver come with no span, and with no known accuracy.
  if (!ledger.stores.empty() && (rtol > trusted_rtol || span == 0 || has_unproved_store(ledger, *proofs))) {
    std::vector<double> guesses;
    storages.emplace(ledger.stores.size(), rtol)
        .restart(context.evaluator(core::Purpose::port_powers)(detached(context.here(), guesses))
                     .first(ledger.stores.size()));
  }
  spot_checks.unproved = unproved_reversals(context.description(), *proofs);
  spot_checks.reversals.assign(values.reversals.begin(), values.reversals.end());
  spot_checks.crossings.resize(values.reversals.size());
}

void Evidence::tighten(double rtol) { works.set_accuracy(work_accuracy(rtol)); }

std::optional<core::StoreId> store_of(const core::Ledger& ledger, core::Owner owner) {
  // Stores are in the order of their owners.
  const auto found = std::partition_point(ledger.stores.begin(), ledger.stores.end(),
                                          [&](const core::Store& store) { return store.owner < owner; });
  if (found == ledger.stores.end() || found->owner != owner) return std::nullopt;
  return core::id_at<core::StoreId>(static_cast<std::size_t>(found - ledger.stores.begin()));
}

Eigen::ArrayXd heat_passed(const Evidence& evidence, const core::ModelDescription& description) {
  Eigen::ArrayXd heat = Eigen::ArrayXd::Zero(evidence.energies.size());
  for (const core::State& state : description.states) {
    if (state.is_signal || state.co_variable != core::none<core::Var>) continue;
    if (const std::optional<core::StoreId> store = store_of(description.ledger, state.owner))
      heat[at(*store)] = evidence.travelled[at(*store)] / 2;
  }
  return heat;
}

std::vector<core::Owner> largest_stores(const core::Ledger& ledger, const Eigen::ArrayXd& sizes) {
  std::vector<core::Owner> owners;
  Eigen::ArrayXd left = sizes;
  while (owners.size() < std::min(max_named_stores, ledger.stores.size())) {
    Eigen::Index largest = 0;
    if (!(left.maxCoeff(&largest) > least_named_share * sizes.maxCoeff())) break;
    owners.push_back(ledger.stores[core::id_at<core::StoreId>(static_cast<std::size_t>(largest))].owner);
    left[largest] = 0;
  }
  return owners;
}

bool is_inside(const core::Ledger& ledger, std::string_view name) {
  return ledger.instance.empty() || name.starts_with(ledger.instance + '.');
}

bool is_inside(const core::Structure& structure, core::Owner owner) {
  const core::Ledger& ledger = structure.description().ledger;
  return ledger.instance.empty() || is_inside(ledger, structure.name(owner));
}

}  // namespace bondsim::solvers

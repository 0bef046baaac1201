#include "bondsim/dynamics.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/explicit_jacobian.hpp"
#include "core/src/system/ode_context.hpp"

namespace bondsim {

using core::ExplicitJacobian;
using core::Purpose;

class Dynamics::Implementation {
 public:
  explicit Implementation(const System& system) : free(system), context(free.context()) {
    const std::vector<core::Bound>& bounds = context.description().bounds;
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      if (!bounds[i].is_fatal || context.system().structure().breach(i, {}).code != Code::solver_failure) continue;
      root_bounds.push_back(i);
      root_margins.push_back(bounds[i].margin);
    }
  }

  core::Context& at(double t, const State& x) {
    free.move_to(t, {x.data(), static_cast<std::size_t>(x.size())});
    return context;
  }

  /// The compiled laws go on past the 0 of a root, but only a run knows how far its error excuses that.
  core::Context& within_laws(double t, const State& x) {
    at(t, x);
    if (root_margins.empty()) return context;
    const std::span<const double> margins = context.evaluator(root_margins)(context.here());
    for (std::size_t i = 0; i < margins.size(); ++i) {
      if (margins[i] < 0)
        throw Error(context.system().structure().breach(root_bounds[i], "at t = " + core::number_text(t) + " s"));
    }
    return context;
  }

  double power(double t, const State& x, core::PowerTerm::Booking booking) {
    const std::span<const double> values = within_laws(t, x).evaluate_finite(Purpose::ledger);
    const auto& powers = context.description().ledger.powers;
    double total = 0;
    for (const core::PowerId id : powers.ids()) total += powers[id].booking == booking ? values[core::position(id)] : 0;
    return total;
  }

  core::OdeContext free;
  core::Context& context;
  std::vector<std::size_t> root_bounds;
  std::vector<core::Var> root_margins;
  std::optional<ExplicitJacobian> jacobian;
  std::optional<ExplicitJacobian> gradient;
};

Dynamics::Dynamics(const System& system) : implementation_(std::make_unique<Implementation>(system)) {}
Dynamics::Dynamics(Dynamics&&) noexcept = default;
Dynamics& Dynamics::operator=(Dynamics&&) noexcept = default;
Dynamics::~Dynamics() = default;

std::vector<std::string> Dynamics::state_names() const {
  const core::Context& context = implementation_->context;
  std::vector<std::string> names;
  for (const core::Coordinate& coordinate : context.mode().mode().coordinates) {
    names.push_back(context.system().structure().name(coordinate.state) +
                    (coordinate.carried == core::Equations::zero ? "" : "*"));
  }
  return names;
}

double Dynamics::initial_time() const { return implementation_->context.system().start().time; }

Dynamics::Vector Dynamics::initial_state() const {
  const std::vector<double>& state = implementation_->context.system().start().coordinates;
  return Eigen::Map<const Vector>(state.data(), std::ssize(state));
}

void Dynamics::rhs(double t, const State& x, Eigen::Ref<Vector> rates) {
  if (rates.size() != x.size()) throw Error(Finding{.message = "the rates must have the size of the state"});
  const std::span<const double> values = implementation_->within_laws(t, x).evaluate_finite(Purpose::rates);
  std::copy(values.begin(), values.end(), rates.data());
}

Eigen::SparseMatrix<double> Dynamics::jacobian(double t, const State& x) {
  core::Context& context = implementation_->within_laws(t, x);
  context.evaluate_finite(Purpose::rates);
  std::optional<ExplicitJacobian>& jacobian = implementation_->jacobian;
  if (!jacobian) jacobian.emplace(context.mode().jacobian(), context.mode().size(), context.mode().size());
  return (*jacobian)(context.here());
}

double Dynamics::energy(double t, const State& x) {
  return get(implementation_->context.description().ledger.total_energy, t, x);
}

Dynamics::Vector Dynamics::energy_gradient(double t, const State& x) {
  core::Context& context = implementation_->at(t, x);
  if (x.size() == 0) return {};
  std::optional<ExplicitJacobian>& gradient = implementation_->gradient;
  if (!gradient) {
    std::vector<core::Var> energies;
    for (const core::Store& store : context.description().ledger.stores) energies.push_back(store.energy);
    gradient.emplace(context.mode().linearise(energies), energies.size(), context.mode().size());
  }
  const Eigen::SparseMatrix<double> by_store = (*gradient)(context.here());
  return by_store.transpose() * Vector::Ones(by_store.rows());
}

double Dynamics::supplied_power(double t, const State& x) {
  return implementation_->power(t, x, core::PowerTerm::Booking::supplied);
}

double Dynamics::dissipated_power(double t, const State& x) {
  return implementation_->power(t, x, core::PowerTerm::Booking::dissipated);
}

double Dynamics::get(Variable variable, double t, const State& x) {
  core::Context& context = implementation_->at(t, x);
  return context.value_of(core::checked_variable(context.description(), variable));
}

void Dynamics::set(Input input, double value) { implementation_->free.set(input, value); }

}  // namespace bondsim

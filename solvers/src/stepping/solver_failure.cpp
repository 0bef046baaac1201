#include "solvers/src/stepping/solver_failure.hpp"

#include <numeric>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/branches.hpp"

namespace bondsim::solvers {
namespace {

/// A state past this has blown up. That a law then overflows is a symptom, and not the cause.
constexpr double blown_up = 1e30;
/// The message names this many states, but none whose error is below this share of the worst.
constexpr std::size_t most_named = 3;
constexpr double least_named_share = 1e-3;
/// A solver stops just short of a collapse. It has come to one if the load has no solution this share of the time on.
constexpr double share_to_collapse = 1e-4;

/// Throws the Error that names a constant-power load whose supply is about to collapse, if there is one.
void explain_collapse(const core::Context& context) {
  core::Context ode(context.system(), core::in_form(context.state(), false));
  std::vector<core::Var> loads = ode.mode().targets(core::Purpose::algebraic);
  std::erase_if(loads, [&](core::Var unknown) { return !core::is_load(ode.mode().equations(), unknown); });
  if (loads.empty()) return;
  const double ahead = share_to_collapse * (ode.state().time - context.system().start().time);
  std::vector<double> x = ode.state().coordinates;
  const std::span<const double> rates = ode.evaluate(core::Purpose::rates);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += std::isfinite(rates[i]) ? ahead * rates[i] : 0;
  const core::Point point = ode.at(ode.state().time + ahead, x);
  ode.require_finite(
      ode.evaluator(loads)(point), [&] { return loads; }, point);
}

/// Whether the mode solves for the argument of an exponential, as it does for the voltage of a diode.
bool has_exponential_diodes(const core::Context& context) {
  const auto mode = context.system().mode(core::in_form(context.state(), false).key);
  return mode->needs_dae_form() && std::ranges::any_of(mode->equations().laws(), [](const auto& law) {
           return law->holds(core::Op::exp) || law->holds(core::Op::expm1);
         });
}

}  // namespace

Finding solver_failure(InitialValueProblem& problem, std::vector<double> errors, Method method,
                       const std::string& why) {
  const core::Context& context = problem.context();
  const std::vector<double>& x = context.state().coordinates;
  if (std::none_of(x.begin(), x.end(), [](double value) { return std::abs(value) > blown_up; })) {
    explain_collapse(context);
    problem.explain_domain_error();
  }

  const std::vector<core::Coordinate>& coordinates = context.mode().mode().coordinates;
  const core::Structure& structure = context.system().structure();
  for (double& error : errors) error = std::isnan(error) ? core::infinity : std::abs(error);
  std::vector<std::size_t> worst(coordinates.size());
  std::iota(worst.begin(), worst.end(), 0);
  std::stable_sort(worst.begin(), worst.end(), [&](std::size_t a, std::size_t b) { return errors[a] > errors[b]; });
  worst.resize(std::min(worst.size(), most_named));
  std::vector<core::Owner> owners;
  std::vector<std::string> values;
  for (const std::size_t i : worst) {
    if (errors[i] < least_named_share * errors[worst[0]]) break;
    owners.push_back(context.description().states[coordinates[i].state].owner);
    values.push_back(structure.name(coordinates[i].state) + " = " + core::number_text(x[i]));
  }
  std::string message =
      "at t = " + core::number_text(context.state().time) + " s, the solver cannot go on: " + why + ".";
  if (!values.empty()) {
    message += "\nThe error is largest in " + core::listed(values) +
               ". Look at the laws that drive these: one may make a state grow without bound, or be singular here";
    if (method == Method::ida && has_exponential_diodes(context))
      message += ". Behind exponential diodes that all block, a level needs a leakage resistance to fix it";
  }
  Finding finding = structure.finding(Severity::error, Code::solver_failure, owners, std::move(message));
  finding.time = context.state().time;
  return finding;
}

}  // namespace bondsim::solvers

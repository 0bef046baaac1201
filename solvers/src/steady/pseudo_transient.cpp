#include "solvers/src/steady/pseudo_transient.hpp"

#include "solvers/src/steady/at_rest.hpp"

namespace bondsim::solvers {
namespace {

/// A state carries this much rounding from the largest value that it has had on the way.
constexpr double rounding_of_peak = 16 * core::epsilon;
/// A displacement counts as taken back if this share of it is left, in the mean over the coordinates.
constexpr double remaining_displacement = 1e-3;
/// A search places each state to within this share of the largest value that it has had.
constexpr double edge_accuracy = 1e-9;
/// The neighbours of a point, each within `rounding_of_peak`, that are tried in its place.
constexpr std::size_t most_neighbours = 64;

}  // namespace

PseudoTransient::PseudoTransient(core::Context& context)
    : context_(context), peaks_(context.description().states.size()) {
  if (!coordinates().empty()) restless_ = context.description().states[state(0)].owner;
}

bool PseudoTransient::is_at_rest() {
  std::vector<double> errors(coordinates().size());
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] = rounding_of_peak * peaks_[state(i)];
  core::Evaluator& rates = context_.evaluator(core::Purpose::rates);
  const auto rates_at = [&](std::span<const double> x) { return rates(context_.at(context_.state().time, x)); };
  return solvers::is_at_rest(coordinates(), errors, rates_at, rates.hidden_rounding(context_.here()));
}

bool PseudoTransient::round_to_rest() {
  const auto has_rates = [&] { return core::all_finite(context_.evaluate(core::Purpose::rates)); };
  const core::ModelState here = context_.state();
  for (std::size_t trial = 0; trial < most_neighbours; ++trial) {
    std::vector<double> x = here.coordinates;
    const double share = rounding_of_peak * static_cast<double>(trial) / most_neighbours;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += share * std::abs(x[i]) * core::scatter(trial * x.size() + i);
    context_.set_coordinates(x);
    if (has_rates() && is_at_rest()) return true;
    context_.restore(here);
  }
  return false;
}

bool PseudoTransient::is_isolated(double length) {
  follow_mode();
  std::vector<double> displacement((dae_ ? *dae_context_ : context_).mode().size());
  for (std::size_t i = 0; i < coordinates().size(); ++i) displacement[i] = context_.root_capacity(i) * core::scatter(i);
  return (dae_ ? *dae_ : *ode_).respond(length, displacement) &&
         context_.energy_norm(displacement) <
             remaining_displacement / std::sqrt(static_cast<double>(displacement.size()));
}

bool PseudoTransient::is_on_an_edge() {
  const std::size_t switches = context_.description().switches.size();
  if (switches == 0) return false;
  std::vector<double> errors(coordinates().size());
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] = edge_accuracy * peaks_[state(i)];
  const auto margins_at = [&](std::span<const double> x) {
    return context_.evaluator(core::Purpose::guards)(context_.at(context_.state().time, x)).last(switches);
  };
  const std::span<const double> exact = margins_at(coordinates());
  const std::vector<double> margins(exact.begin(), exact.end());
  const std::vector<double> changes = core::propagated_error(margins, coordinates(), errors, margins_at);
  for (std::size_t i = 0; i < switches; ++i) {
    if (std::abs(margins[i]) < changes[i]) return true;
  }
  return false;
}

void PseudoTransient::follow_mode() {
  if (mode_ == context_.mode_handle()) return;
  mode_ = context_.mode_handle();
  ode_.emplace(context_);
  dae_.reset();
  if (mode_->needs_dae_form()) dae_.emplace(dae_context_.emplace(context_.system(), in_form(context_.state(), true)));
}

std::optional<double> PseudoTransient::step(std::span<const double> from, double length) {
  follow_mode();
  std::vector<double> to = coordinates();
  if (to.empty()) return 0.0;
  std::vector<double> peaks(to.size());
  for (std::size_t i = 0; i < peaks.size(); ++i) peaks[i] = peaks_[state(i)];
  const BackwardEuler::Step step{from, length, peaks};
  if ((dae_ && step_in_dae_form(step, to)) || ode_->solve(step, to)) return accept(to);
  return std::nullopt;
}

/// The algebraic coordinates that it finds then serve the context as guesses.
bool PseudoTransient::step_in_dae_form(const BackwardEuler::Step& step, std::vector<double>& to) {
  std::ranges::copy(context_.state().discrete, dae_context_->discrete().begin());
  std::vector<double> all = dae_context_->state().coordinates;
  std::copy(to.begin(), to.end(), all.begin());
  if (!dae_->solve(step, all)) return false;
  dae_context_->set_coordinates(all);
  std::copy_n(all.begin(), to.size(), to.begin());
  for (std::size_t i = to.size(); i < all.size(); ++i) context_.guess(dae_context_->mode().coordinate(i)) = all[i];
  return true;
}

double PseudoTransient::accept(const std::vector<double>& to) {
  double largest = 0;
  for (std::size_t i = 0; i < to.size(); ++i) {
    double& peak = peaks_[state(i)];
    peak = std::max({peak, std::abs(to[i]), std::abs(coordinates()[i])});
    const double change = std::abs(to[i] - coordinates()[i]) / peak;
    if (!(change > largest)) continue;
    largest = change;
    restless_ = context_.description().states[state(i)].owner;
  }
  context_.set_coordinates(to);
  return largest;
}

}  // namespace bondsim::solvers

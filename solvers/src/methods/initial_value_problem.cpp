#include "solvers/src/methods/initial_value_problem.hpp"

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::solvers {
namespace {

/// A solver's global error is some tens of times its local one.
constexpr double overdrawn_tolerances = 100;

}  // namespace

bool InitialValueProblem::rates(double time, std::span<const double> x, std::span<double> out) {
  ++summary_.rhs_evaluations;
  const core::Point point = context().at(time, x);
  model_.derivatives(point, out);
  if (ignores_rounding_) {
    const std::vector<double> rounding = context().evaluator(core::Purpose::rates).hidden_rounding(point);
    for (std::size_t i = context().mode().mode().coordinates.size(); i < out.size(); ++i) {
      if (std::abs(out[i]) <= rounding[i]) out[i] = 0;
    }
  }
  if (core::all_finite(out)) return true;
  has_left_domain_ = true;
  if (core::all_finite(x)) undefined_at_.emplace(time, std::vector(x.begin(), x.end()));
  return false;
}

void InitialValueProblem::linearise(double time, std::span<const double> x, core::NewtonMatrix& matrix) {
  ++summary_.jacobian_evaluations;
  matrix.update(context().at(time, x));
}

void InitialValueProblem::require_amounts(double time, std::span<const double> x) {
  const std::vector<double> errors = scales_.uncertainty(x);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const core::Coordinate& coordinate = context().mode().mode().coordinates[i];
    if (x[i] >= -overdrawn_tolerances * errors[i] ||
        !std::ranges::binary_search(context().mode().unfloored_amounts(), coordinate.value))
      continue;
    const core::Structure& structure = context().system().structure();
    Finding finding = structure.finding(
        Severity::error, Code::solver_failure, std::array{structure.description().states[coordinate.state].owner},
        "by t = " + core::number_text(time) + " s, " + core::in_quotes(structure.name(coordinate.state)) +
            " has gone below 0, where its logarithm has no value. Look for a flow that goes on when nothing is left");
    finding.time = time;
    throw Error(std::move(finding));
  }
}

void InitialValueProblem::explain_domain_error() {
  // A point from before a change of form has other coordinates.
  if (!undefined_at_ || undefined_at_->second.size() != context().mode().size()) return;
  const core::Point point = context().at(undefined_at_->first, undefined_at_->second);
  context().require_finite(core::Purpose::rates, context().evaluator(core::Purpose::rates)(point), point);
}

}  // namespace bondsim::solvers

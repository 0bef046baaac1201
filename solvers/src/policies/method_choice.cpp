#include "solvers/src/policies/method_choice.hpp"

#include "core/src/system/roots.hpp"

namespace bondsim::solvers {
namespace {

/// Adams's method needs fewer evaluations than Runge–Kutta, but more steps and more work for each. That pays in a
/// model with more variables than this, or than the second number if samples or switches restart it.
constexpr std::size_t most_variables_for_runge_kutta = 1500;
constexpr std::size_t most_variables_with_restarts = 6000;
/// Radau's method factors four matrices in most steps, where BDF keeps one for many. That pays up to this many
/// coordinates, and this many rows of the matrix, which has some for the unknowns of blocks.
constexpr std::size_t most_coordinates_for_radau = 100;
constexpr std::size_t most_rows_for_radau = 400;

}  // namespace

bool suits_radau(const core::CompiledMode& mode, bool needs_multistep) {
  // Under an unbounded slope, any correction is small. Only the iteration of BDF and IDA then tests the residual too.
  return !needs_multistep && mode.size() <= most_coordinates_for_radau && mode.jacobian().size <= most_rows_for_radau &&
         !core::has_unbounded_slope(mode.sorted(), mode.targets(core::Purpose::rates));
}

Method first_method(const core::Context& context, bool needs_multistep) {
  // Where a diode blocks, the ODE form's blocks have a solution only by the luck of rounding.
  if (!needs_multistep && context.mode().needs_dae_form()) return Method::ida;
  const core::ModelDescription& description = context.description();
  const bool restarts = !description.discrete.empty() || !description.switches.empty();
  const bool is_small =
      description.equations.size() <= (restarts ? most_variables_with_restarts : most_variables_for_runge_kutta);
  return is_small && !needs_multistep ? Method::dop853 : Method::adams;
}

std::optional<MethodChange> change_after_window(Method method, const StepWindow& window, const Motion& motion) {
  const bool is_runge_kutta = method == Method::dop853;
  if (is_runge_kutta ? is_stiff_for_runge_kutta(window, motion) : is_stiff(window, motion))
    return MethodChange{Method::bdf, "the model is stiff"};
  if (is_runge_kutta && is_rough(window, motion)) return MethodChange{Method::adams, "the motion is not smooth"};
  return std::nullopt;
}

std::optional<MethodChange> change_after_failure(Method method) {
  if (method == Method::dop853) return MethodChange{Method::adams, "dop853 fails"};
  if (method == Method::adams) return MethodChange{Method::bdf, "adams fails"};
  return std::nullopt;
}

MethodChange change_after_domain_error(Method method) {
  // The stages of a rejected step lie far from the motion, which Adams's iterates may not.
  return {method == Method::dop853 ? Method::adams : Method::ida, "an implicit law has no solution at a trial state"};
}

}  // namespace bondsim::solvers

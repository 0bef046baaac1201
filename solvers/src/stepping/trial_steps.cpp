#include "solvers/src/stepping/trial_steps.hpp"

#include "solvers/src/methods/backward_euler.hpp"
#include "solvers/src/methods/dense_output_projection.hpp"
#include "solvers/src/policies/rate_noise.hpp"

namespace bondsim::solvers {
namespace {

/// A look ahead tries these shares of its duration, each from the end of the last.
constexpr std::array trial_shares{1e-3, 1e-2, 0.1, 1.0};
/// A consistent start moves no state by more than this many tolerances, which bounds its error. In a much shorter step,
/// removing an error of one tolerance from a current would take an absurd voltage.
constexpr double most_start_motion = 100;
/// Its search shortens the step by at least the first factor and at most the second, this many times.
constexpr double least_start_cut = 2;
constexpr double most_start_cut = 100;
constexpr int most_start_trials = 16;

/// The context's state; in DAE form if that suits its mode.
core::ModelState trial_start(const core::Context& context) {
  if (context.state().key.is_dae || !context.mode().needs_dae_form()) return context.state();
  core::Context copy(context.system(), context.state());
  copy.enter_form(true);
  return copy.state();
}

/// Steps from where a context is, in a copy of it.
class TrialSteps {
 public:
  TrialSteps(const core::Context& context, const ErrorScales& scales, Sources sources)
      : sources_(sources),
        start_(trial_start(context)),
        context_(context.system(), start_),
        euler_(context_),
        sizes_(scales.allowed(start_.coordinates)) {
    for (double& size : sizes_) size /= scales.rtol();
  }

  [[nodiscard]] const std::vector<double>& start() const { return start_.coordinates; }

  /// The coordinates after a step of this length, or nothing. The iteration starts from `guess`.
  std::optional<std::vector<double>> take(double length, std::vector<double> guess) {
    if (sources_ == Sources::moving) context_.set_time(start_.time + length);
    const BackwardEuler::Step step{std::span(start_.coordinates).first(sizes_.size()), length, sizes_};
    return euler_.solve(step, guess) ? std::optional(std::move(guess)) : std::nullopt;
  }

 private:
  Sources sources_;
  core::ModelState start_;
  core::Context context_;
  BackwardEuler euler_;
  std::vector<double> sizes_;
};

}  // namespace

void expect_motion(const core::Context& context, ErrorScales& scales, double duration) {
  // Beside a pole, a step can be of any size, and so large a scale would let the method leap it.
  if (has_pole_in_time(context, 2 * duration)) return;
  TrialSteps trials(context, scales, Sources::moving);
  const std::vector<double>& start = trials.start();
  std::vector<double> x = start;
  std::vector<double> sizes(context.mode().mode().coordinates.size());
  for (const double share : trial_shares) {
    x = trials.take(share * duration, x).value_or(x);
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::max(sizes[i], std::abs(x[i] - start[i]));
  }
  scales.expect(sizes, context.state().time);
}

double make_consistent(core::Context& context, const ErrorScales& scales, double longest, Sources sources) {
  const std::vector<double> start = context.state().coordinates;
  const std::vector<double> allowed = scales.allowed(start);
  if (allowed.size() == start.size()) return 0;
  TrialSteps trials(context, scales, sources);
  std::vector<double> x = start;
  double length = longest;
  for (int trial = 0; trial < most_start_trials; ++trial) {
    std::optional<std::vector<double>> end = trials.take(length, x);
    if (!end && x != start) end = trials.take(length, start);
    if (end && has_run_away(start, *end, allowed.size())) end.reset();
    double motion = end ? 0 : core::infinity;
    if (end) x = std::move(*end);
    for (std::size_t i = 0; i < allowed.size(); ++i) motion = std::max(motion, std::abs(x[i] - start[i]) / allowed[i]);
    if (motion <= most_start_motion) {
      std::copy_n(start.begin(), allowed.size(), x.begin());
      context.set_coordinates(x);
      return length;
    }
    length /= std::min(least_start_cut * motion / most_start_motion, most_start_cut);
  }
  return 0;
}

}  // namespace bondsim::solvers

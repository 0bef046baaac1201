#include <algorithm>
#include <cmath>

#include "core/src/newton/damped_newton.hpp"
#include "core/src/support/numbers.hpp"
#include "solvers/src/sundials/iteration.hpp"
#include "solvers/src/sundials/vector.hpp"

namespace bondsim::solvers {
namespace {

/// Far more than SUNDIALS's 3 or 4: a diode's voltage jumps at a corner however short the step, so failing gains
/// nothing.
constexpr int max_step_iterations = 40;
/// Factors that are dear are kept while they contract this fast.
constexpr double reusable_step_contraction = 0.2;
/// A correction within this many of the iteration's tolerances, a third of the error test's, is rounding once it has
/// stalled this often.
constexpr double rounding_tolerances = 30;
constexpr int rounding_stalls = 3;
/// An algebraic coordinate may go far from its last value in one step. It is then accurate only to this share of that
/// distance, and the others to this share.
constexpr double own_travel_share = 1e-6;
constexpr double shared_travel_share = 1e-10;
/// A tolerance below this is only the floor of a coordinate at rest, and no size to go by.
constexpr double least_meaningful_tolerance = 1e-90;

// At the 0 of a root, the slope is so steep that any correction is small. The iterates then swing from side to side, or
// stay where they are though the state should move. So the residual must be small too, or be shown to be rounding.

/// The largest residual of a state, in the iteration's tolerances. Much more would keep up a swing at high orders.
constexpr double largest_root_residual = 1;
/// A state is resolved to this share of itself, plus this share of the iteration's tolerance.
constexpr double resolved_share = 4 * core::epsilon;
constexpr double resolved_share_of_tolerance = 1e-6;
/// Damping must have its turn before a correction that stalls is taken for rounding.
constexpr int root_rounding_stalls = 8;
/// A residual is no rounding if it is above `least_size`, and a move of its state by a few resolutions changes it by
/// less than the share `least_change`.
struct ResidualTest {
  double least_size;
  double least_change;
};
/// After the first, the iteration starts again from there. After the second, it has failed.
constexpr ResidualTest doubtful_residual{30, 0.5};
constexpr ResidualTest unsolved_residual{1e4, 0.01};
/// Damping creeps up to a corner at which the slope grows by decades. This many whole steps get past a few.
constexpr int undamped_iterations = 8;

/// The equations of one implicit step, as SUNDIALS gives them through callbacks. The unknown is the correction to the
/// predicted point.
class ImplicitStep final : public IterationHandle<ImplicitStep>, private core::NonlinearSystem {
 public:
  ImplicitStep(N_Vector like, std::size_t states, StepTraits traits, const Amounts& amounts, SUNContext sundials)
      : IterationHandle(sundials),
        amounts_(amounts),
        states_(states),
        is_cheap_(traits.is_cheap),
        has_kinks_(traits.has_kinks),
        row_scale_(traits.row_scale),
        residual_(make_vector_like(like)),
        scratch_(make_vector_like(like)) {
    operations_.gettype = [](SUNNonlinearSolver) { return SUNNONLINEARSOLVER_ROOTFIND; };
    operations_.setsysfn = keep<&ImplicitStep::evaluate_>;
    operations_.setlsetupfn = keep<&ImplicitStep::factor_>;
    operations_.setlsolvefn = keep<&ImplicitStep::solve_>;
    operations_.getcuriter = [](SUNNonlinearSolver, int* iteration) { return *iteration = 0; };
    operations_.solve = [](SUNNonlinearSolver solver, N_Vector predicted, N_Vector unknown, N_Vector weights,
                           double tolerance, sunbooleantype must_factor, void* integrator) noexcept {
      of(solver).call_ = {predicted, unknown, weights, tolerance, integrator};
      return of(solver).iterate(must_factor != 0);
    };
    x_.resize(entries(like).size());
    newton_.start(x_.size(), {});
  }

 private:
  /// Gives SUNDIALS's status: above 0 to try a shorter step, below 0 to give up.
  int iterate(bool must_factor) {
    std::ranges::copy(entries(call_.unknown), x_.begin());
    start_ = x_;
    bool is_solved = converges(!must_factor && !is_cheap_) || (has_kinks_ && converges_undamped());
    if (is_solved && leaves_root(doubtful_residual)) {
      start_ = x_;
      if (!converges(false)) is_solved = evaluate(x_ = start_);
      is_solved = is_solved && !leaves_root(unsolved_residual);
    }
    if (call_.fatal_status != 0) return call_.fatal_status;
    if (!is_solved || !amounts_.constrain(entries(call_.predicted), x_, entries(call_.weights)))
      return SUN_NLS_CONV_RECVR;
    std::ranges::copy(x_, entries(call_.unknown).begin());
    return 0;
  }

  bool converges(bool has_factors) {
    least_residual_ = core::infinity;
    if (newton_.solve(*this, x_,
                      {.max_iterations = max_step_iterations,
                       .least_damping = least_step_damping,
                       .max_growth = most_step_growth,
                       .reuse_below = is_cheap_ ? 0 : reusable_step_contraction,
                       .has_factors = has_factors}))
      return true;
    if (least_residual_ == core::infinity) return false;
    x_ = best_;
    return evaluate(x_);
  }

  bool converges_undamped() {
    x_ = start_;
    std::vector<double> correction(x_.size());
    own_weights_.resize(x_.size());
    for (int i = 0; i < undamped_iterations && evaluate(x_) && linearise(x_) && solve(correction); ++i) {
      weigh(x_, correction, own_weights_);
      const bool is_solved = is_converged(x_, correction);
      std::ranges::transform(x_, correction, x_.begin(), std::plus{});
      if (is_solved) return true;
    }
    return false;
  }

  /// That of a state, in the iteration's tolerances.
  [[nodiscard]] double scaled_residual(std::size_t i) const {
    return *row_scale_ * entries(residual_.get())[i] * entries(call_.weights)[i] / call_.tolerance;
  }

  [[nodiscard]] double largest_residual() const {
    double largest = 0;
    for (std::size_t i = 0; i < states_; ++i) largest = std::max(largest, std::abs(scaled_residual(i)));
    return largest;
  }

  [[nodiscard]] bool has_large_residual() const {
    return row_scale_ != nullptr && largest_residual() > largest_root_residual;
  }

  [[nodiscard]] double resolution(std::size_t i, double x) const {
    return resolved_share * std::abs(entries(call_.predicted)[i] + x) +
           resolved_share_of_tolerance * call_.tolerance / entries(call_.weights)[i];
  }

  /// Moves each state that has a large residual a little against it. If one of those residuals stays, only the slope
  /// has held that state, and x_ is left there, where the slope is finite.
  bool leaves_root(ResidualTest test) {
    if (!has_large_residual()) return false;
    std::vector<double> moved = x_;
    std::vector<std::pair<std::size_t, double>> large;
    for (std::size_t i = 0; i < states_; ++i) {
      const double residual = scaled_residual(i);
      if (std::abs(residual) <= test.least_size) continue;
      large.emplace_back(i, residual);
      // Unequal moves part two states that are at rest together.
      moved[i] -= std::copysign((3 + core::scatter(i)) * resolution(i, x_[i]), residual);
    }
    const auto stays = [&](const auto& row) {
      return std::abs(scaled_residual(row.first) / row.second - 1) < test.least_change;
    };
    if (large.empty() || !evaluate(moved) || std::ranges::none_of(large, stays)) return false;
    x_ = std::move(moved);
    return true;
  }

  bool succeeds(int status) {
    if (status < 0) call_.fatal_status = status;
    return status == 0;
  }

  bool evaluate(std::span<const double> x) override {
    if (call_.fatal_status != 0) return false;
    std::ranges::copy(x, entries(call_.unknown).begin());
    return succeeds(evaluate_(call_.unknown, residual_.get(), call_.integrator));
  }

  bool linearise(std::span<const double> /*x*/) override {
    sunbooleantype is_current = SUNFALSE;
    return call_.fatal_status == 0 && succeeds(factor_(SUNTRUE, &is_current, call_.integrator));
  }

  bool solve(std::span<double> correction) override {
    N_VScale(-1, residual_.get(), scratch_.get());
    if (!succeeds(solve_(scratch_.get(), call_.integrator))) return false;
    std::ranges::copy(entries(scratch_.get()), correction.begin());
    return true;
  }

  void weigh(std::span<const double> x, std::span<const double> correction, std::span<double> weights) override {
    weights_ = weights;
    std::ranges::copy(entries(call_.weights), weights.begin());
    const auto travel = [&](std::size_t i) { return std::abs(x[i]) + std::abs(correction[i]); };
    double furthest = 0;
    double loosest = 0;
    for (std::size_t i = states_; i < weights.size(); ++i) {
      furthest = std::max(furthest, travel(i));
      loosest = std::max(loosest, 1 / weights[i]);
    }
    // Far up an exponential, one coordinate may be thrown out by a hundred decades. That must not make the rest look
    // solved.
    double shared = shared_travel_share * furthest;
    if (loosest > least_meaningful_tolerance) shared = std::min(shared, loosest);
    for (std::size_t i = states_; i < weights.size(); ++i)
      weights[i] = 1 / (1 / weights[i] + own_travel_share * travel(i) + shared);
  }

  /// The weighted root mean square, over the iteration's tolerance.
  [[nodiscard]] double in_tolerances(std::span<const double> correction) const {
    return weighted_rms(correction, weights_) / call_.tolerance;
  }

  bool is_converged(std::span<const double> x, std::span<const double> correction) override {
    if (!(in_tolerances(correction) <= 1)) return false;
    if (!has_large_residual()) return true;
    keep_if_best(x);
    for (std::size_t i = 0; i < states_; ++i) {
      if (std::abs(correction[i]) > resolution(i, x[i])) return false;
    }
    return true;
  }

  bool is_rounding(std::span<const double> x, std::span<const double> correction, int stalls) override {
    if (stalls < rounding_stalls || !(in_tolerances(correction) <= rounding_tolerances)) return false;
    if (!has_large_residual()) return true;
    keep_if_best(x);
    return stalls >= root_rounding_stalls;
  }

  void keep_if_best(std::span<const double> x) {
    const double residual = largest_residual();
    if (residual >= least_residual_) return;
    least_residual_ = residual;
    best_.assign(x.begin(), x.end());
  }

  struct Call {
    N_Vector predicted = nullptr;
    N_Vector unknown = nullptr;
    N_Vector weights = nullptr;
    double tolerance = 0;
    void* integrator = nullptr;
    int fatal_status = 0;
  };

  const Amounts& amounts_;
  SUNNonlinSolSysFn evaluate_ = nullptr;
  SUNNonlinSolLSetupFn factor_ = nullptr;
  SUNNonlinSolLSolveFn solve_ = nullptr;
  Call call_;
  std::size_t states_;
  bool is_cheap_;
  bool has_kinks_;
  const double* row_scale_;
  Vector residual_;
  Vector scratch_;
  core::DampedNewton newton_;
  std::vector<double> x_;
  std::vector<double> start_;
  std::vector<double> own_weights_;
  std::span<const double> weights_;
  /// Of the iterates with a small correction and a large residual, the best. It serves if the iteration then fails.
  std::vector<double> best_;
  double least_residual_ = core::infinity;
};

}  // namespace

Iteration make_damped_newton(N_Vector like, std::size_t states, StepTraits traits, const Amounts& amounts,
                             SUNContext sundials) {
  return ImplicitStep::own(std::make_unique<ImplicitStep>(like, states, traits, amounts, sundials));
}

}  // namespace bondsim::solvers

#include <optional>

#include "core/src/newton/homotopy.hpp"
#include "core/src/program/evaluator.hpp"
#include "core/src/program/root_search.hpp"

namespace bondsim::core {
namespace {

/// A correction is negligible within `relative` of each unknown, or within `overall` of the largest.
struct Accuracy {
  double relative;
  double overall;
};
/// Some 50 roundings. `overall` ends the search for an unknown whose root is 0.
constexpr Accuracy full_accuracy{1e-14, 1e-22};
/// What iterative refinement of a linear block is worth going on for.
constexpr Accuracy refined_accuracy{1e-14, 1e-18};
/// Enough where corrections have stopped shrinking, as they do in a block that is ill-conditioned.
constexpr Accuracy stalled_accuracy{1e-9, 1e-13};
/// At a double root the unknowns only halve, and never become accurate relative to themselves.
constexpr Accuracy double_root_accuracy{1e-14, 1e-12};
constexpr int double_root_trials = 60;

/// A steep law magnifies the rounding of its argument: a residual of this many roundings may be the least there is.
constexpr double magnified_roundings = 1e3;
/// Past this many trials, residuals that are only rounding count as 0. Chasing the rounding of large terms may be what
/// keeps a row of small ones unsolved.
constexpr int lingering_trials = 10;
/// A solution leaves less than this share of the block's largest term, or of its first residuals. Far enough out, any
/// correction is negligible beside the unknowns, so that test alone would accept a search that has run away.
constexpr double largest_residual_share = 1e-6;

/// Where pipes are at rest, the Jacobian is all but singular, and rounding may defeat every attempt. A trial will then
/// do whose residuals are within this share of the block's largest term, both there and at the guess.
constexpr double last_resort_share = 16 * epsilon;

/// Down an exponential, an iteration gains only a factor of e, and a double's range holds 700 of those.
constexpr int max_trials = 1000;
/// From a guess far off, the first correction can be too long by as many decades.
constexpr double least_block_damping = 1e-30;
/// Only a block larger than this gains by keeping its factors, and only while they contract this fast.
constexpr std::size_t largest_refactored = 16;
constexpr double reusable_contraction = 0.01;
constexpr int most_refinements = 2;

/// What is tried in turn when the iteration fails from the last solution.
struct Attempt {
  enum class Strategy : std::uint8_t { damped, limited, homotopy };
  Strategy strategy;
  double size;  ///< Of the guess. It is not always 0, as f |f| has no slope there, and log(e) no value.
};
constexpr std::array<Attempt, 8> attempts{{{Attempt::Strategy::limited, 0},
                                           {Attempt::Strategy::damped, 0},
                                           {Attempt::Strategy::damped, 1e-3},
                                           {Attempt::Strategy::damped, 1},
                                           {Attempt::Strategy::damped, -1e-3},
                                           {Attempt::Strategy::damped, 1e3},
                                           {Attempt::Strategy::damped, 1e-9},
                                           {Attempt::Strategy::homotopy, 1e-3}}};

/// Solves a block of several unknowns. The workspace holds its residuals' terms and its Jacobian's entries.
class BlockSearch final : public RootSearch, private NonlinearSystem {
 public:
  explicit BlockSearch(const BlockLayout& block)
      : block_(block),
        count_(block.guesses.size()),
        lu_(Lu::create(block.size, block.places)),
        entries_(block.entries.size()),
        residuals_(count_),
        solution_(block.size) {}

  void start(std::span<double> workspace, bool is_near) override {
    const std::span<double> z = workspace.subspan(block_.first_unknown, count_);
    if (block_.is_linear) std::fill(z.begin(), z.end(), 0.0);
    attempts_made_ = 0;
    trials_ = 0;
    best_residual_ = infinity;
    is_final_ = false;
    homotopy_.reset();
    if (!block_.is_linear) start_newton(has_factors_ && is_near, nullptr);
  }

  bool step(std::span<double> workspace) override {
    workspace_ = workspace;
    const std::span<double> z = workspace.subspan(block_.first_unknown, count_);
    if (std::isnan(z[0]) || is_final_ || read_residuals()) return true;
    if (!block_.is_linear && !homotopy_) keep_if_best(z);
    ++trials_;
    if (block_.is_linear) return refine(z);
    const bool is_limited =
        attempts_made_ > 0 && attempts.at(attempts_made_ - 1).strategy == Attempt::Strategy::limited;
    // The limiter takes about three trials an iteration.
    DampedNewton::Status status =
        trials_ > (is_limited ? 3 : 1) * max_trials ? DampedNewton::Status::failed : newton_.next(*this, z);
    if (homotopy_ && status != DampedNewton::Status::running) {
      status = homotopy_->next(status == DampedNewton::Status::converged, z);
      start_newton(false, nullptr);
    }
    if (status == DampedNewton::Status::failed) start_next_attempt(z);
    return status == DampedNewton::Status::converged;
  }

 private:
  void start_newton(bool has_factors, SlopeLimiter* limiter) {
    const bool reuses = block_.size > largest_refactored && limiter == nullptr;
    newton_.start(count_, {.max_iterations = max_trials,
                           .least_damping = least_block_damping,
                           .reuse_below = reuses ? reusable_contraction : 0,
                           .has_factors = reuses && has_factors,
                           .limiter = limiter});
  }

  void start_next_attempt(std::span<double> z) {
    if (attempts_made_ == attempts.size()) {
      is_final_ = best_residual_ < infinity;
      if (!is_final_) best_.assign(count_, not_a_number);
      std::ranges::copy(best_, z.begin());
      return;
    }
    const auto [strategy, size] = attempts.at(attempts_made_++);
    for (std::size_t i = 0; i < count_; ++i) z[i] = size * std::abs(scatter(i));
    trials_ = 0;
    if (strategy == Attempt::Strategy::homotopy) homotopy_.emplace(z);
    start_newton(false, strategy == Attempt::Strategy::limited ? &limiter_.emplace(block_.places) : nullptr);
  }

  void keep_if_best(std::span<const double> z) {
    if (trials_ == 0 && attempts_made_ == 0) first_term_ = largest_term_;
    const double allowed = last_resort_share * std::min(first_term_, largest_term_);
    if (!(largest_residual_ < std::min(allowed, best_residual_)) || !all_finite(residuals_)) return;
    best_residual_ = largest_residual_;
    best_.assign(z.begin(), z.end());
  }

  /// True if they are all rounding.
  bool read_residuals() {
    bool is_solved = true;
    is_nearly_solved_ = true;
    largest_term_ = largest_residual_ = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const Residual r = residual(block_, i, workspace_);
      residuals_[i] = trials_ > lingering_trials && r.is_rounding() ? 0 : r.value;
      is_solved = is_solved && r.is_rounding();
      is_nearly_solved_ = is_nearly_solved_ && r.is_rounding(magnified_roundings);
      largest_term_ = std::max(largest_term_, r.magnitude);
    }
    if (homotopy_) {
      // Newton's homotopy, F(z) = (1 − s) F(z₀). Its short strides do not leap over the stretch between two kinks, as
      // where a valve opens, of which the slopes on either side say nothing.
      if (trials_ == 0) first_residuals_ = residuals_;
      for (std::size_t i = 0; i < count_; ++i) residuals_[i] -= (1 - homotopy_->parameter()) * first_residuals_[i];
    }
    for (const double value : residuals_) largest_residual_ = std::max(largest_residual_, std::abs(value));
    if (trials_ == 0) first_residual_ = largest_residual_;
    return is_solved;
  }

  /// A linear block: one solve, then iterative refinement where that gains something.
  bool refine(std::span<double> z) {
    if (trials_ > 1 + most_refinements) return true;
    if ((trials_ == 1 && !linearise(z)) || !solve_residuals()) {
      std::fill(z.begin(), z.end(), not_a_number);
      return false;
    }
    if (trials_ > 1 && is_negligible(z, solution_, refined_accuracy)) return true;
    for (std::size_t i = 0; i < count_; ++i) z[i] += solution_[i];
    return false;
  }

  bool evaluate(std::span<const double> /*z*/) override { return all_finite(residuals_); }

  bool linearise(std::span<const double> /*z*/) override {
    bool is_same = has_factors_;
    for (std::size_t i = 0; i < entries_.size() && !(has_factors_ && block_.is_constant); ++i) {
      // A square root has no slope at exactly 0; the last one that it had will do.
      const double entry = workspace_[block_.entries[i]];
      if (!std::isfinite(entry) && entries_[i] != 0 && !block_.is_linear) continue;
      is_same = is_same && entries_[i] == entry;
      entries_[i] = std::isfinite(entry) || block_.is_linear ? entry : 0;
    }
    has_factors_ = is_same || lu_->factor(entries_);
    return has_factors_;
  }

  bool solve_residuals() {
    std::fill(std::transform(residuals_.begin(), residuals_.end(), solution_.begin(), std::negate{}), solution_.end(),
              0.0);
    lu_->solve(solution_);
    return all_finite(solution_);
  }

  bool solve(std::span<double> correction) override {
    const bool is_finite = solve_residuals();
    std::copy_n(solution_.begin(), count_, correction.begin());
    return is_finite;
  }

  static bool is_negligible(std::span<const double> z, std::span<const double> correction, Accuracy accuracy) {
    double largest = 0;
    for (const double value : z) largest = std::max(largest, std::abs(value));
    for (std::size_t i = 0; i < z.size(); ++i) {
      if (std::abs(correction[i]) > std::max(accuracy.relative * std::abs(z[i]), accuracy.overall * largest))
        return false;
    }
    return true;
  }

  [[nodiscard]] bool has_small_residual(std::span<const double> z) const {
    double size = std::max(largest_term_, first_residual_);
    // A law that is steep beside an offset has terms that cancel inside it: slope times unknown shows them.
    for (std::size_t i = 0; i < entries_.size() && largest_residual_ > largest_residual_share * size; ++i) {
      if (block_.places[i].column < count_) size = std::max(size, std::abs(entries_[i] * z[block_.places[i].column]));
    }
    return largest_residual_ <= largest_residual_share * size;
  }

  bool is_converged(std::span<const double> z, std::span<const double> correction) override {
    return is_negligible(z, correction, trials_ > double_root_trials ? double_root_accuracy : full_accuracy) &&
           has_small_residual(z);
  }

  bool is_rounding(std::span<const double> z, std::span<const double> correction, int /*stalls*/) override {
    return is_nearly_solved_ || (is_negligible(z, correction, stalled_accuracy) && has_small_residual(z));
  }

  std::span<const double> slopes(std::span<const double> /*z*/) override {
    slopes_.clear();
    for (const Slot slot : block_.entries) slopes_.push_back(workspace_[slot]);
    return slopes_;
  }

  const BlockLayout& block_;
  std::size_t count_;
  std::span<const double> workspace_;
  std::unique_ptr<Lu> lu_;
  std::vector<double> entries_;  ///< Those that were last factored.
  bool has_factors_ = false;
  std::vector<double> residuals_;
  std::vector<double> solution_;  ///< The correction, then that of the intermediate variables.
  double largest_term_ = 0;
  double largest_residual_ = 0;
  double first_residual_ = 0;  ///< The largest at the start of the attempt.
  bool is_nearly_solved_ = false;

  double first_term_ = 0;     ///< The largest at the guess.
  std::vector<double> best_;  ///< The trial that will do as a last resort, if its residual is finite.
  double best_residual_ = infinity;
  bool is_final_ = false;

  DampedNewton newton_;
  int trials_ = 0;  ///< In this attempt.
  std::size_t attempts_made_ = 0;
  std::optional<SlopeLimiter> limiter_;
  std::vector<double> slopes_;
  std::optional<Homotopy> homotopy_;
  std::vector<double> first_residuals_;
};

}  // namespace

std::unique_ptr<RootSearch> block_search(const BlockLayout& block) { return std::make_unique<BlockSearch>(block); }

}  // namespace bondsim::core

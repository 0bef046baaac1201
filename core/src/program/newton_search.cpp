#include "core/src/program/evaluator.hpp"
#include "core/src/program/root_search.hpp"
#include "core/src/program/slope_limiter.hpp"

namespace bondsim::core {
namespace {

/// A step is damped until the correction that the same Jacobian gives at its end is shorter than the step was.
/// That test needs no scale for the residuals, which may be in any units.
class NewtonSearch final : public RootSearch {
 public:
  explicit NewtonSearch(const BlockLayout& block)
      : block_(block),
        count_(block.guesses.size()),
        lu_(Lu::create(block.size, block.places)),
        entries_(block.entries.size()),
        residuals_(count_),
        correction_(block.size),
        base_(count_),
        direction_(count_),
        limiter_(block.places) {}

  void start(std::span<double> workspace, std::span<const double> guesses) override {
    for (std::size_t i = 0; i < count_; ++i) unknowns(workspace)[i] = block_.is_linear ? 0 : guesses[block_.guesses[i]];
    trials_ = 0;
    restarts_ = 0;
    damping_ = 0;
  }

  bool step(std::span<double> workspace) override {
    const std::span<double> z = unknowns(workspace);
    if (std::isnan(z[0])) return true;
    bool is_solved = true;
    is_nearly_solved_ = true;
    largest_magnitude_ = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const Residual r = residual(block_, i, workspace);
      // Where the iteration lingers, chasing the rounding of large terms may be what keeps a row of small ones
      // unsolved.
      residuals_[i] = trials_ > 10 && r.is_rounding() ? 0 : r.value;
      is_solved = is_solved && r.is_rounding();
      is_nearly_solved_ = is_nearly_solved_ && r.is_rounding(1e3);
      largest_magnitude_ = std::max(largest_magnitude_, r.magnitude);
    }
    if (is_solved) return true;
    ++trials_;
    if (block_.is_linear) return refine(workspace, z);
    return restarts_ == 1 ? iterate_limited(workspace, z) : iterate(workspace, z);
  }

 private:
  static constexpr int max_trials = 1000;
  static constexpr int max_restarts = 8;

  [[nodiscard]] std::span<double> unknowns(std::span<double> workspace) const {
    return workspace.subspan(block_.first_unknown, count_);
  }

  bool factor(std::span<const double> workspace) {
    bool is_same = has_factors_;
    for (std::size_t i = 0; i < entries_.size() && !(has_factors_ && block_.is_constant); ++i) {
      // A root has no slope at exactly 0; the last one that it had will do.
      const double entry = workspace[block_.entries[i]];
      if (!std::isfinite(entry) && entries_[i] != 0 && !block_.is_linear) continue;
      is_same = is_same && entries_[i] == entry;
      entries_[i] = std::isfinite(entry) || block_.is_linear ? entry : 0;
    }
    has_factors_ = is_same || lu_->factor(entries_);
    return has_factors_;
  }

  /// correction = −J⁻¹ r, with the factors at hand.
  bool correct() {
    std::fill(correction_.begin(), correction_.end(), 0.0);
    std::transform(residuals_.begin(), residuals_.end(), correction_.begin(), std::negate{});
    lu_->solve(correction_);
    return all_finite(correction_);
  }

  /// Whether the correction is within `relative` of each unknown, or within `overall` of the largest.
  [[nodiscard]] bool is_negligible(std::span<const double> z, double relative, double overall) const {
    double largest = 0;
    for (const double value : z) largest = std::max(largest, std::abs(value));
    for (std::size_t i = 0; i < count_; ++i) {
      if (std::abs(correction_[i]) > std::max(relative * std::abs(z[i]), overall * largest)) return false;
    }
    return true;
  }

  /// The correction's length over the undamped step's.
  [[nodiscard]] double contraction() const {
    const auto size = [&](std::size_t i) { return std::abs(base_[i]) + std::abs(direction_[i]); };
    double largest = 0;
    for (std::size_t i = 0; i < count_; ++i) largest = std::max(largest, size(i));
    double after = 0;
    double before = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const double weight = 1 / std::max(size(i), 1e-3 * largest);
      after += (correction_[i] * weight) * (correction_[i] * weight);
      before += (direction_[i] * weight) * (direction_[i] * weight);
    }
    return std::sqrt(after / before);
  }

  [[nodiscard]] bool turns_back() const {
    double along = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const double size = std::abs(base_[i]) + std::abs(direction_[i]);
      if (size > 0) along += (correction_[i] / size) * (direction_[i] / size);
    }
    return along < 0;
  }

  /// A linear block: one solve, then iterative refinement where that gains something.
  bool refine(std::span<const double> workspace, std::span<double> z) {
    if (trials_ > 3) return true;
    if ((trials_ == 1 && !factor(workspace)) || !correct()) return give_up(z);
    if (trials_ > 1 && is_negligible(z, 1e-14, 1e-18)) return true;
    for (std::size_t i = 0; i < count_; ++i) z[i] += correction_[i];
    return false;
  }

  bool iterate(std::span<const double> workspace, std::span<double> z) {
    if (trials_ > max_trials) return restart(z);
    // Old factors serve while they converge fast; only a large block gains by it.
    const bool may_reuse = block_.size > 16 && has_factors_;
    bool reuses = may_reuse && trials_ == 1 && restarts_ == 0;
    if (damping_ > 0) {
      const double ratio = correct() ? contraction() : infinity;
      if (ratio < infinity && is_fresh_ &&
          (ratio > 0.9 ? is_negligible(z, 1e-9, 1e-13) : is_negligible(z, 1e-14, 1e-22))) {
        return true;
      }
      if (ratio < 0.01 && is_negligible(z, 1e-14, 1e-22)) return true;
      // A steep law magnifies the rounding of its argument.
      if (!(ratio < 0.5) && is_nearly_solved_) return true;
      const bool is_worse = creeps() ? !(ratio < infinity) : !(ratio < 1) || (ratio > 0.5 && turns_back());
      if (is_worse) return is_fresh_ ? damp(z, ratio) : take_back(z);
      reuses = may_reuse && ratio < 0.01;
    }
    if ((!reuses && !factor(workspace)) || !correct()) return restart(z);
    // At a double root the unknowns only halve, and never become accurate relative to themselves.
    if (!reuses && is_negligible(z, 1e-14, trials_ > 60 ? 1e-12 : 1e-22)) return true;
    is_fresh_ = !reuses;
    std::copy(z.begin(), z.end(), base_.begin());
    std::copy_n(correction_.begin(), count_, direction_.begin());
    return move(z, creeps() ? short_share() : 1);
  }

  /// The last attempt takes short steps, and all of them. A long one may leap over the stretch between two kinks, as
  /// where a valve opens, of which the slopes on either side say nothing.
  [[nodiscard]] bool creeps() const { return restarts_ == max_restarts; }

  /// The share of the step that changes the unknowns by a fifth of the largest, at most.
  [[nodiscard]] double short_share() const {
    double length = 0;
    double size = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      length = std::max(length, std::abs(direction_[i]));
      size = std::max(size, std::abs(base_[i]));
    }
    return size > 0 ? std::min(1.0, 0.2 * size / length) : 1;
  }

  /// For networks of exponentials, where the damped iteration has failed.
  bool iterate_limited(std::span<const double> workspace, std::span<double> z) {
    if (trials_ > 3 * max_trials) return restart(z);
    slopes_.clear();
    for (const Slot slot : block_.entries) slopes_.push_back(workspace[slot]);
    if (trials_ > 1 && !limiter_.accepts(z, slopes_)) return false;
    if (!factor(workspace) || !correct()) return restart(z);
    double length = 0;
    for (std::size_t i = 0; i < count_; ++i) length = std::max(length, std::abs(correction_[i]));
    const bool has_stalled = trials_ > 1 && length > last_length_ / 2;
    last_length_ = length;
    const bool is_noise = is_nearly_solved_ || is_negligible(z, 1e-9, 1e-13) || length < 1e-14 * largest_magnitude_;
    if (has_stalled ? is_noise : is_negligible(z, 1e-14, 1e-22)) return true;
    limiter_.begin(z, correction_, slopes_);
    return false;
  }

  bool move(std::span<double> z, double damping) {
    damping_ = damping;
    for (std::size_t i = 0; i < count_; ++i) z[i] = base_[i] + damping * direction_[i];
    return false;
  }

  bool take_back(std::span<double> z) { return move(z, 0); }

  bool damp(std::span<double> z, double ratio) {
    return damping_ < 1e-30 ? restart(z) : move(z, damping_ * (ratio > 1e3 ? 0.2 : 0.5));
  }

  /// Starts again from 0, the first time with limited steps, then from points around it: f |f| has no slope at 0, and
  /// log(e) no value.
  bool restart(std::span<double> z) {
    constexpr std::array<double, max_restarts> sizes{0, 0, 1e-3, 1, -1e-3, 1e3, 1e-9, 1e-3};
    if (restarts_ == max_restarts) return give_up(z);
    const double size = sizes.at(static_cast<std::size_t>(restarts_++));
    for (std::size_t i = 0; i < count_; ++i) z[i] = size * std::abs(scatter(i));
    trials_ = 0;
    damping_ = 0;
    return false;
  }

  static bool give_up(std::span<double> z) {
    std::fill(z.begin(), z.end(), not_a_number);
    return false;
  }

  const BlockLayout& block_;
  std::size_t count_;
  std::unique_ptr<Lu> lu_;
  std::vector<double> entries_;
  std::vector<double> residuals_;
  std::vector<double> correction_;
  std::vector<double> base_;
  std::vector<double> direction_;
  SlopeLimiter limiter_;
  std::vector<double> slopes_;
  double last_length_ = 0;
  double largest_magnitude_ = 0;  ///< Of the terms of a residual.
  bool is_nearly_solved_ = false;
  double damping_ = 0;  ///< The trial is base + damping · direction; 0 before the first step.
  int trials_ = 0;
  int restarts_ = 0;
  bool has_factors_ = false;
  bool is_fresh_ = false;  ///< The direction came from the Jacobian at the base.
};

}  // namespace

std::unique_ptr<RootSearch> newton_search(const BlockLayout& block) { return std::make_unique<NewtonSearch>(block); }

}  // namespace bondsim::core

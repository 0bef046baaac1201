#pragma once

#include <Eigen/Core>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "solvers/src/methods/stage_rule.hpp"

namespace bondsim::solvers {

/// Integrates many powers over a run, each to a relative accuracy of its own. It tries three rules for a step:
///  1. Adams–Moulton quadrature: the polynomial through the powers at the ends of the last few steps. All powers share
///     its weights, and it costs no evaluation beyond that at the end of the step.
///  2. The same with one more sample, in the middle of the step.
///  3. Adaptive Clenshaw–Curtis quadrature on the solver's dense output.
/// For a long step, Lobatto's rule and its Kronrod extension on the dense output take the place of the first two; for a
/// whole step of a collocation method, the rule of its stages does.
class Works {
 public:
  using Powers = std::function<std::span<const double>(double clock)>;

  /// Memory for the adaptive quadrature. It carries nothing from one step to the next.
  struct Scratch {
    std::vector<std::array<Eigen::ArrayXd, 7>> levels;  ///< The rule's inner samples at each depth of bisection.
    Eigen::ArrayXd errors;
    std::vector<std::array<double, StageRule::sum_count>> sums;  ///< Of each power.
    std::size_t bisections = 0;
  };

  /// The most samples within a long step, unless it needs the third rule.
  static constexpr std::size_t lobatto_samples = 5;

  /// `accuracy` is relative to each power's recent and mean size.
  Works(std::size_t count, double accuracy);

  /// Forgets the earlier samples, at the start or after a jump. `powers` are those from now on.
  void restart(std::span<const double> powers);
  /// Adds the step from the clock `from` to `to`, at whose end the powers are `last`. See Step for the last two.
  void advance(double from, double to, std::span<const double> last, const Powers& powers_at, Scratch& scratch,
               bool is_long = false, const StageRule* stages = nullptr);
  /// Adds a step whose works are known.
  void book(const Eigen::ArrayXd& increments);
  /// Adds the work of an impulse.
  void add(std::size_t which, double energy);
  /// From now on, no error estimate below these powers calls for a finer rule.
  void allow_noise(const Eigen::ArrayXd& noise) { noise_ = noise_.max(noise); }

  void set_accuracy(double accuracy) { accuracy_ = accuracy; }

  [[nodiscard]] const Eigen::ArrayXd& net() const { return net_; }
  /// ∫|power| dt, roughly.
  [[nodiscard]] const Eigen::ArrayXd& gross() const { return gross_; }
  /// What the last step added.
  [[nodiscard]] const Eigen::ArrayXd& increments() const { return increments_; }
  /// The error estimates of that, as mean powers over the step.
  [[nodiscard]] const Eigen::ArrayXd& errors() const { return errors_; }

 private:
  /// The polynomial's degree is one less. A low degree would send most steps to the third rule. The value is empirical.
  static constexpr std::size_t max_points = 9;
  using Weights = std::array<double, max_points>;

  [[nodiscard]] const Eigen::ArrayXd& sample(std::size_t age) const {
    return history_.at((newest_ + age) % max_points);
  }
  void push(std::span<const double> powers, double length);
  bool try_polynomial(double length, double accuracy, const double* middle);
  bool try_stages(double from, double to, const StageRule& rule, const Powers& powers_at, Scratch& scratch);
  bool try_lobatto(double from, double length, const Powers& powers_at, Scratch& scratch);
  void refine(double from, double to, const Eigen::ArrayXd& left, const Eigen::ArrayXd& right, const Powers& powers_at,
              Scratch& scratch, std::size_t depth);

  double accuracy_;
  Eigen::ArrayXd net_;
  Eigen::ArrayXd gross_;
  Eigen::ArrayXd increments_;
  Eigen::ArrayXd errors_;
  Eigen::ArrayXd noise_;  ///< The error, as a power, that bisection could not reduce.
  std::array<Eigen::ArrayXd, max_points> history_;
  Weights ages_{};  ///< How long before the newest each sample was taken.
  std::size_t newest_ = 0;
  std::size_t points_ = 0;
  double elapsed_ = 0;
  double floor_ = 0;  ///< The least size against which the error of a power is measured.
};

}  // namespace bondsim::solvers

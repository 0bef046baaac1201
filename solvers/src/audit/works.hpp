#pragma once

#include <Eigen/Core>
#include <array>
#include <functional>
#include <span>

namespace bondsim::solvers {

/// Integrates many powers over a run. A step normally costs no evaluation beyond that at its end: all powers share
/// the weights of a polynomial through the last few steps. Where that is too coarse for any one of them, on its own
/// scale, the middle of the step joins them; failing that, the step is integrated adaptively on the interpolant.
class Works {
 public:
  using Powers = std::function<std::span<const double>(double clock)>;

  /// `accuracy` is relative to each power's recent and mean size.
  Works(std::size_t count, double accuracy);

  /// Starts a smooth stretch, at which the powers are these.
  void restart(std::span<const double> powers);
  /// Adds the step from the clock `from` to `to`, at whose end the powers are `last`.
  void advance(double from, double to, std::span<const double> last, const Powers& powers_at);
  /// Adds a step whose works are known.
  void book(const Eigen::ArrayXd& increments);
  void add(std::size_t which, double energy);

  [[nodiscard]] const Eigen::ArrayXd& net() const { return net_; }
  /// ∫|power| dt, roughly.
  [[nodiscard]] const Eigen::ArrayXd& gross() const { return gross_; }
  /// What the last step added.
  [[nodiscard]] const Eigen::ArrayXd& increments() const { return increments_; }

 private:
  static constexpr std::size_t max_points = 9;
  using Weights = std::array<double, max_points>;

  [[nodiscard]] const Eigen::ArrayXd& sample(std::size_t age) const {
    return history_.at((newest_ + age) % max_points);
  }
  void push(std::span<const double> powers, double length);
  bool extrapolate(double length, double accuracy, const double* middle);
  void refine(double from, double to, const Eigen::ArrayXd& left, const Eigen::ArrayXd& right, const Powers& powers_at,
              std::size_t depth);

  double accuracy_;
  Eigen::ArrayXd net_;
  Eigen::ArrayXd gross_;
  Eigen::ArrayXd increments_;
  Eigen::ArrayXd noise_;  ///< What refining could not get rid of, as a power.
  std::array<Eigen::ArrayXd, max_points> history_;
  Weights ages_{};  ///< How long before the newest each sample was taken.
  std::size_t newest_ = 0;
  std::size_t points_ = 0;
  double elapsed_ = 0;
  double floor_ = 0;

  std::vector<std::array<Eigen::ArrayXd, 7>> levels_;  ///< The inner samples at each depth of refinement.
  Eigen::ArrayXd errors_;
  std::size_t pieces_ = 0;
};

}  // namespace bondsim::solvers

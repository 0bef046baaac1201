#pragma once

#include "solvers/src/audit/works.hpp"
#include "solvers/src/stepping/step.hpp"

namespace bondsim::solvers {

/// The balance of each storage by itself: what its energy has changed by within steps, less the work at its own ports.
/// The arrays have an entry for each store.
class StorageBalances {
 public:
  /// `rtol` is that of the solver.
  StorageBalances(std::size_t count, double rtol);

  /// Takes the powers at the ports, at the start or after a jump.
  void restart(std::span<const double> powers) { works_.restart(finite(powers)); }
  /// Integrates those powers over a step, as Works::advance() does. `changes` are those of the energies.
  void advance(const Step& step, std::span<const double> last, const Works::Powers& powers_at,
               const Eigen::ArrayXd& changes, Works::Scratch& scratch);
  /// Takes how far the solver's error moves the `powers` now. It stands for the time since it was last measured.
  void set_uncertainty(std::span<const double> powers, std::span<const double> uncertainty);

  /// The largest |residual| so far.
  [[nodiscard]] const Eigen::ArrayXd& peaks() const { return peaks_; }
  /// How much of that the works may be off by. Infinite where a power was not finite.
  [[nodiscard]] const Eigen::ArrayXd& doubts() const { return doubts_; }
  /// The energy that has gone in through the ports, plus that which has come out.
  [[nodiscard]] const Eigen::ArrayXd& passed() const { return works_.gross(); }

 private:
  /// With 0 for what is not finite, as the power of an empty species is not. Valid until the next call.
  std::span<const double> finite(std::span<const double> powers);

  double rtol_;
  Works works_;
  Eigen::ArrayXd residuals_;
  Eigen::ArrayXd peaks_;
  Eigen::ArrayXd doubts_;
  Eigen::ArrayXd noise_;  ///< In the powers, as last measured.
  double elapsed_ = 0;
  double measured_at_ = 0;
  std::vector<double> finite_;
};

}  // namespace bondsim::solvers

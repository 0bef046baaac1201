#include "solvers/src/audit/storage_balances.hpp"

#include "solvers/src/audit/ledger_values.hpp"

namespace bondsim::solvers {
namespace {

// These values are empirical.

/// The error estimate allowed in the work at a storage's ports. It is the default tolerance.
constexpr double port_work_accuracy = 1e-5;
/// A work may be off by this many times its error estimate.
constexpr double port_error_margin = 4;
/// A power is off by up to this many rtol of itself merely because the states are. That error is what the balance is
/// there to show. The power of a stiff storage, or of one that hardly moves, is a small difference of large terms and
/// is off by far more, without harm to the state. This many times that excess is excused.
constexpr double plain_error_in_rtol = 4;
constexpr double port_noise_margin = 20;
/// The rules for a long step estimate the error of a far coarser one, which at `port_work_accuracy` would excuse a
/// drift.
constexpr double long_port_work_accuracy = 1e-7;

}  // namespace

StorageBalances::StorageBalances(std::size_t count, double rtol)
    : rtol_(rtol),
      works_(count, port_work_accuracy),
      residuals_(Eigen::ArrayXd::Zero(static_cast<Eigen::Index>(count))),
      peaks_(residuals_),
      doubts_(residuals_),
      noise_(residuals_) {}

std::span<const double> StorageBalances::finite(std::span<const double> powers) {
  if (core::all_finite(powers)) return powers;
  finite_.assign(powers.begin(), powers.end());
  for (std::size_t i = 0; i < finite_.size(); ++i) {
    if (std::isfinite(finite_[i])) continue;
    finite_[i] = 0;
    doubts_[static_cast<Eigen::Index>(i)] = core::infinity;
  }
  return finite_;
}

void StorageBalances::advance(const Step& step, std::span<const double> last, const Works::Powers& powers_at,
                              const Eigen::ArrayXd& changes, Works::Scratch& scratch) {
  const auto finite_at = [&](double clock) { return finite(powers_at(clock)); };
  works_.set_accuracy(step.is_long ? long_port_work_accuracy : port_work_accuracy);
  works_.advance(step.from, step.to, finite(last), std::cref(finite_at), scratch, step.is_long, step.stages);
  elapsed_ += step.to - step.from;
  residuals_ += changes - works_.increments();
  peaks_ = peaks_.max(residuals_.abs());
  doubts_ += (step.to - step.from) * (port_error_margin * works_.errors() + noise_);
}

void StorageBalances::set_uncertainty(std::span<const double> powers, std::span<const double> uncertainty) {
  if (!(elapsed_ > 0)) return;
  Eigen::ArrayXd noise = -plain_error_in_rtol * rtol_ * (as_array(finite(powers)).abs() + passed() / elapsed_);
  noise = port_noise_margin * (noise + as_array(finite(uncertainty))).max(0);
  doubts_ += (elapsed_ - std::exchange(measured_at_, elapsed_)) * (noise - noise_).max(0);
  noise_ = std::move(noise);
  works_.allow_noise(noise_);
}

}  // namespace bondsim::solvers

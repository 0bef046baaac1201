#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/linear/dense.hpp"
#include "solvers/src/linear/response.hpp"
#include "solvers/src/linear/sparse.hpp"

namespace bondsim {
namespace solvers {
namespace {

using Eigen::Index;

std::vector<NaturalMode> modes_of(const std::vector<std::complex<double>>& poles) {
  std::vector<NaturalMode> modes;
  for (const std::complex<double> pole : poles) {
    if (pole.imag() < 0) continue;
    NaturalMode& mode = modes.emplace_back(NaturalMode{pole, std::abs(pole)});
    if (pole != 0.0) mode.damping_ratio = -pole.real() / std::abs(pole);
    if (pole.real() != 0) mode.time_constant = -1 / pole.real();
  }
  return modes;
}

Stability stability_of(const Roots& poles) {
  Real rightmost = -1;
  for (const std::complex<Real> pole : poles) rightmost = std::max(rightmost, pole.real());
  return rightmost < 0 ? Stability::stable : rightmost == 0 ? Stability::marginal : Stability::unstable;
}

Variants<Dense> transposes(Variants<Dense> matrices) {
  for (Dense& matrix : matrices) matrix = Dense(matrix.transpose());
  return matrices;
}

double channel_count(const StateSpace& system) {
  return static_cast<double>(system.d.rows()) * static_cast<double>(system.d.cols());
}

/// Gives the gains that the transfer functions have at s = 0.
Eigen::MatrixXd add_transfer(const StateSpace& system, const BalancedSystem& balanced, const Roots& poles,
                             LinearAnalysis& analysis) {
  Eigen::MatrixXd gains(system.d.rows(), system.d.cols());
  analysis.transfer.emplace();
  for (Index output = 0; output < gains.rows(); ++output) {
    std::vector<TransferFunction>& row = analysis.transfer->emplace_back();
    for (Index input = 0; input < gains.cols(); ++input) {
      ChannelResult channel = channel_of(system, balanced, poles, output, input);
      gains(output, input) = channel.dc_gain;
      if (channel.transfer.denominator.empty()) {
        analysis.left_out["polynomials"] =
            "a coefficient of a transfer function is beyond the range of a double; use its zeros and poles";
      }
      row.push_back(std::move(channel.transfer));
    }
  }
  return gains;
}

void add_dense_results(const StateSpace& system, std::size_t dense_limit, LinearAnalysis& analysis) {
  const BalancedSystem balanced(system);
  const Roots poles = eigenvalues(balanced.a);
  analysis.poles.emplace(poles.begin(), poles.end());
  analysis.modes = modes_of(*analysis.poles);
  analysis.stability = stability_of(poles);
  analysis.controllable = reaches_every_state(balanced.a, balanced.b);
  analysis.observable = reaches_every_state(transposes(balanced.a), transposes(balanced.c));
  if (!poles.empty() && poles.front() == Real(0)) analysis.dc_gain.reset();

  // Each channel has an eigenvalue problem of its own.
  const auto work = [](std::size_t states) { return std::pow(static_cast<double>(states) + 10, 3); };
  const double most = std::floor(2 * work(std::max(dense_limit, default_dense_limit)) / work(poles.size()));
  if (channel_count(system) > most) {
    analysis.left_out["transfer"] = "there are " + core::number_text(channel_count(system)) +
                                    " pairs of an input and an output, and at this size the limit is " +
                                    core::number_text(most) + "; choose fewer";
    return;
  }
  Eigen::MatrixXd gains = add_transfer(system, balanced, poles, analysis);
  if (!analysis.dc_gain) analysis.dc_gain = std::move(gains);
}

}  // namespace
}  // namespace solvers

std::string_view to_string(Stability stability) {
  return stability == Stability::stable ? "stable" : stability == Stability::marginal ? "marginal" : "unstable";
}

LinearAnalysis analyze(const StateSpace& system, std::size_t dense_limit) {
  solvers::require_consistent(system);
  LinearAnalysis analysis;
  const std::size_t states = solvers::rows_of(system.a);
  const bool is_small = static_cast<double>(system.d.cols()) * static_cast<double>(system.a.rows() + system.d.rows()) <=
                        solvers::most_entries;
  if (is_small) analysis.dc_gain = solvers::static_gain(system);
  if (states <= dense_limit) {
    solvers::add_dense_results(system, dense_limit, analysis);
  } else {
    for (const char* result : {"poles", "modes", "stability", "controllable", "observable", "transfer"}) {
      analysis.left_out[result] = "there are " + std::to_string(states) +
                                  " states, and the limit for dense results is " + std::to_string(dense_limit);
    }
  }
  if (!analysis.dc_gain) {
    analysis.left_out["dc_gain"] = is_small ? "there is a pole at 0, so it takes the transfer functions"
                                            : "there are too many inputs for a model of this size; choose fewer";
  }
  return analysis;
}

}  // namespace bondsim

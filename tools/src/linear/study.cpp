#include "tools/src/linear/study.hpp"

#include <numbers>

namespace bondsim::cli::linear {
namespace {

constexpr double degrees = 180 / std::numbers::pi;

/// The phase but for a constant. It counts whole turns between two frequencies, however far apart they are.
double turning(const TransferFunction& transfer, double frequency) {
  const auto sum = [&](const std::vector<std::complex<double>>& roots) {
    double angle = 0;
    for (const std::complex<double> root : roots)
      angle += (root.real() > 0 ? -1 : 1) * std::atan2(frequency - root.imag(), std::abs(root.real()));
    return angle;
  };
  return (sum(transfer.zeros) - sum(transfer.poles)) * degrees;
}

}  // namespace

std::string Study::channel_name(std::size_t channel) const {
  return model.outputs[channel / model.inputs.size()].name + "/" + model.inputs[channel % model.inputs.size()].name;
}

NamedMatrices Study::state_matrices() const {
  const StateSpace& system = model.matrices;
  NamedMatrices named{{"A", &system.a}, {"B", &system.b}, {"C", &system.c}, {"D", &system.d}};
  for (std::size_t i = 0; i < system.d_derivatives.size(); ++i)
    named.emplace_back("D" + std::to_string(i + 1), &system.d_derivatives[i]);
  return named;
}

NamedMatrices Study::port_hamiltonian_matrices() const {
  if (!model.port_hamiltonian) return {};
  const PortHamiltonian& form = *model.port_hamiltonian;
  return {{"J", &form.j}, {"R", &form.r}, {"Q", &form.q}, {"G", &form.g},
          {"P", &form.p}, {"S", &form.s}, {"N", &form.n}};
}

double decibels(double magnitude) { return 20 * std::log10(magnitude); }

BodeCurve bode_curve(const Study& study, std::size_t channel) {
  const std::size_t output = channel / study.model.inputs.size();
  const std::size_t input = channel % study.model.inputs.size();
  BodeCurve curve;
  double offset = 0;
  for (std::size_t k = 0; k < study.response.size(); ++k) {
    const std::complex<double> value =
        study.response[k](static_cast<Eigen::Index>(output), static_cast<Eigen::Index>(input));
    const double turned =
        study.analysis.transfer ? turning((*study.analysis.transfer)[output][input], study.frequencies[k]) : 0;
    // From −1, two integrators start at −180 and not at 180.
    const double expected = k == 0 ? -1 : turned + offset;
    const double phase = std::arg(value) * degrees;
    curve.magnitudes.push_back(std::abs(value));
    curve.phases.push_back(value == 0.0 ? 0 : phase + 360 * std::round((expected - phase) / 360));
    offset = (std::abs(value) > 0 ? curve.phases.back() : expected) - turned;
  }
  return curve;
}

}  // namespace bondsim::cli::linear

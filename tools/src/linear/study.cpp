#include "tools/src/linear/study.hpp"

#include <numbers>

namespace bondsim::cli::linear {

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
  const auto output = static_cast<Eigen::Index>(channel / study.model.inputs.size());
  const auto input = static_cast<Eigen::Index>(channel % study.model.inputs.size());
  BodeCurve curve;
  double last = -1;  // So that two integrators start at −180, not at 180.
  for (const Eigen::MatrixXcd& matrix : study.response) {
    const std::complex<double> value = matrix(output, input);
    double turn = std::remainder(std::arg(value) * 180 / std::numbers::pi - last, 360);
    // Without losses the phase jumps by half a turn: down at a peak, and up at a notch.
    if (const std::size_t seen = curve.magnitudes.size(); seen > 1 && std::abs(turn) > 180 - 1e-6)
      turn = curve.magnitudes[seen - 1] > curve.magnitudes[seen - 2] ? -180 : 180;
    const double phase = std::arg(value) * 180 / std::numbers::pi;
    curve.magnitudes.push_back(std::abs(value));
    curve.phases.push_back(phase + 360 * std::round((last + turn - phase) / 360));
    if (std::isfinite(phase)) last = curve.phases.back();
  }
  return curve;
}

}  // namespace bondsim::cli::linear

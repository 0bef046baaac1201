#include "solvers/src/audit/history_recorder.hpp"

namespace bondsim::solvers {

Curve curve_from(std::string name, std::string unit, const core::ThinnedCurve& thinned) {
  Curve curve{std::move(name), std::move(unit)};
  for (const auto [time, value] : thinned.points()) {
    curve.times.push_back(time);
    curve.values.push_back(value);
  }
  return curve;
}

void HistoryRecorder::declare_output(std::string name, std::string unit) {
  outputs_.push_back({std::move(name), std::move(unit), core::ThinnedCurve()});
}

void HistoryRecorder::add(double time, const Totals& totals, std::span<const double> outputs) {
  stored_.add(time, totals.stored);
  supplied_.add(time, totals.supplied);
  dissipated_.add(time, totals.dissipated);
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i].curve.add(time, outputs[i]);
}

History HistoryRecorder::history(double energy_scale) const {
  History history{curve_from("stored", "J", stored_), curve_from("supplied", "J", supplied_),
                  curve_from("dissipated", "J", dissipated_), curve_from("residual", "J", residual_), energy_scale};
  for (const Named& output : outputs_) history.outputs.push_back(curve_from(output.name, output.unit, output.curve));
  return history;
}

}  // namespace bondsim::solvers

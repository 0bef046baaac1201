#include "tests/oracle/allowance.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace bondsim::oracle {
namespace {

constexpr double share_of_peak = 1e-5;
constexpr double share_of_terms = 1e-9;  // The solver's error in the states, where they cancel.
constexpr double rounding = 1e-13;       // Of the largest effort or flow anywhere in the graph.
constexpr double negligible = 1e-12;     // Of the floor: below it, a variable is zero but for the oracle's rounding.

double to_double(const Constant& constant) { return static_cast<double>(Number(constant).value()); }

struct Scales {
  double effort = 0;
  double flow = 0;
};

Scales largest_peaks(const StateSpace& space, const std::vector<Series>& exact) {
  Scales peaks;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    if (space.probes[i].variable == "e") peaks.effort = std::max(peaks.effort, exact[i].peak);
    if (space.probes[i].variable == "f") peaks.flow = std::max(peaks.flow, exact[i].peak);
  }
  return peaks;
}

/// The largest effort that any element could make of the largest flow, and the other way round. A balanced bridge
/// has no flow of its own to be compared with, yet the rounding of its efforts drives one.
Scales largest_conceivable(const LinearGraph& graph, const Scales& peaks) {
  Scales scales = peaks;
  for (const Element& element : graph.elements) {
    if (element.is_junction() || element.is_source() || element.kind == Kind::transformer) continue;
    double impedance = std::abs(to_double(element.value));
    if (element.kind == Kind::capacitor) impedance = to_double(graph.stop) / impedance;
    if (element.kind == Kind::inertia) impedance /= to_double(graph.stop);
    scales.effort = std::max(scales.effort, peaks.flow * impedance);
    scales.flow = std::max(scales.flow, peaks.effort / impedance);
  }
  return scales;
}

double scale_of(const Probe& probe, const LinearGraph& graph, const Scales& scales) {
  if (probe.variable == "e") return scales.effort;
  if (probe.variable == "f") return scales.flow;
  return to_double(graph.elements[probe.element].value) * (probe.variable == "q" ? scales.effort : scales.flow);
}

}  // namespace

std::vector<double> allowances(const LinearGraph& graph, const StateSpace& space, const std::vector<Series>& exact) {
  const Scales peaks = largest_peaks(space, exact);
  const Scales conceivable = largest_conceivable(graph, peaks);
  std::vector<double> result;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double floor_of_zero = rounding * scale_of(space.probes[i], graph, conceivable);
    const bool is_zero = exact[i].peak <= negligible * floor_of_zero;
    const double floor = is_zero ? floor_of_zero : rounding * scale_of(space.probes[i], graph, peaks);
    result.push_back(share_of_peak * exact[i].peak + share_of_terms * exact[i].terms + floor);
  }
  return result;
}

}  // namespace bondsim::oracle

#pragma once

#include <vector>

#include "tests/oracle/linear_graph.hpp"
#include "tests/oracle/state_space.hpp"

namespace bondsim::oracle {

/// The course of one Probe.
struct Series {
  std::vector<double> rows;
  double peak = 0;   ///< Its largest magnitude, also in the fast transients between the rows.
  double terms = 0;  ///< The peaks of the terms that it is the sum of, added up. Far over `peak` if they cancel.
};

/// A Series for each probe, by the matrix exponential. Its rounding is about 10^-34 times stiffness().
std::vector<Series> propagate(const LinearGraph& graph, const StateSpace& space);

/// The length of the run over the shortest time constant, roughly.
double stiffness(const LinearGraph& graph, const StateSpace& space);

/// The longest run, up to `wanted`, that is fair to ask of a step-by-step solver in double precision: no mode rings
/// for more than some tens of radians before it fades, and the stiffness is at most 10^12.
double tractable_span(const StateSpace& space, double wanted);

}  // namespace bondsim::oracle

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tests/oracle/linear_graph.hpp"
#include "tests/oracle/matrix.hpp"

namespace bondsim::oracle {

enum class Outcome { runs, causal_conflict, inconsistent_initial };

std::string_view to_string(Outcome outcome);

/// A variable of a one-port that the equations determine.
struct Probe {
  std::size_t element = 0;
  std::string variable;  ///< "e", "f", "q" or "p".
  Vector weights;        ///< Its value is weights · x.
};

/// What a graph's equations come to: x' = A x. The first `order` entries of x are independent storage states,
/// scaled so that |x|² is of the size of the energy. The rest generate the sources: 1, sin ωt, cos ωt, the step.
/// Unless the outcome is `runs`, nothing else is set.
struct StateSpace {
  Outcome outcome = Outcome::runs;
  std::size_t order = 0;
  bool floating = false;                ///< Some bond's effort or flow is left open.
  bool algebraic_loop = false;          ///< States and sources alone fix neither variable of some resistor.
  bool follows_varying_source = false;  ///< Some storage is tied to a source that varies in time.
  Matrix a{};
  Vector initial{};  ///< x just after the start.
  Vector jump{};     ///< The change of x when the sources step.
  std::vector<Probe> probes{};
};

/// Solves a graph with no notion of causality. Every bond's effort and flow is an unknown, and every element gives
/// its equations as they stand. Those left over constrain the states, and are differentiated to give the rest.
StateSpace derive_state_space(const LinearGraph& graph);

}  // namespace bondsim::oracle

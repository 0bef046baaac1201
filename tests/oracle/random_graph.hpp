#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/oracle/linear_graph.hpp"

namespace bondsim::oracle {

enum class Shape {
  tree,
  circuit,     ///< Nodes and branches, with or without a ground.
  gear_train,  ///< A ring of shafts, whose ratios may or may not multiply to 1.
  tangle,      ///< A tree with more bonds, transformers and gyrators between its junctions.
};

enum class Values {
  near_one,
  far_from_one,    ///< Like near_one, in other units of time, impedance and amplitude: pF and nH, or tonnes.
  twelve_decades,  ///< Each R, C and I on its own, from 10^-6 to 10^6.
};

struct Family {
  std::string_view name;
  Shape shape = Shape::tree;
  Values values = Values::near_one;
  std::uint64_t size = 0;  ///< Its seeds count from 0 up to this.
};

inline constexpr std::array families{
    Family{"trees", Shape::tree, Values::near_one, 800},
    Family{"circuits", Shape::circuit, Values::near_one, 400},
    Family{"gear_trains", Shape::gear_train, Values::near_one, 300},
    Family{"tangles", Shape::tangle, Values::near_one, 500},
    Family{"rescaled_tangles", Shape::tangle, Values::far_from_one, 300},
    Family{"wide_trees", Shape::tree, Values::twelve_decades, 300},
    Family{"wide_circuits", Shape::circuit, Values::twelve_decades, 300},
    Family{"wide_tangles", Shape::tangle, Values::twelve_decades, 300},
};

/// The same graph for the same arguments, on every platform. It may have no solution.
LinearGraph random_graph(const Family& family, std::uint64_t seed);

/// A graph with other names, and its elements and bonds in another order.
struct ScrambledGraph {
  LinearGraph graph;
  std::vector<std::size_t> new_index;  ///< Of each element of the original.
};

ScrambledGraph scramble(const LinearGraph& original, std::uint64_t seed);

}  // namespace bondsim::oracle

#pragma once

#include <functional>
#include <optional>

#include "core/src/program/folding.hpp"
#include "core/src/program/lu.hpp"

namespace bondsim::core {

/// Makes the nodes of a calculation. A value is a multiple of a node, and a constant is a multiple of `unit`.
struct NodeArithmetic {
  NodeId unit;
  std::function<NodeId(NodeId, NodeId)> product;
  std::function<NodeId(NodeId, NodeId)> quotient;
  std::function<NodeId(Weighted, Weighted)> sum;
};

/// Writes out Gaussian elimination for A x = b as nodes, and gives x; nothing if the pattern of A is singular. The
/// pivots are chosen without the values, so the caller must check x when it has been computed.
std::optional<std::vector<Weighted>> eliminate(std::span<const Lu::Place> places, std::span<const Weighted> entries,
                                               std::span<const Weighted> b, const NodeArithmetic& arithmetic);

}  // namespace bondsim::core

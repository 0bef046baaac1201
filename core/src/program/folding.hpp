#pragma once

#include "core/src/equations/blocks.hpp"
#include "core/src/program/lu.hpp"
#include "core/src/support/groups.hpp"

namespace bondsim::core {

enum class NodeId : std::uint32_t {};
enum class FormId : std::uint32_t {};

struct Weighted {
  NodeId node;
  double weight;
};

/// A value that a program stores.
struct Node {
  enum class Type : std::uint8_t { constant, given, unknown, row, law };

  Type type = Type::constant;
  Var variable{};                   ///< Of a given or an unknown.
  FormId form{};                    ///< A row's terms, or a law's arguments.
  const Expression* law = nullptr;  ///< Of a law.
  double value = 0;                 ///< Of a constant.
  BlockId block = none<BlockId>;    ///< The block whose iterations evaluate it.
  std::uint32_t level = 0;          ///< Above that of every node that it needs, but those of its own block.
  std::uint32_t inner_level = 0;    ///< The same within its block.
};

struct FoldedBlock {
  BlockId id;
  std::uint32_t level = 0;
  std::vector<NodeId> unknowns{};
  std::vector<FormId> residuals{};
  std::vector<NodeId> entries{};
  std::vector<NodeId> prediction{};  ///< Of the unknowns; only a small linear block has one.
};

/// What is left to do at run time, once constants are multiplied out, linear chains are joined, and small linear
/// blocks with constant coefficients are solved.
struct Folded {
  IndexedVector<NodeId, Node> nodes;
  Groups<FormId, Weighted> forms;
  std::vector<FoldedBlock> blocks;
  std::vector<FormId> targets;
};

/// Those of the entries of its Jacobian.
std::vector<Lu::Place> places_of(const Block& block);

/// The result points into `sorted`.
Folded fold(const SortedEquations& sorted, std::span<const Var> targets);

}  // namespace bondsim::core

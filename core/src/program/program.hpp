#pragma once

#include "core/src/equations/blocks.hpp"
#include "core/src/expression/operations.hpp"
#include "core/src/program/lu.hpp"
#include "core/src/program/rows.hpp"
#include "core/src/support/groups.hpp"

namespace bondsim::core {

struct Stage;
class Tape;

/// Where one block's values are in the workspace.
struct BlockLayout {
  enum class Row : std::uint32_t {};
  struct ResidualTerm {
    Slot slot;
    double weight;
  };

  Slot first_unknown = 0;
  std::vector<std::uint32_t> guesses;                    ///< For each unknown, its place among the guesses.
  std::vector<std::pair<std::size_t, Branch>> branches;  ///< Of the unknowns that have one, by their places.
  Groups<Row, ResidualTerm> residuals;
  std::size_t size = 0;  ///< Of the Jacobian, which may have intermediate variables after the unknowns.
  std::vector<Lu::Place> places;
  std::vector<Slot> entries;
  /// If not empty, where the stages before have left a likely solution of this linear block.
  std::vector<Slot> prediction;
  bool is_linear = false;
  bool is_constant = false;  ///< Its Jacobian is.
};

/// Computes some variables of the equations, for their present parameter values. It is immutable; an Evaluator runs it.
struct Program {
  /// Explicit stages, then blocks that need nothing of each other, and so iterate together on one body.
  struct Phase {
    std::vector<Stage> stages;
    std::vector<BlockLayout> blocks;
    std::vector<Stage> body;
  };
  struct Load {
    Kind kind;
    std::uint32_t index;
    Slot slot;
  };

  Program(const SortedEquations& sorted, std::span<const Var> targets);
  Program(const Program&) = delete;
  Program(Program&&) = delete;
  Program& operator=(const Program&) = delete;
  Program& operator=(Program&&) = delete;
  ~Program();

  [[nodiscard]] Slot slot_of_coordinate(std::size_t index) const;

  std::size_t target_count = 0;
  std::vector<double> workspace;  ///< With the constants in place.
  std::vector<Load> loads;
  /// Where most coordinates are read, they are copied as one array, and have no entries in `loads`.
  Slot first_coordinate = 0;
  std::size_t coordinate_count = 0;
  /// Those that are this far apart are copied side by side.
  std::size_t coordinate_period = 1;
  std::vector<Phase> phases;
  std::vector<Stage> results;  ///< These write the targets, and not the workspace.
  /// If not null, the phases and the results in one piece. They are needed only where it stops early.
  std::unique_ptr<const Tape> whole;
  /// The targets are affine in the coordinates, with constant coefficients.
  bool is_linear = true;
};

}  // namespace bondsim::core

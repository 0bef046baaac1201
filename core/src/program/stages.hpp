#pragma once

#include <variant>

#include "core/src/expression/operations.hpp"

// The two kinds of work that a program is made of. Both read and write one array of doubles, the workspace.
namespace bondsim::core {

/// A place in the workspace.
using Slot = std::uint32_t;

/// Sparse matrix rows of equal length.
struct Rows {
  std::size_t length = 0;
  std::vector<Slot> outputs;
  std::vector<Slot> columns;
  std::vector<double> weights;

  /// Rows that are one row moved along in equal strides, as those of a repeated part are. They need no arrays.
  struct Run {
    std::size_t count;
    Slot output;
    std::ptrdiff_t output_stride;
    struct Term {
      Slot column;
      std::ptrdiff_t stride;
      double weight;
    };
    std::vector<Term> terms;
  };
  std::vector<Run> runs;

  /// Moves what it can from the arrays to `runs`.
  void compress();
  void run(const double* values, double* destination) const;
};

/// Instances of one law, evaluated an operation at a time over arrays.
class Batch {
 public:
  /// Instance k reads arguments[i][k] and writes slot first_output + k. The batch appends the room that it needs to
  /// `workspace`; slots below `first_variable` are constant, and are copied there.
  Batch(const Law& law, std::span<const std::vector<Slot>> arguments, Slot first_output, Slot first_variable,
        std::vector<double>& workspace);

  void run(double* values) const;

 private:
  /// An array with an entry for each instance, or for each instance of the current chunk.
  struct Operand {
    Slot first = 0;
    bool is_per_chunk = false;
  };
  struct Gather {
    std::vector<Slot> slots;
    Slot destination;
  };
  struct Instruction {
    ArrayKernel kernel = nullptr;
    std::shared_ptr<const Function> function{};
    std::vector<Operand> operands{};
    Operand result{};
  };

  Operand chunk_of(double value, std::vector<double>& workspace) const;
  Operand bind(const std::vector<Slot>& slots, Slot first_variable, std::vector<double>& workspace);

  std::size_t count_;
  std::size_t chunk_;
  std::vector<Gather> gathers_;
  std::vector<Instruction> instructions_;
  Slot call_arguments_ = 0;
};

using Stage = std::variant<Rows, Batch>;

void run_stages(std::span<const Stage> stages, double* values);

}  // namespace bondsim::core

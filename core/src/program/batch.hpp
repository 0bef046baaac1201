#pragma once

#include "core/src/expression/operations.hpp"
#include "core/src/program/rows.hpp"
#include "core/src/program/tuned_law.hpp"

namespace bondsim::core {

/// Instances of one law, evaluated an operation at a time over arrays.
class Batch {
 public:
  /// Instance k reads arguments[i][k] and writes slot first_output + k. The batch appends the room that it needs to
  /// `workspace`.
  Batch(const TunedLaw& law, std::span<const std::vector<Slot>> arguments, Slot first_output,
        std::vector<double>& workspace);

  /// With `rounding`, each operation's result is perturbed.
  void run(double* values, RandomRounding* rounding) const;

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
  struct ArrayInstruction {
    ArrayKernel kernel = nullptr;
    std::shared_ptr<const Function> function{};
    std::vector<Operand> operands{};
    Operand result{};
  };

  Operand chunk_of(double value, std::vector<double>& workspace) const;
  /// The argument that each instance reads from these slots.
  Operand bind(const std::vector<Slot>& slots, std::vector<double>& workspace);
  /// The value of a formula in constant arguments.
  Operand bind(const Expression& constant, std::span<const std::vector<Slot>> arguments,
               std::vector<double>& workspace) const;

  std::size_t count_;
  std::size_t chunk_;
  std::vector<Gather> gathers_;
  std::vector<ArrayInstruction> instructions_;
  Slot call_arguments_ = 0;
};

}  // namespace bondsim::core

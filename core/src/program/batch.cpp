#include "core/src/program/batch.hpp"

#include "core/src/program/vector_functions.hpp"

namespace bondsim::core {
namespace {

/// Small enough that a law's intermediate arrays stay in the first-level cache.
constexpr std::size_t largest_chunk = 128;

}  // namespace

Batch::Operand Batch::chunk_of(double value, std::vector<double>& workspace) const {
  workspace.insert(workspace.end(), chunk_, value);
  return {narrow(workspace.size() - chunk_), true};
}

Batch::Operand Batch::bind(const std::vector<Slot>& slots, std::vector<double>& workspace) {
  if (std::adjacent_find(slots.begin(), slots.end(), [](Slot a, Slot b) { return b != a + 1; }) == slots.end())
    return {slots[0], false};
  const Operand gathered = chunk_of(0, workspace);
  gathers_.push_back({slots, gathered.first});
  return gathered;
}

Batch::Operand Batch::bind(const Expression& constant, std::span<const std::vector<Slot>> arguments,
                           std::vector<double>& workspace) const {
  const std::vector<std::uint32_t> read = constant.arguments();
  std::vector<double> given(arguments.size());
  std::vector<double> values(count_);
  for (std::size_t k = 0; k < count_; ++k) {
    bool is_new = k == 0;
    for (const std::uint32_t i : read) {
      const double value = workspace[arguments[i][k]];
      is_new = std::exchange(given[i], value) != value || is_new;
    }
    values[k] = is_new ? constant.value(given) : values[k - 1];
  }
  if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to{}) == values.end())
    return chunk_of(values[0], workspace);
  workspace.insert(workspace.end(), values.begin(), values.end());
  return {narrow(workspace.size() - count_), false};
}

Batch::Batch(const TunedLaw& law, std::span<const std::vector<Slot>> arguments, Slot first_output,
             std::vector<double>& workspace)
    : count_(arguments[0].size()), chunk_(std::min(count_, largest_chunk)) {
  const auto& [moving, constants] = law;
  IndexedVector<InstructionId, Operand> results;
  for (const Instruction& instruction : moving.instructions) {
    if (instruction.op == Op::literal) {
      results.add(chunk_of(instruction.literal, workspace));
    } else if (instruction.op == Op::argument) {
      results.add(instruction.index < arguments.size()
                      ? bind(arguments[instruction.index], workspace)
                      : bind(constants[instruction.index - arguments.size()], arguments, workspace));
    } else {
      ArrayInstruction compiled;
      for (const InstructionId operand : moving.operands(instruction)) compiled.operands.push_back(results[operand]);
      if (instruction.op == Op::call) {
        compiled.function = moving.calls[instruction.index].function;
      } else {
        compiled.kernel = quickest_kernel(instruction.op);
        compiled.operands.resize(3, Operand{compiled.operands[0]});
      }
      compiled.result =
          &instruction == &moving.instructions.back() ? Operand{first_output, false} : chunk_of(0, workspace);
      results.add(compiled.result);
      instructions_.push_back(std::move(compiled));
    }
  }
  call_arguments_ = narrow(workspace.size());
  for (const Call& call : moving.calls) workspace.resize(workspace.size() + call.arguments.size());
}

void Batch::run(double* values, RandomRounding* rounding) const {
  for (std::size_t first = 0; first < count_; first += chunk_) {
    const std::size_t count = std::min(chunk_, count_ - first);
    const auto array = [&](Operand operand) { return values + operand.first + (operand.is_per_chunk ? 0 : first); };
    for (const auto& [slots, destination] : gathers_) {
      for (std::size_t k = 0; k < count; ++k) values[destination + k] = values[slots[first + k]];
    }
    for (const auto& [kernel, function, x, result] : instructions_) {
      if (kernel != nullptr) {
        kernel(array(x[0]), array(x[1]), array(x[2]), array(result), count);
      } else {
        const std::span<double> passed(values + call_arguments_, x.size());
        for (std::size_t k = 0; k < count; ++k) {
          for (std::size_t i = 0; i < x.size(); ++i) passed[i] = array(x[i])[k];
          array(result)[k] = function->value(passed);
          if (rounding != nullptr) array(result)[k] += rounding->offset(function->rounding(passed));
        }
      }
      if (rounding == nullptr) continue;
      for (double& value : std::span(array(result), count)) value = (*rounding)(value);
    }
  }
}

}  // namespace bondsim::core

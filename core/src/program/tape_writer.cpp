#include "core/src/program/tape_writer.hpp"

#include <bit>

namespace bondsim::core {

Slot TapeWriter::append(std::size_t count) {
  workspace_.resize(workspace_.size() + count);
  return narrow(workspace_.size() - count);
}

Slot TapeWriter::number(double value) {
  const auto [entry, is_new] = numbers_.try_emplace(std::bit_cast<std::uint64_t>(value), narrow(workspace_.size()));
  if (is_new) workspace_.push_back(value);
  return entry->second;
}

TapeWriter::Value TapeWriter::operate(Op op, std::array<Slot, 3> operands, std::optional<Slot> place, Tape& tape,
                                      bool is_iterated) {
  if ((op == Op::add || op == Op::multiply) && operands[0] > operands[1]) std::swap(operands[0], operands[1]);
  const auto [entry, is_new] = known_.try_emplace({static_cast<char32_t>(op), operands[0], operands[1], operands[2]});
  if (is_new) {
    entry->second = {place ? *place : append(1), is_iterated};
    tape.add_operation(op, operands, entry->second.slot);
  }
  return entry->second;
}

Slot TapeWriter::row(std::span<const Tape::Addend> addends, Slot place, Tape& tape, bool is_iterated) {
  // The shortest rows are operations, which laws may have in common with them.
  if (addends.size() == 1)
    return operate(Op::multiply, {number(addends[0].weight), addends[0].slot}, place, tape, is_iterated).slot;
  for (std::size_t first = 0; first < 2 && addends.size() == 2; ++first) {
    const auto [slot, weight] = addends[1 - first];
    if (addends[first].weight == 1 && std::abs(weight) == 1)
      return operate(weight > 0 ? Op::add : Op::subtract, {addends[first].slot, slot}, place, tape, is_iterated).slot;
  }
  std::u32string key{static_cast<char32_t>(Op::literal)};
  for (const auto [slot, weight] : addends) key += {slot, number(weight)};
  const auto [entry, is_new] = known_.try_emplace(std::move(key), Value{place, is_iterated});
  if (is_new) tape.add_row(addends, place);
  return entry->second.slot;
}

Slot TapeWriter::law(const TunedLaw& law, std::span<const Value> arguments, Slot place, Tape& once, Tape& iterated) {
  std::vector<double> given(arguments.size());
  for (std::size_t i = 0; i < given.size(); ++i) given[i] = workspace_[arguments[i].slot];
  const auto argument = [&](std::size_t index) {
    if (index >= arguments.size()) return Value{number(law.constants[index - arguments.size()].value(given))};
    return arguments[index].slot < first_variable_ ? Value{number(given[index])} : arguments[index];
  };
  IndexedVector<InstructionId, Value> values;
  values.reserve(law.moving.instructions.size());
  for (const Instruction& instruction : law.moving.instructions) {
    if (instruction.op == Op::literal || instruction.op == Op::argument) {
      values.add(instruction.op == Op::literal ? Value{number(instruction.literal)} : argument(instruction.index));
      continue;
    }
    const std::span<const InstructionId> operands = law.moving.operands(instruction);
    const auto slot_of = [&](InstructionId id) { return values[id].slot; };
    const bool is_last = &instruction == &law.moving.instructions.back();
    Value result;
    result.is_iterated =
        std::any_of(operands.begin(), operands.end(), [&](InstructionId id) { return values[id].is_iterated; });
    Tape& tape = result.is_iterated ? iterated : once;
    if (instruction.op == Op::call) {
      std::vector<Slot> slots(operands.size());
      std::transform(operands.begin(), operands.end(), slots.begin(), slot_of);
      result.slot = is_last ? place : append(1);
      tape.add_call(law.moving.calls[instruction.index].function, std::move(slots), append(operands.size()),
                    result.slot);
    } else {
      std::array<Slot, 3> slots{};
      std::transform(operands.begin(), operands.end(), slots.begin(), slot_of);
      result = operate(instruction.op, slots, is_last ? std::optional(place) : std::nullopt, tape, result.is_iterated);
    }
    values.add(result);
  }
  return values.back().slot;
}

}  // namespace bondsim::core

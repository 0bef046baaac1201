#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/src/program/tape.hpp"
#include "core/src/program/tuned_law.hpp"

namespace bondsim::core {

/// Writes the tapes of one program, in the order in which they run. What an earlier step has computed is not computed
/// again (value numbering), so a result may be in another slot than the `place` that was offered for it.
class TapeWriter {
 public:
  struct Value {
    Slot slot = 0;
    bool is_iterated = false;  ///< It may be written only in the body of the present phase.
  };

  /// It appends its constants and intermediate values to `workspace`, whose slots below `first_variable` are constant.
  TapeWriter(std::vector<double>& workspace, Slot first_variable)
      : workspace_(workspace), first_variable_(first_variable) {}

  Slot row(std::span<const Tape::Addend> addends, Slot place, Tape& tape, bool is_iterated);
  /// The steps that read an iterated value go to `iterated`, and the others to `once`.
  Slot law(const TunedLaw& law, std::span<const Value> arguments, Slot place, Tape& once, Tape& iterated);

 private:
  Slot append(std::size_t count);
  Slot number(double value);
  Value operate(Op op, std::array<Slot, 3> operands, std::optional<Slot> place, Tape& tape, bool is_iterated);

  std::vector<double>& workspace_;
  Slot first_variable_;
  std::unordered_map<std::uint64_t, Slot> numbers_;  ///< By their bits.
  /// An operation and its operands; or Op::literal, and then each slot of a row with the slot of its weight.
  std::unordered_map<std::u32string, Value> known_;
};

}  // namespace bondsim::core

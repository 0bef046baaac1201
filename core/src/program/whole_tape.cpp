#include "core/src/program/whole_tape.hpp"

#include "core/src/program/stages.hpp"

namespace bondsim::core {
namespace {

/// Beside more steps than this, going from one stage to the next costs nothing.
constexpr std::size_t longest_whole_tape = 2000;

bool append_stages(std::span<const Stage> stages, Tape& whole) {
  return std::all_of(stages.begin(), stages.end(), [&](const Stage& stage) {
    const Tape* tape = std::get_if<Tape>(&stage.work);
    if (tape == nullptr || whole.steps().size() + tape->steps().size() > longest_whole_tape) return false;
    whole.append(*tape);
    return true;
  });
}

void require_solved(const BlockLayout& block, std::vector<double>& workspace, Tape& whole) {
  const auto row = [&](std::span<const Tape::Addend> addends) {
    whole.add_row(addends, narrow(workspace.size()));
    workspace.push_back(0);
    return whole.steps().back().result;
  };
  const auto size_of = [&](Slot slot) {
    whole.add_operation(Op::abs, {slot, 0, 0}, narrow(workspace.size()));
    workspace.push_back(0);
    return whole.steps().back().result;
  };
  for (const BlockLayout::Row id : block.residuals.ids()) {
    std::vector<Tape::Addend> terms;
    std::vector<Tape::Addend> excess;
    for (const auto [slot, weight] : block.residuals[id]) {
      terms.push_back({slot, weight});
      excess.push_back({size_of(slot), -predicted_roundings * epsilon * std::abs(weight)});
    }
    excess.push_back({size_of(row(terms)), 1});
    whole.add_stop_if_positive(row(excess));
  }
}

}  // namespace

std::unique_ptr<const Tape> whole_tape(Program& program) {
  auto whole = std::make_unique<Tape>();
  for (const Program::Phase& phase : program.phases) {
    if (!append_stages(phase.stages, *whole)) return nullptr;
    for (const BlockLayout& block : phase.blocks) {
      if (block.prediction.empty()) return nullptr;
      Slot unknown = block.first_unknown;
      for (const Slot slot : block.prediction) whole->add_row(std::array{Tape::Addend{slot, 1}}, unknown++);
    }
    if (!append_stages(phase.body, *whole)) return nullptr;
    for (const BlockLayout& block : phase.blocks) require_solved(block, program.workspace, *whole);
  }
  if (!append_stages(program.results, *whole)) return nullptr;
  return whole;
}

}  // namespace bondsim::core

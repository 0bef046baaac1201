#include "core/src/program/program.hpp"

#include "core/src/program/folding.hpp"
#include "core/src/program/stages.hpp"
#include "core/src/program/structural_hash.hpp"
#include "core/src/program/tape_writer.hpp"
#include "core/src/program/vector_functions.hpp"
#include "core/src/program/whole_tape.hpp"

namespace bondsim::core {
namespace {

/// Fewer copies of a row or a law than this are quicker on a tape than as arrays.
constexpr std::size_t fewest_in_array = 32;
/// The same for a law with a function such as exp, which gains from one full vector on.
constexpr std::size_t fewest_with_vector_function = 8;

bool pays_as_batch(const Expression& law, std::size_t count) {
  const auto gains = [](const Instruction& each) {
    return each.op > Op::call && quickest_kernel(each.op) != operation(each.op).values;
  };
  return count >= fewest_in_array ||
         (count >= fewest_with_vector_function && std::any_of(law.instructions.begin(), law.instructions.end(), gains));
}

/// The tape at the end of these stages.
Tape& last_tape(std::vector<Stage>& stages) {
  if (stages.empty() || !std::holds_alternative<Tape>(stages.back().work)) stages.emplace_back();
  return std::get<Tape>(stages.back().work);
}

void finish_tapes(std::vector<Stage>& stages) {
  for (auto& [work] : stages) {
    if (Tape* tape = std::get_if<Tape>(&work)) tape->pair_sines();
  }
  std::erase_if(stages, [](const Stage& stage) {
    return std::holds_alternative<Tape>(stage.work) && std::get<Tape>(stage.work).steps().empty();
  });
}

/// Orders the nodes into stages, and gives each a slot, so that a stage writes one run of the workspace.
class Scheduler {
 public:
  Scheduler(const SortedEquations& sorted, const Folded& folded, Program& program)
      : sorted_(sorted), folded_(folded), program_(program), slots_(folded.nodes.size()) {}

  void run() {
    place_constants();
    place_givens();
    std::map<StageKey, std::vector<NodeId>> stages = group_into_stages();
    const StructuralHash hash(sorted_.equations, folded_, program_.coordinate_period);
    for (auto& [key, members] : stages) {
      if (key.type != Node::Type::unknown) hash.sort(members);
      for (const NodeId id : members) slots_[id] = reserve(1);
    }
    TapeWriter writer(program_.workspace, first_variable_);
    program_.phases.emplace_back();
    std::map<std::uint32_t, std::size_t> phases_by_level;
    bool has_blocks = false;
    for (const auto& [key, members] : stages) {
      if (has_blocks && !phases_by_level.contains(key.level)) {
        program_.phases.emplace_back();
        has_blocks = false;
      }
      if (key.type == Node::Type::unknown) {
        phases_by_level[key.level] = program_.phases.size() - 1;
        has_blocks = true;
      } else if (key.type == Node::Type::row) {
        add_rows(members, key.is_iterated, writer);
      } else {
        add_laws(members, key.is_iterated, writer);
      }
    }
    for (const FoldedBlock& block : folded_.blocks)
      program_.phases[phases_by_level.at(block.level)].blocks.push_back(layout(block));
    for (Program::Phase& phase : program_.phases) {
      finish_tapes(phase.stages);
      finish_tapes(phase.body);
    }
    add_results();
    program_.is_linear = is_linear();
  }

 private:
  struct StageKey {
    std::uint32_t level;
    bool is_iterated;
    std::uint32_t inner_level;
    Node::Type type;
    std::size_t shape;  ///< A row's length, or a number for the law.

    auto operator<=>(const StageKey&) const = default;
  };

  Slot reserve(std::size_t count) {
    program_.workspace.resize(program_.workspace.size() + count);
    return narrow(program_.workspace.size() - count);
  }

  [[nodiscard]] bool is_coordinate(const Node& node) const {
    return node.type == Node::Type::given && sorted_.equations.kind(node.variable) == Kind::coordinate;
  }

  void place_constants() {
    for (const NodeId id : folded_.nodes.ids()) {
      if (folded_.nodes[id].type != Node::Type::constant) continue;
      slots_[id] = reserve(1);
      program_.workspace.back() = folded_.nodes[id].value;
    }
    first_variable_ = narrow(program_.workspace.size());
  }

  void place_givens() {
    std::size_t read = 0;
    std::size_t extent = 0;
    for (const Node& node : folded_.nodes) {
      if (!is_coordinate(node)) continue;
      ++read;
      extent = std::max(extent, sorted_.equations.index(node.variable) + 1);
    }
    program_.coordinate_count = 8 * read >= extent ? extent : 0;
    program_.first_coordinate = reserve(program_.coordinate_count);
    if (program_.coordinate_count > 0) program_.coordinate_period = period_of_coordinates(sorted_.equations, folded_);
    for (const NodeId id : folded_.nodes.ids()) {
      const Node& node = folded_.nodes[id];
      if (node.type != Node::Type::given) continue;
      const std::uint32_t index = narrow(sorted_.equations.index(node.variable));
      if (is_coordinate(node) && program_.coordinate_count > 0) {
        slots_[id] = program_.slot_of_coordinate(index);
      } else {
        slots_[id] = reserve(1);
        program_.loads.push_back({sorted_.equations.kind(node.variable), index, slots_[id]});
      }
    }
  }

  /// Folding leaves nodes that nothing reads, such as the residuals of a block that it has solved.
  [[nodiscard]] IndexedVector<NodeId, bool> needed_nodes() const {
    IndexedVector<NodeId, bool> is_needed(folded_.nodes.size(), false);
    const auto need = [&](FormId form) {
      for (const Weighted& term : folded_.forms[form]) is_needed[term.node] = true;
    };
    std::for_each(folded_.targets.begin(), folded_.targets.end(), need);
    for (const FoldedBlock& block : folded_.blocks) {
      std::for_each(block.residuals.begin(), block.residuals.end(), need);
      for (const NodeId id : block.unknowns) is_needed[id] = true;
      for (const NodeId id : block.entries) is_needed[id] = true;
      for (const NodeId id : block.prediction) is_needed[id] = true;
    }
    for (std::size_t at = folded_.nodes.size(); at-- > 0;) {
      const Node& node = folded_.nodes[id_at<NodeId>(at)];
      if (is_needed[id_at<NodeId>(at)] && (node.type == Node::Type::row || node.type == Node::Type::law))
        need(node.form);
    }
    return is_needed;
  }

  [[nodiscard]] std::map<StageKey, std::vector<NodeId>> group_into_stages() const {
    std::map<StageKey, std::vector<NodeId>> stages;
    std::unordered_map<const Expression*, std::size_t> law_numbers;
    const IndexedVector<NodeId, bool> is_needed = needed_nodes();
    for (const NodeId id : folded_.nodes.ids()) {
      const Node& node = folded_.nodes[id];
      if (node.type == Node::Type::constant || node.type == Node::Type::given || !is_needed[id]) continue;
      std::size_t shape = 0;
      if (node.type == Node::Type::row) shape = folded_.forms[node.form].size();
      if (node.type == Node::Type::law) shape = law_numbers.try_emplace(node.law, law_numbers.size()).first->second;
      stages[{node.level, node.block != none<BlockId>, node.inner_level, node.type, shape}].push_back(id);
    }
    return stages;
  }

  void add_row(Rows& rows, FormId form, Slot output) const {
    rows.length = folded_.forms[form].size();
    rows.outputs.push_back(output);
    for (const auto [node, weight] : folded_.forms[form]) {
      rows.columns.push_back(slots_[node]);
      rows.weights.push_back(weight);
    }
  }

  [[nodiscard]] std::vector<Tape::Addend> addends(FormId form) const {
    std::vector<Tape::Addend> result;
    result.reserve(folded_.forms[form].size());
    for (const auto [node, weight] : folded_.forms[form]) result.push_back({slots_[node], weight});
    return result;
  }

  void add_rows(std::span<const NodeId> members, bool is_iterated, TapeWriter& writer) {
    std::vector<Stage>& stages = is_iterated ? program_.phases.back().body : program_.phases.back().stages;
    if (members.size() < fewest_in_array) {
      for (const NodeId id : members)
        slots_[id] = writer.row(addends(folded_.nodes[id].form), slots_[id], last_tape(stages), is_iterated);
      return;
    }
    Rows rows;
    for (const NodeId id : members) add_row(rows, folded_.nodes[id].form, slots_[id]);
    rows.compress();
    stages.push_back({std::move(rows)});
  }

  [[nodiscard]] TunedLaw tuned_for(const Expression& law, std::span<const std::vector<Slot>> arguments) const {
    std::vector<bool> is_constant;
    std::vector<double> common;
    for (const std::vector<Slot>& slots : arguments) {
      const double first = program_.workspace[slots[0]];
      is_constant.push_back(*std::max_element(slots.begin(), slots.end()) < first_variable_);
      const bool is_common = is_constant.back() && std::all_of(slots.begin(), slots.end(), [&](Slot slot) {
                               return program_.workspace[slot] == first;
                             });
      common.push_back(is_common ? first : not_a_number);
    }
    return tuned(law, is_constant, common);
  }

  void add_laws(std::span<const NodeId> members, bool is_iterated, TapeWriter& writer) {
    const Node& first = folded_.nodes[members[0]];
    std::vector<std::vector<Slot>> arguments(folded_.forms[first.form].size());
    for (const NodeId id : members) {
      const std::span<const Weighted> own = folded_.forms[folded_.nodes[id].form];
      for (std::size_t i = 0; i < own.size(); ++i) arguments[i].push_back(slots_[own[i].node]);
    }
    const TunedLaw law = tuned_for(*first.law, arguments);
    Program::Phase& phase = program_.phases.back();
    std::vector<Stage>& stages = is_iterated ? phase.body : phase.stages;
    if (pays_as_batch(law.moving, members.size()))
      return stages.push_back({Batch(law, arguments, slots_[members[0]], program_.workspace)});
    std::vector<TapeWriter::Value> values;
    for (const NodeId id : members) {
      values.clear();
      for (const Weighted& argument : folded_.forms[folded_.nodes[id].form])
        values.push_back(
            {slots_[argument.node], is_iterated && folded_.nodes[argument.node].block == folded_.nodes[id].block});
      slots_[id] = writer.law(law, values, slots_[id], last_tape(phase.stages), last_tape(stages));
    }
  }

  [[nodiscard]] BlockLayout layout(const FoldedBlock& folded) const {
    const Block& block = sorted_.blocks[folded.id];
    BlockLayout result;
    result.first_unknown = slots_[folded.unknowns[0]];
    for (const Var unknown : block.unknowns) result.guesses.push_back(narrow(sorted_.equations.index(unknown)));
    for (std::size_t i = 0; i < block.unknowns.size(); ++i) {
      if (const std::optional<Branch> branch = sorted_.equations.branch(block.unknowns[i]))
        result.branches.emplace_back(i, *branch);
    }
    std::vector<BlockLayout::ResidualTerm> terms;
    for (const FormId residual : folded.residuals) {
      terms.clear();
      for (const auto [node, weight] : folded_.forms[residual]) terms.push_back({slots_[node], weight});
      result.residuals.add(terms);
    }
    result.size = block.jacobian.size;
    result.places = places_of(block);
    for (const NodeId id : folded.prediction) result.prediction.push_back(slots_[id]);
    for (const NodeId entry : folded.entries) result.entries.push_back(slots_[entry]);
    result.is_linear = block.is_linear;
    result.is_constant =
        std::all_of(result.entries.begin(), result.entries.end(), [&](Slot slot) { return slot < first_variable_; });
    return result;
  }

  void add_results() {
    std::map<std::size_t, std::vector<Slot>> by_length;
    for (Slot i = 0; i < folded_.targets.size(); ++i) by_length[folded_.forms[folded_.targets[i]].size()].push_back(i);
    Tape tape;
    for (const auto& [length, outputs] : by_length) {
      if (outputs.size() < fewest_in_array) {
        for (const Slot output : outputs) tape.add_target(addends(folded_.targets[output]), output);
        continue;
      }
      Rows rows;
      for (const Slot output : outputs) add_row(rows, folded_.targets[output], output);
      rows.compress();
      program_.results.push_back({std::move(rows)});
    }
    if (!tape.steps().empty()) program_.results.push_back({std::move(tape)});
  }

  /// Whether no law reads a coordinate or an unknown, even through rows.
  [[nodiscard]] bool is_linear() const {
    IndexedVector<NodeId, bool> moves(folded_.nodes.size(), false);
    for (const NodeId id : folded_.nodes.ids()) {
      const Node& node = folded_.nodes[id];
      moves[id] = is_coordinate(node) || node.type == Node::Type::unknown;
      if (node.type != Node::Type::row && node.type != Node::Type::law) continue;
      const std::span<const Weighted> terms = folded_.forms[node.form];
      moves[id] =
          std::any_of(terms.begin(), terms.end(), [&](const Weighted& term) -> bool { return moves[term.node]; });
      if (moves[id] && node.type == Node::Type::law) return false;
    }
    return true;
  }

  const SortedEquations& sorted_;
  const Folded& folded_;
  Program& program_;
  IndexedVector<NodeId, Slot> slots_;
  Slot first_variable_ = 0;
};

}  // namespace

Slot Program::slot_of_coordinate(std::size_t index) const {
  const std::size_t phase = index % coordinate_period;
  const std::size_t before =
      phase * (coordinate_count / coordinate_period) + std::min(phase, coordinate_count % coordinate_period);
  return first_coordinate + narrow(before + index / coordinate_period);
}

Program::Program(const SortedEquations& sorted, std::span<const Var> targets) : target_count(targets.size()) {
  const Folded folded = fold(sorted, targets);
  Scheduler(sorted, folded, *this).run();
  whole = whole_tape(*this);
}

Program::~Program() = default;

}  // namespace bondsim::core

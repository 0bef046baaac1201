// All wrong switches change at once, for as long as that soon makes them fewer. After that only the first one does: the
// least-index rule, which ends wherever the problem has one solution for every load, as that of a passive network has.
// For the other cases, such as a mode with a causal conflict, the search goes back and tries the moves that it has
// left.
#include "core/src/system/switching.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/margins.hpp"

namespace bondsim::core {
namespace {

/// An impulse below this share of the largest of its kind is rounding, of a solve among the dependent storages.
constexpr double least_impulse = 1e-10;
/// All wrong switches change together this many times in a row, without becoming fewer than they have been.
constexpr std::size_t most_block_pivots = 3;
/// Pivoting needs a few trials for each switch. The search gives up long before it has tried all 2ⁿ positions.
constexpr std::size_t most_trials = 1000;
constexpr std::size_t most_trials_per_switch = 10;
/// The order of a fault that no derivative shows.
constexpr std::size_t undecided_order = MarginRates::highest_order + 1;

Conduction sliding_position(bool backwards) { return backwards ? Conduction::reversed : Conduction::conducting; }
Conduction limit_position(bool backwards) { return backwards ? Conduction::at_reversed_limit : Conduction::at_limit; }

}  // namespace

ModeSearch::ModeSearch(Context& context, const EventIteration& iteration, std::vector<SwitchId> tripped,
                       std::function<void()> commit)
    : context_(context),
      iteration_(iteration),
      tripped_(std::move(tripped)),
      tripped_in_(context.state().key.switches),
      commit_(std::move(commit)) {}

/// Whether friction at rest may take its sliding force.
bool ModeSearch::may_slide(SwitchId id) const {
  return !context_.mode().mode().positions[id].has_breakaway || broken_.contains(id);
}

bool ModeSearch::is_tripped(SwitchId id) const {
  return !is_lenient_ && std::find(tripped_.begin(), tripped_.end(), id) != tripped_.end();
}

std::size_t ModeSearch::deepest_order(SwitchId id) const {
  if (is_lenient_) return 0;
  const IndexedVector<SwitchId, Conduction>& now = context_.state().key.switches;
  // In most instants one switch trips and changes, and nothing else does. That needs no derivative.
  if (is_tripped(id) && (now[id] == Conduction::blocking) != (tripped_in_[id] == Conduction::blocking)) {
    IndexedVector<SwitchId, Conduction> undone = now;
    undone[id] = tripped_in_[id];
    if (undone == tripped_in_) return 0;
  }
  const auto excuse = excused_.find({id, now[id]});
  return excuse == excused_.end() ? undecided_order : excuse->second - 1;
}

/// Friction at its limit that nothing is seen to move may have got there only on the way to this mode.
bool ModeSearch::may_hold_after_all(SwitchId id) const {
  ModeKey stuck = context_.state().key;
  const bool is_free = is_at_limit(std::exchange(stuck.switches[id], Conduction::blocking)) &&
                       !context_.mode().mode().positions[id].is_held;
  return is_free && tripped_.empty() && deepest_order(id) == undecided_order && !tried_.contains(stuck);
}

void ModeSearch::add_moves(std::vector<Move>& moves, SwitchId id, Conduction now, double push) const {
  const Switch::Type type = context_.description().switches[id].type;
  if (type == Switch::Type::commanded) return;
  if (now != Conduction::blocking) {
    moves.push_back({id, Conduction::blocking});
    if (type == Switch::Type::friction) moves.push_back({id, sliding_position(!is_backwards(now)), 0, false});
  } else if (type == Switch::Type::diode) {
    moves.push_back({id, Conduction::conducting});
  } else {
    moves.push_back({id, sliding_position(push < 0)});
    if (push == 0) moves.push_back({id, Conduction::reversed, 0, false});
  }
}

std::vector<ModeSearch::Move> ModeSearch::wrong_impulses() {
  std::vector<Move> moves;
  const ModeKey& key = context_.state().key;
  const std::span<const double> impulses = context_.evaluate(Purpose::impulses).first(key.switches.size());
  // Charges and momenta are rounded on their own scales.
  std::array<double, 2> largest{};
  const auto scale = [&](SwitchId id) -> double& {
    return largest.at(key.switches[id] == Conduction::blocking ? 0 : 1);
  };
  for (const SwitchId id : key.switches.ids()) scale(id) = std::max(scale(id), std::abs(impulses[position(id)]));
  for (const SwitchId id : key.switches.ids()) {
    const double impulse = impulses[position(id)];
    const bool blocks = key.switches[id] == Conduction::blocking;
    const bool is_diode = context_.description().switches[id].type == Switch::Type::diode;
    // Friction's force is bounded, so it passes no impulse at all.
    const bool is_wrong = is_diode ? (impulse > 0) == blocks : blocks;
    if (is_wrong && std::abs(impulse) > least_impulse * scale(id)) add_moves(moves, id, key.switches[id], impulse);
  }
  return moves;
}

std::vector<ModeSearch::Move> ModeSearch::wrong_margins() {
  MarginSigns signs(context_);
  const IndexedVector<SwitchId, Conduction>& switches = context_.state().key.switches;
  std::vector<Move> moves;
  for (const SwitchId id : switches.ids()) {
    const Switch::Type type = context_.description().switches[id].type;
    if (type == Switch::Type::commanded || iteration_.is_pinned(id)) continue;
    const Conduction now = switches[id];
    if (type == Switch::Type::friction && !is_still(now)) {
      const bool is_held = context_.mode().mode().positions[id].is_held;
      if (is_held || (!may_slide(id) && signs.of(id, 0).value == 0)) {
        moves.push_back({id, Conduction::blocking, 0, !is_held});
        moves.push_back({id, limit_position(is_backwards(now)), 0, is_held});
        continue;
      }
    }
    MarginSigns::Sign sign = is_tripped(id) && signs.margin(id) < 0 && switches == tripped_in_
                                 ? MarginSigns::Sign{-1, 0, std::isfinite(signs.margin(id)) ? signs.push(id) : 0}
                                 : signs.of(id, std::min(deepest_order(id), MarginRates::highest_order));
    if (sign.value == 0 && is_at_limit(now) && may_hold_after_all(id)) sign = {-1, undecided_order};
    if (sign.value >= 0) continue;
    const std::size_t first = moves.size();
    add_moves(moves, id, now, sign.push);
    for (Move& move : std::span(moves).subspan(first)) {
      move.order = sign.order;
      if (now == Conduction::blocking && !may_slide(id)) move.to = limit_position(is_backwards(move.to));
    }
  }
  return moves;
}

std::optional<std::vector<ModeSearch::Move>> ModeSearch::judge(const ModeKey& key) {
  std::vector<Move> moves;
  if (std::optional<Conflict> conflict = context_.try_enter(key)) {
    // Diodes that fight each other must not all change, so each is tried alone.
    for (const SwitchId id : conflict->switches) add_moves(moves, id, key.switches[id], 0);
    for (Move& move : moves) move.is_first_choice = false;
    if (!first_conflict_) first_conflict_ = std::move(conflict);
    return moves;
  }
  if (!context_.measure_jumps(true).empty()) {
    moves = wrong_impulses();
    if (moves.empty()) {
      // The jump is right, whatever must happen next: a diode may pass an impulse and then block.
      commit_();
      tried_.clear();
    }
  } else if (is_lenient_ && !context_.mode().mode().dependents.empty() && projected_.insert(key).second) {
    // A diode that grazes may have to pass a charge that is within the solver's error, before it can block.
    commit_();
    tried_.clear();
  }
  if (moves.empty()) moves = wrong_margins();
  if (moves.empty()) return std::nullopt;
  std::stable_partition(moves.begin(), moves.end(), [](const Move& move) { return move.is_first_choice; });
  return moves;
}

/// The least-index rule has come back to a mode. Bands of neighbouring modes never meet exactly, so a derivative may
/// have decided what it should not. Stops heeding the highest one on the cycle, and gives the mode in which it did.
std::optional<ModeKey> ModeSearch::excuse_cycle() {
  ModeKey again = path_.back().key;
  again.switches[path_.back().moves[0].id] = path_.back().moves[0].to;
  const auto start = std::find_if(path_.rbegin(), path_.rend(), [&](const Branch& each) { return each.key == again; });
  const Branch* weakest = nullptr;
  const auto taken = [](const Branch& branch) { return branch.moves[branch.next - 1]; };
  for (const Branch& branch :
       std::span(path_).last(start == path_.rend() ? 1 : 1 + static_cast<std::size_t>(start - path_.rbegin()))) {
    if (branch.next == 0) continue;
    // A conflict has no rule, and its other moves come first.
    if (!branch.moves[0].is_first_choice && branch.next < branch.moves.size()) return std::nullopt;
    if (taken(branch).order > 0 && (weakest == nullptr || taken(branch).order >= taken(*weakest).order))
      weakest = &branch;
  }
  if (weakest == nullptr) return std::nullopt;
  ModeKey key = weakest->key;
  excused_[{taken(*weakest).id, key.switches[taken(*weakest).id]}] = taken(*weakest).order;
  tried_.clear();
  path_.clear();
  return key;
}

/// The first move, from the latest mode that has one left, that leads somewhere new.
std::optional<ModeKey> ModeSearch::next_trial() {
  while (!path_.empty()) {
    Branch& branch = path_.back();
    if (branch.next == 1 && branch.moves[0].is_first_choice) {
      if (std::optional<ModeKey> key = excuse_cycle()) return key;
    }
    if (branch.next == branch.moves.size()) {
      path_.pop_back();
      continue;
    }
    const Move& move = branch.moves[branch.next++];
    ModeKey key = branch.key;
    key.switches[move.id] = move.to;
    if (!tried_.contains(key)) return key;
  }
  return std::nullopt;
}

bool ModeSearch::pivot(ModeKey key) {
  path_.clear();
  tried_.clear();
  std::size_t fewest = key.switches.size() + 1;
  std::size_t block_pivots = 0;
  const std::size_t limit = most_trials + most_trials_per_switch * key.switches.size();
  for (std::size_t trials = 0; trials < limit; ++trials) {
    std::optional<std::vector<Move>> moves = judge(key);
    if (!moves) return true;
    std::size_t wrong = 0;
    for (const Move& move : *moves) {
      involved_.push_back(context_.description().switches[move.id].owner);
      wrong += move.is_first_choice ? 1U : 0U;
    }
    path_.push_back({key, std::move(*moves)});
    if (wrong > 0 && wrong < fewest) {
      fewest = wrong;
      block_pivots = 0;
    }
    if (wrong > 1 && block_pivots++ < most_block_pivots) {
      for (const Move& move : std::span(path_.back().moves).first(wrong)) key.switches[move.id] = move.to;
      // To come back to a mode after this is no cycle of the least-index rule.
      tried_.clear();
      continue;
    }
    tried_.insert(key);
    std::optional<ModeKey> next = next_trial();
    if (!next) break;
    key = std::move(*next);
  }
  return false;
}

void ModeSearch::solve(const ModeKey& first) {
  first_conflict_.reset();
  if (pivot(first)) return;
  if (!std::exchange(is_lenient_, true) && pivot(first)) return;
  if (!first_conflict_) throw Error(iteration_.zeno_failure(involved_));
  for (Finding& finding : first_conflict_->findings) {
    finding.time = context_.state().time;
    finding.message = "at t = " + number_text(context_.state().time) + " s, " + finding.message;
  }
  throw Error(std::move(first_conflict_->findings));
}

bool ModeSearch::break_away() {
  ModeKey key = context_.state().key;
  for (const SwitchId id : key.switches.ids()) {
    if (!is_at_limit(key.switches[id]) || context_.mode().mode().positions[id].is_held || iteration_.is_pinned(id))
      continue;
    key.switches[id] = sliding_position(is_backwards(key.switches[id]));
    broken_.insert(id);
  }
  if (key == context_.state().key) return false;
  solve(key);
  return true;
}

}  // namespace bondsim::core

#include "core/src/system/sliding_search.hpp"

#include "core/src/system/event_iteration.hpp"
#include "core/src/system/gauge.hpp"
#include "core/src/system/ode_point.hpp"
#include "core/src/system/sliding_checks.hpp"
#include "core/src/system/sliding_mode.hpp"
#include "core/src/system/surface_candidates.hpp"

namespace bondsim::core {
namespace {

/// To put the motion on a surface, or beside it, stands for a moment on one side. That may take this share of the run,
/// or longer if no coordinate moves by more than this many errors.
constexpr double longest_correction = 1e-6;
constexpr double correction_in_errors = 100;
/// An oscillation about a surface ends only if a quarter of its period is below this share of the run.
constexpr double longest_swing = 1e-3;
/// A step beside a surface is doubled at most this often, until rounding lets it show.
constexpr int most_doublings = 40;

using Square = std::vector<std::vector<double>>;

/// Gaussian elimination in the given order. None unless every pivot is above rounding, which is to say that every
/// leading minor is positive.
std::optional<std::vector<double>> solve_with_positive_pivots(Square a, std::vector<double> b) {
  const Square given = a;
  for (std::size_t k = 0; k < b.size(); ++k) {
    if (!(a[k][k] > agreement_share * std::abs(given[k][k]))) return std::nullopt;
    for (std::size_t i = 0; i < b.size(); ++i) {
      if (i == k) continue;
      const double factor = a[i][k] / a[k][k];
      for (std::size_t j = k; j < b.size(); ++j) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (std::size_t k = 0; k < b.size(); ++k) b[k] /= a[k][k];
  return b;
}

/// Whether the surfaces attract together, where `gains` says how much side 1 of each lowers the approach to each. It is
/// enough that some positive scaling of the rows gives a positive definite matrix. That is so for two surfaces with
/// positive minors, for an H-matrix, and for one that is positive definite as it stands.
bool attract_together(const Square& gains) {
  const auto is_positive = [&](const auto& entry) {
    Square a = gains;
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < a.size(); ++j) a[i][j] = entry(i, j);
    }
    return solve_with_positive_pivots(a, std::vector<double>(a.size())).has_value();
  };
  if (gains.size() <= 2) return is_positive([&](std::size_t i, std::size_t j) { return gains[i][j]; });
  return is_positive([&](std::size_t i, std::size_t j) { return i == j ? gains[i][j] : -std::abs(gains[i][j]); }) ||
         is_positive([&](std::size_t i, std::size_t j) { return gains[i][j] + gains[j][i]; });
}

ModelState in_ode_form(Context& context) {
  OdePoint ode(context);
  ModelState state = in_form(context.state(), false);
  state.coordinates.resize(ode.coordinates().size());
  const std::span<const double> guesses = ode.at(ode.coordinates()).guesses;
  state.guesses.assign(guesses.begin(), guesses.end());
  return state;
}

/// Tries the surfaces that are near, all together. It leaves out one at a time until the rest have a sliding mode.
class SlidingSearch {
 public:
  SlidingSearch(Context& context, const SlidingQuestion& question)
      : system_(context.system()),
        relations_(context.description().jumps.relations),
        question_(question),
        start_(in_ode_form(context)) {}

  SlidingAnswer run() {
    for (SurfaceCandidate& each : surface_candidates(system_, start_, question_))
      candidates_.push_back({std::move(each)});
    while (!candidates_.empty()) {
      if (std::optional<ModelState> state = try_candidates()) return {std::move(state), oscillating_};
    }
    return {has_moved_ ? std::optional(start_) : std::nullopt, oscillating_};
  }

 private:
  struct Candidate : SurfaceCandidate {
    bool has_tried_second_order = false;
  };
  /// How the motion stands to the surfaces.
  struct Approach {
    std::vector<double> distances;
    std::vector<double> speeds;
    Square gains;
    std::vector<double> pushes;
  };

  [[nodiscard]] std::size_t place(std::size_t relation) const {
    return system_.description().discrete.size() + relation;
  }

  /// The state once the other relations and the switches agree with the pinned ones. None if a state has to jump.
  [[nodiscard]] std::optional<ModelState> settled(ModelState state, std::vector<std::size_t> pinned,
                                                  const std::map<SwitchId, Conduction>& positions = {}) const {
    ModeKey key = state.key;
    std::vector<SwitchId> switches;
    for (const auto& [id, conduction] : positions) {
      key.switches[id] = conduction;
      switches.push_back(id);
    }
    Context context(system_, std::move(state));
    bool has_jumped = false;
    EventIteration iteration(context, [&](const Jump& jump) { has_jumped = has_jumped || !jump.jumped.empty(); });
    iteration.pin(std::move(pinned), std::move(switches));
    try {
      context.remember_states();
      iteration.settle_mode(std::max(start_.time, start_.events.settled_until), key);
    } catch (const Error&) {
      return std::nullopt;
    }
    return has_jumped ? std::nullopt : std::optional(context.state());
  }

  /// The state in the sliding mode of the candidates, if that has equations.
  [[nodiscard]] std::optional<ModelState> sliding_state() const {
    ModelState low = start_;
    std::vector<std::size_t> pinned;
    std::map<SwitchId, Conduction> frictions;
    for (const Candidate& candidate : candidates_) {
      for (const auto& [id, positions] : candidate.frictions) frictions[id] = positions[0];
      for (const Surface::Change& change : candidate.surface.changes) {
        low.discrete[place(change.relation)] = change.values[0];
        pinned.push_back(change.relation);
      }
    }
    std::optional<ModelState> state = settled(low, pinned, frictions);
    if (!state) return std::nullopt;
    std::vector<ModelState> corners{*state};
    for (const Candidate& candidate : candidates_) {
      Surface surface = candidate.surface;
      ModelState flipped = corners[0];
      for (const Surface::Change& change : surface.changes) flipped.discrete[place(change.relation)] = change.values[1];
      std::map<SwitchId, Conduction> reversed = frictions;
      for (const auto& [id, positions] : candidate.frictions) reversed[id] = positions[1];
      const std::optional<ModelState> high = settled(flipped, pinned, reversed);
      if (!high) return std::nullopt;
      for (std::size_t i = 0; i < relations_.size(); ++i) {
        const std::array values{flipped.discrete[place(i)], high->discrete[place(i)]};
        if (values[0] != values[1]) surface.changes.push_back({i, values, 0});
      }
      for (const SwitchId id : high->key.switches.ids()) {
        if (high->key.switches[id] != flipped.key.switches[id])
          surface.switches.emplace_back(id, high->key.switches[id]);
      }
      state->key.surfaces.push_back(std::move(surface));
      corners.push_back(*high);
    }
    const SystemData::Outcome outcome = system_.try_mode(state->key);
    const auto* mode = std::get_if<std::shared_ptr<const CompiledMode>>(&outcome);
    if (mode == nullptr) return std::nullopt;
    // The weights start half way. All other unknowns are copies, or derivatives, whose equations are linear.
    state->guesses.assign((*mode)->equations().unknown_count(), 0.5);
    for (const Sliding::Copy& copy : (*mode)->mode().sliding->copies) {
      const std::vector<double>& guesses = corners[copy.corner < corners.size() ? copy.corner : 0].guesses;
      state->guesses[copy.own] = copy.there < guesses.size() ? guesses[copy.there] : 0;
    }
    return state;
  }

  /// A gain that is only rounding counts as 0.
  Approach approach_of(Context& context) const {
    const Sliding& sliding = *context.mode().mode().sliding;
    const Gauge values(context, sliding.approaches, question_.errors);
    const std::size_t count = candidates_.size();
    Approach approach;
    for (std::size_t i = 0, at = 0; i < count; ++i, at += count + 3) {
      approach.distances.push_back(values[at] - candidates_[i].level);
      approach.speeds.push_back(values[at + 1]);
      std::vector<double>& gains = approach.gains.emplace_back();
      for (std::size_t j = 0; j < count; ++j) {
        const double gain = values[at + 2] - values[at + 3 + j];
        gains.push_back(std::abs(gain) <= agreement_share * std::abs(values[at + 2]) ? 0 : gain);
      }
    }
    const std::span<const double> pushes = context.evaluator(sliding.pushes)(context.here());
    approach.pushes.assign(pushes.begin(), pushes.end());
    return approach;
  }

  /// Moves the coordinates as if side 1 of surface `j` had acted for this much longer, in place of side 0.
  static void push(std::vector<double>& x, const Approach& approach, std::size_t j, double duration) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += duration * approach.pushes[j * x.size() + i];
  }

  [[nodiscard]] bool is_slight(const Approach& approach, std::size_t j, double duration) const {
    std::vector<double> moves(question_.errors.size());
    push(moves, approach, j, duration);
    return std::abs(duration) <= longest_correction * question_.horizon ||
           std::ranges::equal(moves, question_.errors,
                              [](double move, double error) { return std::abs(move) <= correction_in_errors * error; });
  }

  /// A surface that fails in the second order gets another try in the first.
  std::nullopt_t drop(std::size_t j) {
    if (std::exchange(candidates_[j].surface.order, 1) == 1)
      candidates_.erase(candidates_.begin() + static_cast<std::ptrdiff_t>(j));
    return std::nullopt;
  }

  /// The gain of the surface `j`, once its side 1 has acted for this much longer.
  static double gain_after(Context& context, const Approach& approach, std::size_t j, double duration) {
    std::vector<double> x = context.state().coordinates;
    push(x, approach, j, duration);
    const std::span<const double> values =
        context.evaluator(context.mode().mode().sliding->approaches)(context.at(context.state().time, x));
    const std::size_t first = j * (approach.gains.size() + 3) + 2;
    return values[first] - values[first + 1 + j];
  }

  /// The longest moment on one side that moves no coordinate by more than its error.
  [[nodiscard]] double unseen_moment(const Approach& approach, std::size_t j) const {
    const std::vector<double>& errors = question_.errors;
    double moment = longest_correction * question_.horizon;
    for (std::size_t i = 0; i < errors.size(); ++i)
      moment = std::min(moment, errors[i] / std::abs(approach.pushes[j * errors.size() + i]));
    return moment;
  }

  /// Whether the gain is 0, or becomes so within a swing, as that of x + v |v| does at rest.
  [[nodiscard]] bool may_lose_gain(Context& context, const Approach& approach, std::size_t j) const {
    const double gain = approach.gains[j][j];
    const double moment = unseen_moment(approach, j);
    return gain == 0 || std::ranges::any_of(std::array{moment, -moment}, [&](double duration) {
             return std::abs(gain_after(context, approach, j, duration) - gain) * longest_swing * question_.horizon >
                    std::abs(gain) * moment;
           });
  }

  /// An argument tells nothing of the motion on its flat side, so the context moves to the nearest point beyond it.
  void leave_flat_side(Context& context, const Approach& approach, std::size_t j) const {
    double duration = unseen_moment(approach, j);
    for (int round = 0; round < 2 * most_doublings && is_slight(approach, j, duration); ++round) {
      if (gain_after(context, approach, j, duration) != 0) {
        std::vector<double> x = context.state().coordinates;
        push(x, approach, j, duration);
        return context.set_coordinates(x);
      }
      duration *= duration > 0 ? -1 : -2;
    }
  }

  /// Puts the motion just beside the surface `j`, on the side to which it leaves.
  void leave(const Approach& approach, std::size_t j, double side) {
    const Candidate& candidate = candidates_[j];
    if (!candidate.is_retained) return;
    Context context(system_, start_);
    Evaluator& argument = context.evaluator(std::vector{relations_[candidate.surface.changes[0].relation].argument});
    std::vector<double> x = start_.coordinates;
    double distance = std::max(std::abs(approach.distances[j]), candidate.error * std::sqrt(epsilon));
    const auto is_beside = [&] {
      const double beyond = side * (argument(context.at(start_.time, x))[0] - candidate.level);
      return beyond > 0 || (beyond == 0 && side * candidate.flat_side > 0);
    };
    for (int round = 0; candidate.surface.order == 1 && !is_beside(); ++round) {
      const double duration = -side * distance / approach.gains[j][j];
      if (round == most_doublings || !is_slight(approach, j, duration)) return;
      push(x, approach, j, duration);
      distance *= 2;
    }
    ModelState beside = start_;
    beside.coordinates = x;
    std::vector<std::size_t> pinned;
    for (const Surface::Change& change : candidate.surface.changes) {
      beside.discrete[place(change.relation)] = change.values.at(side > 0 ? 1 : 0);
      pinned.push_back(change.relation);
    }
    std::optional<ModelState> state = settled(beside, pinned);
    if (!state || state->coordinates.size() != x.size() || !are_events_alike(*state)) return;
    start_ = std::move(*state);
    has_moved_ = true;
  }

  /// Whether each event's condition is as the event iteration left it.
  [[nodiscard]] bool are_events_alike(const ModelState& state) const {
    if (state.events.conditions.empty()) return true;
    Context context(system_, state);
    return std::ranges::equal(context.evaluate(Purpose::controls).last(state.events.conditions.size()),
                              state.events.conditions, [](double now, bool before) { return (now != 0) == before; });
  }

  /// An argument such as max(x, 0) tells nothing of the motion on its flat side, so the motion slides on the other.
  void avoid_flat_sides(Context& context, const Approach& approach) const {
    for (std::size_t j = 0; j < candidates_.size(); ++j) {
      const double moment = flat_offset_in_errors * candidates_[j].error / approach.gains[j][j];
      if (candidates_[j].surface.order > 1 || !is_slight(approach, j, moment)) continue;
      std::vector<double> x = context.state().coordinates;
      for (const double duration : {moment, -moment}) {
        std::vector<double> beside = x;
        push(beside, approach, j, duration);
        const std::span<const double> margins =
            context.evaluator(context.mode().mode().sliding->margins)(context.at(start_.time, beside));
        if (margins[2 * j] + margins[2 * j + 1] != 0) continue;
        push(x, approach, j, -duration);
        break;
      }
      context.set_coordinates(x);
    }
  }

  /// False if it has raised the order of a candidate, or dropped one.
  bool find_gains(Context& context, Approach& approach) {
    for (std::size_t j = 0; j < candidates_.size(); ++j) {
      Candidate& candidate = candidates_[j];
      if (!std::exchange(candidate.has_tried_second_order, true) && may_lose_gain(context, approach, j)) {
        candidate.surface.order = 2;
        return false;
      }
      if (candidate.surface.order == 1 && approach.gains[j][j] == 0) {
        leave_flat_side(context, approach, j);
        approach = approach_of(context);
      }
      if (approach.gains[j][j] > 0) continue;
      drop(j);
      return false;
    }
    return true;
  }

  /// Whether an oscillation about the surface `j` is within the solver's error, and brief.
  [[nodiscard]] bool is_spent(std::size_t j, double speed, double weaker_margin) const {
    return speed * speed <= 2 * weaker_margin * (candidates_[j].error + candidates_[j].drift) &&
           std::abs(speed) <= weaker_margin * longest_swing * question_.horizon;
  }

  /// Gives the sliding state. Otherwise it drops a candidate, or changes the order of one.
  std::optional<ModelState> try_candidates() {
    const std::size_t count = candidates_.size();
    std::optional<ModelState> state = sliding_state();
    if (!state || state->coordinates.size() != question_.errors.size()) return drop(count - 1);
    Context context(system_, &*state);
    Approach approach = approach_of(context);
    if (!find_gains(context, approach)) return std::nullopt;
    if (!attract_together(approach.gains)) return drop(count - 1);

    Gauge margins(context, context.mode().mode().sliding->margins, question_.errors);
    const auto weight = [&](std::size_t side) { return margins[side] / approach.gains[side / 2][side / 2]; };
    std::size_t weakest = 0;
    for (std::size_t side = 1; side < 2 * count; ++side) {
      if (!(weight(side) >= weight(weakest))) weakest = side;
    }
    if (!(weight(weakest) >= 0)) {
      if (weight(weakest) < 0) leave(approach, weakest / 2, weakest % 2 == 0 ? -1 : 1);
      return drop(weakest / 2);
    }
    for (std::size_t i = 2 * count; i < margins.size(); ++i) {
      if (margins[i] < 0 && margins[i] < -margins.error(i)) return drop(count - 1);
    }

    // What must be 0: the distance or, where the sides differ only in its second derivative, the speed.
    std::vector<double> misses = approach.distances;
    for (std::size_t j = 0; j < count; ++j) {
      if (candidates_[j].surface.order == 1) continue;
      misses[j] = approach.speeds[j];
      if (is_spent(j, misses[j], std::min(margins[2 * j], margins[2 * j + 1]))) continue;
      oscillating_.push_back(candidates_[j].surface.changes[0].relation);
      return drop(j);
    }
    const std::optional<std::vector<double>> durations = solve_with_positive_pivots(approach.gains, misses);
    if (!durations) return drop(count - 1);
    for (std::size_t j = 0; j < count; ++j) {
      if (candidates_[j].surface.order > 1 || is_slight(approach, j, (*durations)[j])) {
        push(state->coordinates, approach, j, (*durations)[j]);
      } else if (candidates_[j].is_retained) {
        return drop(j);
      }
    }
    avoid_flat_sides(context, approach);
    if (!sides_agree(context, question_.errors) || !all_finite(context.evaluate(Purpose::rates)) ||
        !are_events_alike(*state))
      return drop(count - 1);
    return *state;
  }

  const SystemData& system_;
  const std::vector<Relation>& relations_;
  const SlidingQuestion& question_;
  ModelState start_;
  bool has_moved_ = false;
  std::vector<Candidate> candidates_;
  std::vector<std::size_t> oscillating_;
};

}  // namespace

SlidingQuestion present_surfaces(Context& context) {
  SlidingQuestion question;
  for (const Surface& surface : context.state().key.surfaces) {
    const Relation& relation = context.description().jumps.relations[surface.changes[0].relation];
    const double argument = context.value_of(relation.argument);
    question.relations.push_back(surface.changes[0].relation);
    question.drifts.push_back(std::abs(argument - level_of(relation, argument)));
  }
  return question;
}

SlidingAnswer find_sliding(Context& context, const SlidingQuestion& question) {
  SlidingAnswer answer = SlidingSearch(context, question).run();
  if (!answer.state) return answer;
  // Another mode has other indicators.
  Context next(context.system(), &*answer.state);
  EventIteration(next).measure_bands();
  return answer;
}

}  // namespace bondsim::core

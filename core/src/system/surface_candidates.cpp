#include "core/src/system/surface_candidates.hpp"

#include <numeric>

#include "core/src/system/gauge.hpp"

namespace bondsim::core {
namespace {

/// The equations grow with the square of the number of surfaces.
constexpr std::size_t most_surfaces = 24;
/// A relation is on its surface within this many times its argument's error. It is put back there at once that error.
constexpr double on_surface_in_errors = 4;
/// Two relations have one surface if their arguments change in proportion, to this share, under this many perturbations
/// of this many times the coordinates' errors.
constexpr double parallel_share = 1e-3;
constexpr std::size_t direction_trials = 5;
constexpr double direction_in_errors = 16;

/// How one event indicator answers to perturbations of the state.
struct GuardResponse {
  double offset = 0;  ///< From its nearest surface.
  double level = 0;
  double error = 0;
  std::vector<double> changes{};
  Interval reached{infinity, -infinity};

  [[nodiscard]] int flat_side() const { return (reached.high == level ? 1 : 0) - (reached.low == level ? 1 : 0); }
};

/// 1 or −1 if the two change in proportion, else 0.
int direction_between(const GuardResponse& first, const GuardResponse& second) {
  const auto dot = [](const GuardResponse& a, const GuardResponse& b) {
    return std::inner_product(a.changes.begin(), a.changes.end(), b.changes.begin(), 0.0, std::plus{},
                              [&](double u, double v) { return (u / a.error) * (v / b.error); });
  };
  const double cosine = dot(first, second) / std::sqrt(dot(first, first) * dot(second, second));
  if (!(1 - std::abs(cosine) < parallel_share * parallel_share / 2)) return 0;
  return cosine > 0 ? 1 : -1;
}

class CandidateFinder {
 public:
  CandidateFinder(const SystemData& system, const ModelState& state, const SlidingQuestion& question)
      : context_(system, state),
        question_(question),
        relations_(system.description().jumps.relations),
        moving_(context_.mode().timing().state_relations),
        is_taken_(moving_.size()) {
    measure();
  }

  std::vector<SurfaceCandidate> run() {
    std::vector<SurfaceCandidate> candidates;
    for (std::size_t k = 0; k < question_.relations.size() && candidates.size() < most_surfaces; ++k) {
      const auto lead = static_cast<std::size_t>(std::ranges::find(moving_, question_.relations[k]) - moving_.begin());
      if (lead == moving_.size()) continue;
      const GuardResponse& own = responses_[lead];
      const bool is_retained = k < question_.drifts.size();
      const double drift = is_retained ? question_.drifts[k] : 0;
      if (!is_free(lead, drift / own.error)) continue;
      SurfaceCandidate candidate{{}, own.level, own.error, is_retained, drift, own.flat_side()};
      take(candidate, lead, 1);
      for (std::size_t i = 0; i < moving_.size(); ++i) {
        const int direction = is_free(i, drift / own.error) ? direction_between(own, responses_[i]) : 0;
        if (direction != 0) take(candidate, i, direction);
      }
      add_frictions(candidate, own);
      candidates.push_back(std::move(candidate));
    }
    return candidates;
  }

 private:
  /// Each perturbation is made both ways, as an argument may be flat on one side.
  void measure() {
    for (const double value : context_.evaluate(Purpose::guards)) {
      const std::size_t i = responses_.size();
      const double level = i < moving_.size() ? level_of(relations_[moving_[i]], value) : 0;
      responses_.push_back({value - level, level});
    }
    for (std::size_t trial = 0; trial < direction_trials; ++trial) {
      for (const double factor : {direction_in_errors, -direction_in_errors}) {
        const std::vector<double> x = moved_by_errors(context_.state().coordinates, question_.errors, trial, factor);
        const std::span<const double> moved =
            context_.evaluator(Purpose::guards)(context_.at(context_.state().time, x));
        for (std::size_t i = 0; i < moved.size(); ++i) {
          GuardResponse& response = responses_[i];
          response.changes.push_back(moved[i] - response.level - response.offset);
          response.reached = {std::min(response.reached.low, moved[i]), std::max(response.reached.high, moved[i])};
          if (trial < rounding_trials)
            response.error = std::max(response.error, std::abs(response.changes.back() / factor));
        }
      }
    }
  }

  [[nodiscard]] bool is_free(std::size_t i, double drift_in_errors) const {
    const GuardResponse& response = responses_[i];
    return !is_taken_[i] && response.error > 0 &&
           std::abs(response.offset) <= (on_surface_in_errors + 2 * drift_in_errors) * response.error;
  }

  void take(SurfaceCandidate& candidate, std::size_t i, int direction) {
    const GuardResponse& response = responses_[i];
    const auto value_on = [&](int side) {
      return relations_[moving_[i]].target(response.level + (side == response.flat_side() ? 0 : 0.5 * side));
    };
    candidate.surface.changes.push_back({moving_[i], {value_on(-direction), value_on(direction)}, direction});
    is_taken_[i] = true;
  }

  /// Such friction opposes the motion on each side, with its static force, and so helps to hold it.
  void add_frictions(SurfaceCandidate& candidate, const GuardResponse& lead) const {
    for (const SwitchId id : context_.description().switches.ids()) {
      const Conduction now = context_.state().key.switches[id];
      const Mode::Position& place = context_.mode().mode().positions[id];
      const GuardResponse& margin = responses_[moving_.size() + position(id)];
      if (context_.description().switches[id].type != Switch::Type::friction || is_still(now) || place.is_held ||
          !(margin.error > 0))
        continue;
      const int direction = direction_between(lead, margin);
      if (direction == 0 ||
          std::abs(margin.offset / margin.error - direction * lead.offset / lead.error) > parallel_share)
        continue;
      std::array positions = place.has_breakaway ? std::array{Conduction::at_reversed_limit, Conduction::at_limit}
                                                 : std::array{Conduction::reversed, Conduction::conducting};
      if ((direction > 0) == is_backwards(now)) std::swap(positions[0], positions[1]);
      candidate.frictions.push_back({id, positions});
    }
  }

  Context context_;
  const SlidingQuestion& question_;
  const std::vector<Relation>& relations_;
  const std::vector<std::size_t>& moving_;
  std::vector<GuardResponse> responses_;  ///< Of the relations of the state, and then of the switches.
  std::vector<bool> is_taken_;
};

}  // namespace

std::vector<SurfaceCandidate> surface_candidates(const SystemData& system, const ModelState& state,
                                                 const SlidingQuestion& question) {
  return CandidateFinder(system, state, question).run();
}

}  // namespace bondsim::core

#include "solvers/src/steady/search.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/steady/descent.hpp"
#include "solvers/src/steady/true_path.hpp"

namespace bondsim::solvers {
namespace {

/// Of each step over the last.
constexpr double search_growth = 4;
/// A step this many times the last shows whether the steady state is isolated.
constexpr double isolating_multiple = 1e3;
/// Crossing all step lengths takes 55 steps; the rest is for switches.
constexpr int max_steps = 2000;
/// A step that fails is cut by this factor, down to a length at which the model itself must be at fault.
constexpr double failure_cut = 8;
constexpr double least_length = 1e-30;
/// Relative changes in one step: above the first, a state still approaches rest; below the second, in the longest step,
/// it has arrived.
constexpr double approaching_change = 1e-9;
constexpr double arrived_change = 1e-10;
/// Short steps would follow every bounce of a switch, and long ones alone may go round the same positions for ever. So
/// while switches change, the step doubles, but is cut once in so many steps.
constexpr int switching_period = 16;
constexpr double switching_cut = 64;
/// A search that fails after one relation has changed this often has ended on that relation's threshold.
constexpr int least_sliding_changes = 50;

class SteadySearch {
 public:
  SteadySearch(core::Context& context, core::EventIteration& event_iteration, const core::StartListener& listener)
      : context_(context),
        event_iteration_(event_iteration),
        listener_(listener),
        continuation_(std::in_place, context) {}

  SearchResult run() {
    const core::ModelState start = context_.state();
    const bool is_linear = start.coordinates.empty() || context_.mode().jacobian().is_constant();
    if (listener_) listener_(context_, core::StartStage::searching, 0);
    if (!is_linear) try_descent(start);
    relax();
    const bool is_isolated =
        context_.state().coordinates.empty() || continuation_->is_isolated(isolating_multiple * length_);
    PathOutcome outcome = PathOutcome::irrelevant;
    if (!is_isolated && !is_linear && switchings_ == 0)
      outcome = follow_true_path(*continuation_, start.coordinates, length_, listener_);
    if (outcome == PathOutcome::followed) relax();

    const bool is_on_an_edge = continuation_->is_on_an_edge();
    return {is_isolated && !is_on_an_edge, is_on_an_edge, switchings_ == 0 && outcome != PathOutcome::lost,
            continuation_->restless()};
  }

 private:
  void try_descent(const core::ModelState& start) {
    if (const std::optional<double> length = descend(*continuation_)) {
      length_ = *length;
      if (listener_) listener_(context_, core::StartStage::relaxed, length_);
    } else {
      context_.restore(start);
      continuation_.emplace(context_);
    }
  }

  /// Rounding in the rates makes a conserved quantity creep in proportion to the step, so this ends as soon as the
  /// rates are rounding, however short the steps still are. What moves on by no more in a longer step is no such creep,
  /// but a slow approach, as through a diode.
  void relax() {
    double last_change = core::infinity;
    double last_length = length_;
    for (int steps = 0; steps < max_steps && length_ > least_length; ++steps) {
      const std::optional<double> change = continuation_->step(std::vector(context_.state().coordinates), length_);
      if (!change) {
        length_ /= failure_cut;
        continue;
      }
      last_length = length_;
      if (listener_) listener_(context_, core::StartStage::relaxed, length_);
      const bool approaches = *change < 2 * std::exchange(last_change, *change) && *change > approaching_change &&
                              length_ < PseudoTransient::longest;
      if (switches()) {
        length_ = steps % switching_period == 0 ? length_ / switching_cut : 2 * length_;
        ++switchings_;
      } else if ((!approaches && continuation_->is_at_rest()) ||
                 (length_ >= PseudoTransient::longest && *change < arrived_change)) {
        return;
      } else {
        length_ = std::min(search_growth * length_, PseudoTransient::longest);
      }
    }
    if (!continuation_->round_to_rest()) refuse();
    length_ = last_length;
  }

  /// Lets the switches and relations follow the state, and says whether any has changed.
  bool switches() {
    const auto mode = context_.mode_handle();
    const std::vector<double> discrete = context_.state().discrete;
    context_.remember_states();
    event_iteration_.settle_mode(context_.state().time, core::ModeKey(context_.state().key));
    const std::size_t first = context_.description().discrete.size();
    for (std::size_t i = first; i < discrete.size(); ++i) {
      if (discrete[i] != context_.state().discrete[i]) ++changes_[i - first];
    }
    return mode != context_.mode_handle() || discrete != context_.state().discrete;
  }

  void refuse_if_sliding() const {
    const core::ModelDescription& description = context_.description();
    for (const auto& [relation, count] : changes_) {
      const std::array owners{description.equations.owner(description.jumps.relations[relation].discrete)};
      if (count < least_sliding_changes || owners[0] == core::none<core::Owner>) continue;
      const core::Structure& structure = context_.system().structure();
      throw Error(structure.finding(Severity::error, Code::invalid_model, owners,
                                    "found no steady state: the search goes to and fro across the threshold of " +
                                        structure.quoted_names(owners) +
                                        ". A model that rests there is in a sliding mode, which only a run can follow. "
                                        "Begin at given initial values, or smooth the comparison with tanh"));
    }
  }

  [[noreturn]] void refuse() const {
    refuse_if_sliding();
    const core::Structure& structure = context_.system().structure();
    const core::Owner owner = continuation_->restless();
    throw Error(structure.finding(
        Severity::error, Code::invalid_model, std::array{owner},
        "found no steady state under the sources' values at t = " + core::number_text(context_.state().time) +
            " s: " + core::in_quotes(structure.name(owner)) +
            " keeps changing. Give it a path that loses what it is fed, or begin at given initial values. If it has a "
            "steady state, give an 'initial' near that"));
  }

  core::Context& context_;
  core::EventIteration& event_iteration_;
  const core::StartListener& listener_;
  std::optional<PseudoTransient> continuation_;
  double length_ = PseudoTransient::shortest;
  int switchings_ = 0;
  std::map<std::size_t, int> changes_;  ///< By relation.
};

}  // namespace

SearchResult search_for_rest(core::Context& context, core::EventIteration& event_iteration,
                             const core::StartListener& listener) {
  return SteadySearch(context, event_iteration, listener).run();
}

}  // namespace bondsim::solvers

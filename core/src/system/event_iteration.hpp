#pragma once

#include "core/src/system/context.hpp"

namespace bondsim::core {

/// One jump of the state; an instant may have several. The context is in the state after it, with its `previous` states
/// from before.
struct Jump {
  std::vector<Owner> events;    ///< Those that fired.
  std::vector<StateId> jumped;  ///< The dependent states that were forced to jump.
};

using JumpListener = std::function<void(const Jump&)>;

/// Event iteration, as in Modelica and FMI: at one instant, repeats the updates of relations, switches, samplers and
/// events until they agree with each other. All that lasts past the instant is in the context's EventState.
class EventIteration {
 public:
  explicit EventIteration(Context& context, JumpListener listener = {});

  /// Makes every relation right, in the present mode, with those of time alone as they are at `time`. The context must
  /// remember its states.
  void settle_relations(double time);
  /// The same at the context's own time, with its coordinates left as they are.
  void follow_point();
  /// The same for the relations and the switches, starting from the mode `first`, with no samples and no events.
  void settle_mode(double time, const ModeKey& first);
  /// Handles all that is due now, and tells the listener of each jump. `change` may set inputs. Near t = 0, the
  /// `span` of the run says how wide an instant is.
  void settle(double span, const std::function<void()>& change = {});
  /// Makes the jumps that begin a run, from the mode `first`, and takes the first samples.
  void open(const ModeKey& first);
  /// As settle() at the start, where `t > start` is still false.
  void settle_start() { settle_at(context_.state().time, {}); }

  /// The position of each commanded switch as its condition has it; the others as in the present mode.
  [[nodiscard]] ModeKey commanded_key();
  /// Sets EventState::bands from the solver's error.
  void measure_bands();
  /// Says that root finding saw this switch's margin pass 0, so that it changes however small the margin still is.
  void trip(SwitchId id) { tripped_.push_back(id); }

  /// These relations and switches keep their values from now on, whatever their arguments and margins are.
  void pin(std::vector<std::size_t> relations, std::vector<SwitchId> switches) {
    pinned_ = std::move(relations);
    pinned_switches_ = std::move(switches);
  }
  [[nodiscard]] bool is_pinned(SwitchId id) const {
    return std::ranges::find(pinned_switches_, id) != pinned_switches_.end();
  }
  /// Goes on from another state of the same instant, and tells the listener.
  void move_to(const ModelState& state);
  /// Counts this among the causes().
  void add_cause(Owner owner) { causes_.push_back(owner); }

  /// Whatever changed in the last instant.
  [[nodiscard]] const std::vector<Owner>& causes() const { return causes_; }

  /// The solver-failure for Zeno behaviour: jumps of these owners without end.
  [[nodiscard]] Finding zeno_failure(std::vector<Owner> owners) const;

 private:
  void settle_at(double time, const std::function<void()>& change);
  void iterate_relations(double time, const std::function<void()>& after_change);

  bool update_relations(double time);
  void take_samples(double time);
  bool fire_events();
  void remember();
  void commit();

  Context& context_;
  JumpListener listener_;

  std::vector<SwitchId> tripped_;
  std::vector<std::size_t> pinned_;
  std::vector<SwitchId> pinned_switches_;
  std::vector<Owner> causes_;
  std::vector<Owner> fired_;
  std::optional<ModelState> before_;  ///< The jump in hand, if it is part of a run whose signals may take impulses.
};

}  // namespace bondsim::core

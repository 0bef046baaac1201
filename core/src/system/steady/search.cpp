#include "core/src/system/steady/search.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/steady/descent.hpp"
#include "core/src/system/steady/true_path.hpp"

namespace bondsim::core {
namespace {

class SteadySearch {
 public:
  SteadySearch(Machine& machine, Settler& settler, const StartListener& listener, Pace pace)
      : machine_(machine), settler_(settler), listener_(listener), pace_(pace), relaxer_(std::in_place, machine) {}

  bool run() {
    const Snapshot start = machine_.now();
    const bool is_linear = start.coordinates.empty() || machine_.mode().jacobian().is_constant();
    if (listener_) listener_(machine_, StartStage::searching, 0);
    if (!is_linear) try_descent(start);
    relax();
    if ((is_linear && switchings_ == 0) || relaxer_->is_held(1e3 * length_)) return true;
    if (switchings_ > 0) return false;
    const PathOutcome outcome = follow_true_path(*relaxer_, start.coordinates, length_, listener_);
    if (outcome == PathOutcome::lost) {
      refuse("single steady state",
             "can rest in many, and which it reaches depends on its motion in more detail than the search can "
             "follow. Simulate until it is at rest instead; 'linearize' takes such a time with --at");
    }
    if (outcome == PathOutcome::followed) relax();
    return switchings_ == 0;
  }

 private:
  void try_descent(const Snapshot& start) {
    if (const std::optional<double> length = descend(*relaxer_)) {
      length_ = *length;
      if (listener_) listener_(machine_, StartStage::relaxed, length_);
    } else {
      machine_.now() = start;
      relaxer_.emplace(machine_);
    }
  }

  /// Rounding in the rates makes a conserved quantity creep in proportion to the step, so this ends as soon as the
  /// rates are rounding, however short the steps still are. What moves on by no more in a longer step is no such creep,
  /// but a slow approach, as through a diode.
  void relax() {
    constexpr int max_steps = 2000;
    double last_change = infinity;
    for (int steps = 0; steps < max_steps && length_ > 1e-30; ++steps) {
      const std::optional<double> change = step();
      if (!change) {
        length_ /= 8;
        continue;
      }
      if (listener_) listener_(machine_, StartStage::relaxed, length_);
      const bool approaches =
          *change < 2 * std::exchange(last_change, *change) && *change > 1e-9 && length_ < Relaxer::longest;
      if (switches()) {
        // Short steps would follow every bounce, and long ones alone may go round the same positions for ever.
        length_ = steps % 16 == 0 ? length_ / 64 : 2 * length_;
        ++switchings_;
      } else if ((!approaches && relaxer_->is_at_rest()) || (length_ >= Relaxer::longest && *change < 1e-10)) {
        return;
      } else {
        length_ = std::min(pace_.growth * length_, Relaxer::longest);
      }
    }
    refuse("steady state",
           "keeps changing under the sources' values at the start. Give it a path that loses what it is fed. If it has "
           "a steady state, give an 'initial' near that");
  }

  std::optional<double> step() {
    constexpr int most_located = 50;
    const std::vector<double> from = machine_.now().coordinates;
    const auto step_by = [&](double length) {
      machine_.now().coordinates = from;
      return relaxer_->step(from, length);
    };
    const std::optional<double> change = step_by(length_);
    if (!change || !pace_.stops_at_switches || switchings_ >= most_located || keeps_mode(machine_)) return change;
    double before = 0;
    double after = length_;
    for (int round = 0; round < 40; ++round) {
      const double middle = (before + after) / 2;
      (step_by(middle) && keeps_mode(machine_) ? before : after) = middle;
    }
    return step_by(after);
  }

  /// Lets the switches and latches follow the state, and says whether any has changed.
  bool switches() {
    const auto mode = machine_.mode_handle();
    const std::vector<double> held = machine_.now().held;
    machine_.remember_states();
    settler_.settle_mode(machine_.now().time, ModeKey(machine_.now().key));
    return mode != machine_.mode_handle() || held != machine_.now().held;
  }

  [[noreturn]] void refuse(const std::string& what, const std::string& why) const {
    const Structure& structure = machine_.system().structure();
    const Owner owner = relaxer_->restless();
    throw Error(
        structure.finding(Severity::error, Code::invalid_model, std::array{owner},
                          "'from: steady' found no " + what + ": " + in_quotes(structure.name(owner)) + " " + why));
  }

  Machine& machine_;
  Settler& settler_;
  const StartListener& listener_;
  Pace pace_;
  std::optional<Relaxer> relaxer_;
  double length_ = Relaxer::shortest;
  int switchings_ = 0;
};

}  // namespace

bool search_for_rest(Machine& machine, Settler& settler, const StartListener& listener, Pace pace) {
  return SteadySearch(machine, settler, listener, pace).run();
}

}  // namespace bondsim::core

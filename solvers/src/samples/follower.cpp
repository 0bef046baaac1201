#include "solvers/src/samples/follower.hpp"

#include <algorithm>

namespace bondsim::solvers {

Follower::Follower(const System& system, const RunSettings& settings, const Readings& readings, std::size_t first)
    : stepper_(system, settings), readings_(readings) {
  stepper_.open({[this](const Step& step) {
                   if (observer_.on_step) observer_.on_step(step);
                 },
                 [this](const core::Jump& jump) { on_jump(jump); },
                 [this](bool is_scheduled) {
                   if (observer_.on_settled) observer_.on_settled(is_scheduled);
                 }});
  core::Snapshot& now = machine().now();
  now.time = settings.start;
  now.conditions.assign(now.conditions.size(), true);
  settle(first);
  // The first row is a start, at which no event fires.
  for (const core::Event& event : machine().outline().events) has_fired_.insert(event.owner);
}

void Follower::on_jump(const core::Jump& jump) {
  has_fired_.insert(jump.events.begin(), jump.events.end());
  const std::optional<States> replaced = std::exchange(replaced_, std::nullopt);
  if (!observer_.on_jump) return;
  if (replaced) std::ranges::copy(*replaced, machine().previous().begin());
  observer_.on_jump(replaced ? core::Jump{} : jump);
}

void Follower::settle(std::size_t row) {
  stepper_.jump(true, [&] {
    for (const auto& [input, reading] : readings_.inputs) {
      machine().now().held[core::position(input)] = reading.values[row];
    }
  });
}

void Follower::advance(std::size_t row, double time) {
  has_fired_.clear();
  stepper_.advance_to(time);
  if (!machine().now().held.empty()) settle(row);
}

States Follower::states() {
  const std::span<const double> values = machine().evaluate_finite(core::Purpose::states);
  return {values.begin(), values.end()};
}

void Follower::restart(const States& states) {
  stepper_.jump(true, [&] {
    const std::span<double> previous = machine().previous();
    replaced_.emplace(previous.begin(), previous.end());
    std::ranges::copy(states, previous.begin());
    // A row that has bounced a little below the floor must not bounce again.
    const std::vector<core::Event>& events = machine().outline().events;
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (has_fired_.contains(events[i].owner)) machine().now().conditions[i] = true;
    }
  });
}

}  // namespace bondsim::solvers

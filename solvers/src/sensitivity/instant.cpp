// The part of Tangents that finds how an instant moves in time. Where a guard g passes 0 at τ, dτ = −∂g / g'.
// The jumps then act on s + x' dτ, the change at the moving instant, and x' dτ is taken off again after them.
#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/sensitivity/tangents.hpp"

namespace bondsim::solvers {

namespace {

/// As a share of the run's span: far more than the error of a located instant.
constexpr double oldest_touch = 1e-9;

double time_resolution(double time, double span) { return 1e-13 * std::max(std::abs(time), span / 100); }

}  // namespace

/// The direction of time itself.
Direction Tangents::motion() {
  const std::span<const double> rates = differential_->value(Subject::rates, frame_.point());
  Direction direction{.time = 1, .coordinates = {rates.begin(), rates.end()}};
  differential_->complete(frame_.point(), direction);
  return direction;
}

/// The samplers, relations and switches that changed.
std::vector<Tangents::Cause> Tangents::causes(const std::vector<Frame>& jumps, const Direction& motion) {
  const core::ModelDescription& description = system_.description();
  const core::ModelState& before = frame_.state;
  const auto has_changed = [&](const auto& part_of) {
    return std::any_of(jumps.begin(), jumps.end(),
                       [&](const Frame& jump) { return part_of(jump.state) != part_of(before); });
  };
  const auto changes_of = [&](Subject subject) {
    std::vector<std::vector<double>> changes;
    for (const Direction& direction : directions_) {
      const std::span<const double> change = differential_->change(subject, frame_.point(), direction);
      changes.emplace_back(change.begin(), change.end());
    }
    return changes;
  };
  std::vector<Cause> found;
  const auto add = [&](core::Owner owner, double age, const auto& changes, std::size_t index, double factor) {
    if (!std::isfinite(age)) return;
    found.push_back({owner, age, {}});
    for (const std::vector<double>& change : changes) found.back().shifts.push_back(factor * change[index]);
  };

  const auto periods = changes_of(Subject::periods);
  for (std::size_t i = 0; i < description.samplers.size(); ++i) {
    if (has_changed([&](const core::ModelState& at) { return at.events.samples_taken[i]; }))
      add(description.samplers[i].owner, 0, periods, i, static_cast<double>(before.events.samples_taken[i]));
  }
  const auto guards = changes_of(Subject::guards);
  const std::span<const double> values = differential_->value(Subject::guards, frame_.point());
  const std::span<const double> speeds = differential_->change(Subject::guards, frame_.point(), motion);
  const std::vector<core::Relation>& relations = description.jumps.relations;
  for (std::size_t i = 0; i < relations.size(); ++i) {
    const std::size_t discrete = description.discrete.size() + i;
    if (!has_changed([&](const core::ModelState& at) { return at.discrete[discrete]; })) continue;
    const double margin = relations[i].margin(before.discrete[discrete], values[i]);
    add(description.equations.owner(relations[i].discrete), std::abs(margin / speeds[i]), guards, i, -1 / speeds[i]);
  }
  for (const core::SwitchId id : description.switches.ids()) {
    const std::size_t i = relations.size() + core::position(id);
    if (has_changed([&](const core::ModelState& at) { return at.key.switches[id]; }))
      add(description.switches[id].owner, std::abs(values[i] / speeds[i]), guards, i, -1 / speeds[i]);
  }
  return found;
}

/// What merely follows from another jump is far from its own threshold. The others must move together.
std::vector<double> Tangents::common_shifts(std::vector<Cause> causes, double span) const {
  if (causes.empty()) return std::vector<double>(parameters_.size());
  const Cause first =
      *std::min_element(causes.begin(), causes.end(), [](const Cause& a, const Cause& b) { return a.age < b.age; });
  const double oldest = 4 * first.age + time_resolution(frame_.state.time, span);
  std::erase_if(causes, [&](const Cause& cause) { return cause.age > oldest; });
  for (const Cause& other : causes) {
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      const double allowed = 1e-5 * std::abs(first.shifts[k]) + 1e-8 * span / parameters_[k].size;
      if (std::abs(other.shifts[k] - first.shifts[k]) <= allowed) continue;
      std::vector<core::Owner> owners{first.owner};
      if (other.owner != first.owner) owners.push_back(other.owner);
      std::erase(owners, core::none<core::Owner>);
      throw refusal(k, owners,
                    "two jumps of " + (owners.empty() ? "the outputs" : system_.structure().quoted_names(owners)) +
                        " fall on one instant, and it moves them apart. Change the time of either a little");
    }
  }
  return first.shifts;
}

void Tangents::shift(const std::vector<double>& shifts, const Direction& motion, double sign) {
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    if (shifts[k] == 0) continue;
    Direction& direction = directions_[k];
    direction.time += sign * shifts[k];
    for (std::size_t i = 0; i < direction.coordinates.size(); ++i)
      direction.coordinates[i] += sign * shifts[k] * motion.coordinates[i];
  }
}

/// A storage may follow the force of a contact with no mass, whose law is then not frozen. The located instant lies
/// just past its kink, where the rates are already the new ones. So this mirrors the frame to just before the kink.
void Tangents::return_before_touch(const std::vector<Frame>& jumps, double span) {
  const core::ModelDescription& description = system_.description();
  if (description.ledger.contacts.empty() || frame_.mode->mode().dependents.empty()) return;
  const Direction past = motion();
  const std::vector<Cause> found = causes(jumps, past);
  double age = std::numeric_limits<double>::infinity();
  for (const Cause& cause : found) {
    const auto is_cause = [&](const auto& each) { return each.owner == cause.owner; };
    if (std::ranges::any_of(description.ledger.contacts, is_cause) &&
        std::ranges::none_of(description.switches, is_cause))
      age = std::min(age, cause.age);
  }
  // A contact that another jump has moved is far from its kink.
  if (age > oldest_touch * span) return;
  const double back = 2 * age + time_resolution(frame_.state.time, span);
  frame_.state.time -= back;
  for (std::size_t i = 0; i < frame_.state.coordinates.size(); ++i)
    frame_.state.coordinates[i] -= back * past.coordinates[i];
  differential_->restore_constraints(frame_.point(), frame_.state.coordinates);
}

void Tangents::cross(std::vector<Frame> jumps, double span) {
  return_before_touch(jumps, span);
  const Direction before = motion();
  const std::vector<double> shifts = common_shifts(causes(jumps, before), span);
  shift(shifts, before, 1);
  for (Frame& jump : jumps) jump_to(std::move(jump));
  shift(shifts, motion(), -1);
}

}  // namespace bondsim::solvers

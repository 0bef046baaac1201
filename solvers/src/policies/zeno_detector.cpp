#include "solvers/src/policies/zeno_detector.hpp"

#include "solvers/src/policies/time_scales.hpp"

namespace bondsim::solvers {
namespace {

/// The pace is judged over this many jumps, more than a bounce or a commutation brings. The last few name the cause.
constexpr std::size_t burst_size = 200;
constexpr std::size_t blamed_jumps = 10;
/// The jumps that a run may need at that pace: hours of work; or fewer where hysteresis is all that spaces them, as the
/// result would then depend on it.
constexpr double most_jumps = 1e9;
constexpr double most_jumps_with_hysteresis = 1e6;

/// A motion is measured over this share of the last step, in which it is straight.
constexpr double moment_share = 1e-6;
/// An event has turned a motion back, or stopped it, if it leaves no more than this share of it.
constexpr double stopped_share = 1e-6;
/// It has sunk in once it is deeper by this share of its largest distance, which is above the solver's error.
constexpr double sunk_share = 1e-7;

/// A contact with no mass is a switch, and stops its own penetration as it closes.
bool is_of_switched_contact(const core::ModelDescription& description, std::size_t relation) {
  const core::Owner owner = description.equations.owner(description.jumps.relations[relation].discrete);
  const auto is_owner = [&](const auto& each) { return each.owner == owner; };
  return std::ranges::any_of(description.ledger.contacts, is_owner) &&
         std::ranges::any_of(description.switches, is_owner);
}

}  // namespace

ZenoDetector::Verdict ZenoDetector::on_jump(double time, double horizon, bool has_hysteresis,
                                            std::span<const core::Owner> causes) {
  if (++jumps_ > burst_size - blamed_jumps) causes_.insert(causes_.end(), causes.begin(), causes.end());
  if (jumps_ < burst_size) return Verdict::sound;
  const bool is_too_fast = (time - since_) * (has_hysteresis ? most_jumps_with_hysteresis : most_jumps) <
                           static_cast<double>(burst_size) * horizon;
  if (is_too_fast && has_hysteresis) return Verdict::endless;
  *this = ZenoDetector(time);
  return is_too_fast ? Verdict::chattering : Verdict::sound;
}

ReboundMonitor::Approaches ReboundMonitor::approaches(core::Context& context, double step) {
  Approaches result;
  if (context.description().events.empty()) return result;
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  Lookahead lookahead;
  const std::span<const double> motions = lookahead.changes(context, core::Purpose::guards, moment_share * step);
  for (std::size_t i = 0; i < relations.size(); ++i)
    result[relations[i]] = {context.relation(relations[i]), motions[i]};
  return result;
}

void ReboundMonitor::on_jump(core::Context& context, const Approaches& before, double step,
                             std::span<const core::Owner> fired, std::span<const double> indicators) {
  std::erase_if(rebounds_, [&](const Rebound& rebound) { return context.relation(rebound.relation) != rebound.value; });
  if (fired.empty() || before.empty()) return;
  for (const auto& [relation, was] : before) {
    if (context.relation(relation) != was.value && is_of_switched_contact(context.description(), relation)) return;
  }
  const Approaches after = approaches(context, step);
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  for (std::size_t i = 0; i < relations.size(); ++i) {
    const auto was = before.find(relations[i]);
    const Approach now = after.at(relations[i]);
    if (was == before.end() || now.value == was->second.value || was->second.motion == 0) continue;
    if (now.motion / was->second.motion > stopped_share) continue;
    rebounds_.push_back({relations[i], now.value, indicators[i], {fired.begin(), fired.end()}});
  }
}

void ReboundMonitor::observe(const core::Context& context, std::span<const double> indicators) {
  if (context.description().events.empty()) return;
  reach_.resize(context.description().jumps.relations.size());
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  for (std::size_t i = 0; i < relations.size(); ++i)
    reach_[relations[i]] = std::max(reach_[relations[i]], std::abs(indicators[i]));
}

std::vector<core::Owner> ReboundMonitor::sunk(const core::Context& context, std::span<const double> indicators) const {
  const std::vector<std::size_t>& relations = context.mode().timing().state_relations;
  for (const Rebound& rebound : rebounds_) {
    const auto place = std::lower_bound(relations.begin(), relations.end(), rebound.relation);
    if (place == relations.end() || *place != rebound.relation) continue;
    const double depth = indicators[static_cast<std::size_t>(place - relations.begin())];
    if (depth > rebound.depth + sunk_share * reach_[rebound.relation]) return rebound.events;
  }
  return {};
}

}  // namespace bondsim::solvers

#include "core/src/diagnostics/wording.hpp"
#include "core/src/proof/passivity.hpp"
#include "solvers/src/audit/audit.hpp"
#include "solvers/src/stepping/run_settings.hpp"

namespace bondsim::solvers {
namespace {

using core::in_quotes;
using core::number_text;
using core::Owner;
using core::position;
using Booking = core::Flow::Booking;

std::string joules(double energy) { return number_text(energy) + " J"; }
std::string at_time(double time) { return "t = " + number_text(time) + " s"; }

class Judge {
 public:
  Judge(const Evidence& evidence, const System& system, double tolerance)
      : evidence_(evidence),
        system_(system),
        structure_(system.data()->structure()),
        ledger_(structure_.outline().ledger),
        proofs_(core::prove_passivity(*system.data())),
        tolerance_(tolerance),
        ranges_((evidence.highest_energies - evidence.lowest_energies)
                    .max(evidence.exchanged.min(evidence.highest_energies.abs().max(1e-3 * evidence.exchanged)))) {}

  Judgement run() {
    report_.causality = system_.causality();
    report_.tolerance = tolerance_;
    add_up();
    test_dissipation();
    test_events();
    test_storages();
    test_balance();
    add_findings_of_laws();
    warn_of_jumps();
    warn_of_sources();
    list_elements();
    report_.instance = ledger_.instance;
    for (const Owner source : ledger_.streams) report_.streams.push_back(structure_.name(source));
    report_.boundary = !ledger_.instance.empty() ? Boundary::interface : ledger_.streams.empty() ? Boundary::closed : Boundary::open;
    if (evidence_.tracer) report_.history = evidence_.tracer->recorder().history(scale_);
    std::stable_partition(report_.findings.begin(), report_.findings.end(), is_error);
    report_.verdict =
        std::any_of(report_.findings.begin(), report_.findings.end(), is_error) ? Verdict::fail : Verdict::pass;
    return {std::move(report_), relative(evidence_.largest_unexplained)};
  }

 private:
  static bool is_error(const Finding& finding) { return finding.severity == Severity::error; }
  static double largest(const Eigen::ArrayXd& values) { return values.size() == 0 ? 0 : values.maxCoeff(); }
  [[nodiscard]] double work(std::size_t flow) const { return evidence_.works.net()[static_cast<Eigen::Index>(flow)]; }
  [[nodiscard]] double relative(double energy) const { return energy == 0 ? 0 : energy / scale_; }
  [[nodiscard]] std::string name(Owner owner) const { return in_quotes(structure_.name(owner)); }

  void add(Severity severity, Code code, std::span<const Owner> owners, std::string message,
           std::optional<double> time) {
    report_.findings.push_back(structure_.finding(severity, code, owners, std::move(message)));
    report_.findings.back().time = time;
  }

  /// An error against one element. Past the first few of a code, elements join the last finding.
  void convict(Code code, Owner owner, const std::string& message, double time) {
    constexpr std::size_t most_of_a_code = 50;
    if (!convicted_.emplace(owner, code).second) return;
    auto& [count, last] = convictions_[code];
    if (++count > most_of_a_code) return report_.findings[last].elements.push_back(structure_.name(owner));
    last = report_.findings.size();
    add(Severity::error, code, std::array{owner}, name(owner) + " " + message, time);
  }

  void add_up() {
    EnergyBalance& energy = report_.energy;
    energy.initial = evidence_.initial_energies.sum();
    energy.final = evidence_.energies.sum();
    energy.change = (evidence_.energies - evidence_.initial_energies).sum();
    for (const core::FlowId id : ledger_.flows.ids()) {
      const double net = work(position(id));
      if (ledger_.flows[id].booking == Booking::supplied) (net > 0 ? energy.in : energy.out) += std::abs(net);
      if (ledger_.flows[id].booking == Booking::dissipated) energy.dissipated += net;
    }
    for (const auto* losses : {&evidence_.event_losses, &evidence_.impulse_losses}) {
      for (const auto& [owner, loss] : *losses) energy.dissipated += loss.energy;
    }
    energy.supplied = energy.in - energy.out;
    energy.residual = energy.supplied - energy.dissipated - energy.change;

    const double stored = evidence_.highest_energies.abs().max(evidence_.lowest_energies.abs()).sum();
    const double passed = evidence_.works.gross().sum();
    const double rounding = 1e-14 * (stored + passed) + evidence_.rounding;
    const double moved = std::max({evidence_.largest_supply, std::abs(energy.dissipated), largest(ranges_)});
    // At this floor, rounding and the least error that a solver can be asked for give a relative residual of 1e-6.
    scale_ =
        std::max(moved, 1e6 * (rounding + tightest_rtol * std::sqrt(static_cast<double>(evidence_.steps)) * stored));
    is_idle_ = largest(ranges_) <= std::max(1e-12 * stored, 1e-6 * rounding) && passed <= 100 * rounding;
    energy.relative_residual = relative(evidence_.residuals.peak());
  }

  void test_dissipation() {
    const double duration = evidence_.end - evidence_.start;
    const std::string advice =
        ". Check its signs; if it is meant to supply power, make it a source, or an R with 'active: true'";
    const double all = evidence_.works.gross().sum() + ranges_.sum();
    for (const auto& [place, offence] : evidence_.signs.offences()) {
      const std::string when = " from " + at_time(offence.first_time) + ", at most " + number_text(-offence.worst);
      if (place >= ledger_.flows.size()) {
        judge_watch(ledger_.watches[place - ledger_.flows.size()], offence, when + " W" + advice);
        continue;
      }
      // The square of a rounding error.
      if (-offence.worst * duration <= 1e-28 * all) continue;
      convict(Code::active_element, ledger_.flows[core::id_at<core::FlowId>(place)].owner,
              "should only take power in, but gives it out" + when + " W, and " + joules(offence.released) + " in all" +
                  advice,
              offence.first_time);
    }
    // Power that is too noisy to judge at any one step may still add up.
    for (const core::FlowId id : ledger_.flows.ids()) {
      const core::Flow& flow = ledger_.flows[id];
      if (flow.booking != Booking::dissipated || !flow.is_tested || work(position(id)) >= -tolerance_ * scale_)
        continue;
      convict(Code::active_element, flow.owner,
              "should only take power in, but gave out " + joules(-work(position(id))) + advice, evidence_.end);
    }
  }

  void judge_watch(const core::Watch& watch, const SignTest::Offence& offence, const std::string& extent) {
    switch (watch.meaning) {
      case core::Watch::Meaning::power:
        return convict(Code::active_element, watch.owner, "should only take power in, but gives it out" + extent,
                       offence.first_time);
      case core::Watch::Meaning::downhill:
        return convict(Code::active_element, watch.owner,
                       "moves heat from cold to hot, from " + at_time(offence.first_time) +
                           ". Check its signs; a heat pump is an R with 'active: true'",
                       offence.first_time);
      case core::Watch::Meaning::conservation:
        return convict(Code::active_element, watch.owner,
                       "makes or loses heat: the flows into its ports miss a sum of 0 by up to " +
                           number_text(-offence.worst) + " W",
                       offence.first_time);
      case core::Watch::Meaning::range:
        return add(Severity::warning, Code::out_of_range, std::array{watch.owner},
                   name(watch.owner) + " leaves its 'range' at " + at_time(offence.first_time) + ", by up to " +
                       number_text(-offence.worst) + ", and nothing is proved of it there. Widen the range",
                   offence.first_time);
      case core::Watch::Meaning::coefficient:
        return convict(Code::unbounded_storage, watch.owner,
                       "has a negative coefficient from " + at_time(offence.first_time) + ", down to " +
                           number_text(offence.worst) + ", so its energy has no lower bound",
                       offence.first_time);
    }
  }

  void test_events() {
    for (const auto& [owner, loss] : evidence_.event_losses) {
      if (loss.gained == 0) continue;
      convict(Code::active_element, owner,
              "is an event that adds energy, first at " + at_time(loss.first_gain_time) + ", and " +
                  joules(loss.gained) + " in all. Check what it sets; energy should come from a source",
              loss.first_gain_time);
    }
  }

  void test_storages() {
    const auto threshold = [&](core::StoreId store) {
      const auto i = static_cast<Eigen::Index>(store);
      return tolerance_ * ranges_[i] + 1e-12 * std::abs(evidence_.highest_energies[i]);
    };
    for (const auto& [store, peak] : evidence_.hidden) {
      if (std::abs(peak.value) <= threshold(store)) continue;
      convict(Code::hidden_source, ledger_.stores[store].owner,
              std::string(peak.value > 0 ? "gains " : "loses ") + joules(std::abs(peak.value)) + " by " +
                  at_time(peak.time) +
                  " that passes through none of its ports: its law changes while it holds energy. Give whatever "
                  "changes it a port, with the type 'storage'",
              peak.time);
    }
    for (const auto& [store, leak] : evidence_.leaks) {
      if (leak.samples < 3 || 4 * leak.samples < evidence_.probes || leak.energy <= threshold(store)) continue;
      convict(Code::hidden_source, ledger_.stores[store].owner,
              "changes its energy at another rate than its ports give, by about " + joules(leak.energy) +
                  " in all. Its effort or flow is not the derivative of its energy",
              leak.first_time);
    }
  }

  void test_balance() {
    const double residual = report_.energy.relative_residual;
    if (residual <= tolerance_ / 10) return;
    const std::optional<double> spike = evidence_.residuals.spike();
    const bool is_explained = evidence_.largest_unexplained < evidence_.residuals.peak() / 2;
    add(residual <= tolerance_ ? Severity::warning : Severity::error,
        spike ? Code::residual_spike : Code::residual_drift, {},
        "the energy balance is off by up to " + joules(evidence_.residuals.peak()) + ", which is " +
            number_text(residual) + " of the energy scale; the tolerance is " + number_text(tolerance_) + ". " +
            (spike ? "Most of that arises shortly before " + at_time(*spike) : "It builds up over the run") +
            (is_explained ? ", and comes from the storages whose laws change" : ". Try a smaller rtol"),
        spike.value_or(evidence_.residuals.peak_time()));
  }

  void add_findings_of_laws() {
    std::set<std::string> named;
    for (const Finding& finding : report_.findings) named.insert(finding.elements.begin(), finding.elements.end());
    std::vector<Finding> findings = structure_.outline().findings;
    findings.insert(findings.end(), proofs_.findings.begin(), proofs_.findings.end());
    for (Finding& finding : findings) {
      // What the trajectory has shown needs no warning.
      if (finding.code == Code::not_passive)
        std::erase_if(finding.elements, [&](const std::string& each) { return named.contains(each); });
      if (!finding.elements.empty()) report_.findings.push_back(std::move(finding));
    }
    const std::vector<Finding>& floating = system_.data()->mode(system_.data()->start().key)->mode().warnings;
    report_.findings.insert(report_.findings.end(), floating.begin(), floating.end());
  }

  void warn_of_jumps() {
    std::vector<Owner> jumped;
    for (const auto& [store, change] : evidence_.jumped) {
      if (change > 1e-7 * ranges_[static_cast<Eigen::Index>(store)]) jumped.push_back(ledger_.stores[store].owner);
    }
    std::vector<Owner> owners;
    Evidence::Loss total{.first_time = evidence_.end};
    for (const auto& [owner, loss] : evidence_.impulse_losses) {
      if (!std::binary_search(jumped.begin(), jumped.end(), owner)) owners.push_back(owner);
      total = {total.energy + loss.energy, total.count + loss.count, std::min(total.first_time, loss.first_time)};
    }
    if (!jumped.empty()) {
      owners.insert(owners.end(), jumped.begin(), jumped.end());
      add(Severity::warning, Code::impulse, owners,
          "the state of " + structure_.quoted_names(jumped) + " jumps " +
              (total.count == 1 ? "at " : std::to_string(total.count) + " times from ") + at_time(total.first_time) +
              ", which loses " + joules(total.energy) +
              ", booked as dissipated. A resistance in the way would show where it goes",
          total.first_time);
    }
    for (const auto& [owner, depth] : evidence_.interference) {
      add(Severity::warning, Code::initial_interference, std::array{owner},
          name(owner) + " starts penetrated by " + number_text(depth) +
              ", so it pushes from the first instant. A gap is a negative q",
          evidence_.start);
    }
    for (const auto& [owner, toggles] : evidence_.toggles) {
      if (!toggles.chatter) continue;
      add(Severity::warning, Code::chatter, std::array{owner},
          name(owner) + " toggles about every " + number_text(toggles.chatter->value) + " s around " +
              at_time(toggles.chatter->time) +
              ", far faster than the rest of the motion. More damping or hysteresis would calm it",
          toggles.chatter->time);
    }
  }

  void warn_of_sources() {
    std::vector<Owner> owners;
    double supplied = 0;
    for (const core::FlowId id : ledger_.flows.ids()) {
      if (!ledger_.flows[id].is_feedback || work(position(id)) <= tolerance_ * scale_) continue;
      owners.push_back(ledger_.flows[id].owner);
      supplied += work(position(id));
    }
    if (!owners.empty()) {
      add(Severity::warning, Code::feedback_source, owners,
          structure_.quoted_names(owners) + " supplied " + joules(supplied) +
              " under the control of the model's own variables. The balance holds, but proves nothing about stability. "
              "If a source should never supply energy, mark it 'passive: true'",
          std::nullopt);
    }
    if (is_idle_) {
      add(Severity::warning, Code::idle, {},
          "no energy moved, so this run verified nothing. Add a source, or an 'initial' value", std::nullopt);
    }
  }

  void list_elements() {
    core::Table<Owner, std::uint32_t> places;
    const auto each_owner = [&](const auto& visit) {
      for (const core::Flow& flow : ledger_.flows) visit(flow.owner);
      for (const auto& [owner, proof] : proofs_.elements) visit(owner);
      for (const core::Watch& watch : ledger_.watches) visit(watch.owner);
      for (const core::Event& event : structure_.outline().events) visit(event.owner);
      for (const auto& [owner, loss] : evidence_.impulse_losses) visit(owner);
    };
    each_owner([&](Owner owner) {
      if (position(owner) >= places.size()) places.resize(position(owner) + 1, 0);
      places[owner] = 1;
    });
    for (const Owner owner : places.ids()) {
      if (std::exchange(places[owner], core::narrow(report_.elements.size())) != 0)
        report_.elements.push_back({structure_.name(owner)});
    }
    const auto entry = [&](Owner owner) -> ElementLedger& { return report_.elements[places[owner]]; };
    const auto book = [](std::optional<double>& field, double energy) { field = field.value_or(0) + energy; };
    for (const core::FlowId id : ledger_.flows.ids()) {
      const auto [owner, booking] = std::pair{ledger_.flows[id].owner, ledger_.flows[id].booking};
      if (booking == Booking::supplied) book(entry(owner).supplied, work(position(id)));
      if (booking == Booking::dissipated) book(entry(owner).dissipated, work(position(id)));
      if (booking == Booking::converted) book(entry(owner).converted, work(position(id)));
    }
    for (const core::StoreId id : ledger_.stores.ids()) {
      const auto i = static_cast<Eigen::Index>(id);
      entry(ledger_.stores[id].owner).change = evidence_.energies[i] - evidence_.initial_energies[i];
    }
    for (const core::Event& event : structure_.outline().events) {
      entry(event.owner).dissipated = 0;
    }
    for (const auto* losses : {&evidence_.event_losses, &evidence_.impulse_losses}) {
      for (const auto& [owner, loss] : *losses) book(entry(owner).dissipated, loss.energy);
    }
    for (const auto& [owner, proof] : proofs_.elements) {
      const Passivity shown = proof == core::Proof::holds   ? Passivity::proved
                              : proof == core::Proof::fails ? Passivity::refuted
                                                            : Passivity::observed;
      entry(owner).passivity = std::min(shown, entry(owner).passivity.value_or(Passivity::proved));
    }
    for (const core::Event& event : structure_.outline().events) {
      if (!entry(event.owner).passivity) entry(event.owner).passivity = Passivity::observed;
    }
    for (const auto& [place, offence] : evidence_.signs.offences()) {
      if (place < ledger_.flows.size()) continue;
      std::optional<Passivity>& passivity = entry(ledger_.watches[place - ledger_.flows.size()].owner).passivity;
      if (passivity == Passivity::proved) passivity = Passivity::observed;
    }
    for (const auto& [owner, code] : convicted_) entry(owner).passivity = Passivity::refuted;
    report_.passivity = proofs_.has_gap ? Passivity::observed : Passivity::proved;
    for (ElementLedger& element : report_.elements) {
      // A thermal resistor that only passes heat on.
      if (!element.supplied && !element.converted && !element.change && !element.dissipated) element.dissipated = 0;
      report_.passivity = std::min(report_.passivity, element.passivity.value_or(Passivity::proved));
    }
  }

  const Evidence& evidence_;
  const System& system_;
  const core::Structure& structure_;
  const core::Ledger& ledger_;
  core::Proofs proofs_;
  double tolerance_;
  Eigen::ArrayXd ranges_;  ///< Each store's own scale: the range of its energy, or what has moved inside it.
  double scale_ = 0;
  bool is_idle_ = false;
  Report report_;
  std::set<std::pair<Owner, Code>> convicted_;
  std::map<Code, std::pair<std::size_t, std::size_t>> convictions_;  ///< How many, and the place of the last.
};

}  // namespace

Judgement report_from(const Evidence& evidence, const System& system, double tolerance) {
  return Judge(evidence, system, tolerance).run();
}

}  // namespace bondsim::solvers

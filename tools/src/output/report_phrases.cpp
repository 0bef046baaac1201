#include "tools/src/output/report_phrases.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"

namespace bondsim::cli {
namespace {

std::string span_text(const SolverSummary& solver) {
  return fmt::format("from t = {:g} to {:g} s", solver.start, solver.stop);
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string contact_text(const ElementLedger& element) {
  const ContactSummary& contact = element.contact.value();
  if (contact.peak_penetration == 0) return core::printable(element.name) + " never touches";
  return fmt::format("{}: peak penetration {} at t = {}; {}{}{}", core::printable(element.name),
                     core::quantity_text(contact.peak_penetration, contact.unit),
                     core::quantity_text(contact.peak_time, "s"), counted(contact.closings, "closing"),
                     contact.initial_interference > 0 ? "; starts penetrated" : "",
                     contact.chatters ? "; chatters" : "");
}

std::string_view meaning_of(Passivity passivity) {
  if (passivity == Passivity::proved) return "from the laws, for every trajectory";
  if (passivity == Passivity::refuted) return "a law can give out power";
  return "not proved; only this trajectory was tested";
}

std::string verdict_text(const Report& report) {
  const auto errors =
      static_cast<std::size_t>(std::ranges::count(report.findings, Severity::error, &Finding::severity));
  std::vector<std::string> counts;
  if (errors > 0) counts.push_back(counted(errors, "error"));
  if (errors < report.findings.size()) counts.push_back(counted(report.findings.size() - errors, "warning"));
  return fmt::format("{}{}{}", to_string(report.verdict), counts.empty() ? "" : ", with ", core::listed(counts));
}

std::string solver_text(const SolverSummary& solver) {
  std::string text = fmt::format(
      "{}, {} {}, {}", solver.method ? to_string(*solver.method) : "external", counted(solver.steps, "step"),
      span_text(solver),
      solver.step ? "step " + core::quantity_text(*solver.step, "s") : fmt::format("rtol {:g}", solver.rtol));
  if (solver.attempts > 1) text += fmt::format(" (tightened; run {})", solver.attempts);
  if (solver.events > 0) text.append(", ").append(counted(solver.events, "event"));
  return text;
}

std::string samples_text(const SolverSummary& solver) {
  return counted(solver.steps + 1, "row") + ' ' + span_text(solver);
}

std::string damping_text(const Report& report) {
  return report.damping_share ? fmt::format("{:.3g}% of it by damping", 100 * *report.damping_share) : "";
}

std::vector<const ElementLedger*> contacts_by_depth(std::span<const ElementLedger> elements) {
  std::vector<const ElementLedger*> contacts;
  for (const ElementLedger& element : elements) {
    if (element.contact) contacts.push_back(&element);
  }
  std::ranges::stable_sort(contacts, std::greater{},
                           [](const ElementLedger* each) { return each->contact->peak_penetration; });
  return contacts;
}

}  // namespace bondsim::cli

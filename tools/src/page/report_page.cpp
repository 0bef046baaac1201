#include "tools/src/page/report_page.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <span>

#include "graph/src/compile.hpp"
#include "tools/src/output/report_phrases.hpp"
#include "tools/src/page/figures.hpp"
#include "tools/src/page/html.hpp"
#include "tools/src/page/ledger_table.hpp"
#include "tools/src/page/style_sheet.hpp"

namespace bondsim::cli::page {
namespace {

constexpr std::size_t most_findings = 30;
constexpr std::size_t most_contacts = 10;
constexpr std::size_t longest_passage = 4000;

// The policy holds a browser to the promise that the page loads nothing.
constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

std::string description_of(const System* system) {
  if (system == nullptr) return {};
  const std::optional<graph::Node> description = graph::graph_of(*system).model->document.root().find("description");
  return description ? tag("p", "description", text(description->text(), longest_passage)) : "";
}

std::string tiles(const Report& report) {
  const EnergyBalance& energy = report.energy;
  const auto tile = [](const std::string& name, double value, const std::string& remark) {
    return tag("div", tag("span", "note", name) + tag("b", core::joules(value)) + tag("span", "note", remark));
  };
  return tag(
      "div", "tiles",
      tile("supplied", energy.supplied, core::joules(energy.in) + " in, " + core::joules(energy.out) + " out") +
          tile("− dissipated", energy.dissipated, damping_text(report)) +
          tile("− change of stored", energy.change,
               "from " + core::joules(energy.initial) + " to " + core::joules(energy.final)) +
          tile("= residual", energy.residual, fmt::format("at most {:.2g} of the scale", energy.relative_residual)));
}

std::string fact(std::string_view name, const std::string& words) {
  return tag("dt", name) + tag("dd", text(words, 600)) + '\n';
}

std::string boundary_words(const Report& report) {
  const std::string name(to_string(report.boundary));
  if (report.boundary == Boundary::closed) return name + ": work and heat cross it, but no matter";
  if (report.boundary == Boundary::open) return name + ": a stream crosses it at " + core::listed(report.streams);
  return name + ": the ports of " + report.instance + " are the sources";
}

std::string causality_words(const Causality& causality) {
  std::string words = (causality.is_dae ? "DAE of order " : "ODE of order ") + std::to_string(causality.order);
  if (!causality.derivative.empty()) words += "; in derivative causality: " + core::listed(causality.derivative);
  if (!causality.loops.empty()) words += "; " + counted(causality.loops.size(), "algebraic loop");
  return words;
}

std::string facts(const Report& report) {
  std::string markup;
  if (report.origin != Origin::channels) {
    markup +=
        fact("Passivity", std::string(to_string(report.passivity)).append(": ").append(meaning_of(report.passivity)));
    markup += fact("Causality", causality_words(report.causality));
  }
  markup += fact("Boundary", boundary_words(report)) + fact("Signs", std::string(sign_convention));
  const SolverSummary& solver = report.solver;
  markup +=
      report.origin == Origin::solver ? fact("Solver", solver_text(solver)) : fact("Samples", samples_text(solver));
  if (solver.stop_estimated) markup += fact("Stop time", std::string(estimated_stop_notice));
  return tag("dl", markup);
}

std::string place_of(const Location& location) {
  if (location.line <= 0) return {};
  return tag("pre", tag("span", "note", text(location.file) + ':' + std::to_string(location.line) + "  ") +
                        text(location.source_line));
}

std::string more(std::size_t count) { return note("And " + std::to_string(count) + " more; --json lists them all."); }

std::string findings_list(std::span<const Finding> findings) {
  if (findings.empty()) return tag("p", "None.");
  std::string markup;
  for (const Finding& finding : findings.first(std::min(findings.size(), most_findings))) {
    const std::string severity(to_string(finding.severity));
    std::string where = core::listed(finding.elements);
    if (finding.time) where += (where.empty() ? "at t = " : ", at t = ") + core::quantity_text(*finding.time, "s");
    std::string body =
        tag("b", severity + ": " + std::string(to_string(finding.code))) + " &ensp;" + tag("span", "note", text(where));
    body += tag("p", text(finding.message, longest_passage)) + place_of(finding.location);
    if (!finding.related.empty()) body += place_of(finding.related.front());
    markup += tag("div", "finding " + severity, body) + '\n';
  }
  return findings.size() > most_findings ? markup + more(findings.size() - most_findings) : markup;
}

std::string contacts_list(std::span<const ElementLedger> elements) {
  const std::vector<const ElementLedger*> contacts = contacts_by_depth(elements);
  std::string markup;
  for (const ElementLedger* contact : std::span(contacts).first(std::min(contacts.size(), most_contacts)))
    markup += tag("p", text(contact_text(*contact)));
  return contacts.size() > most_contacts ? markup + more(contacts.size() - most_contacts) : markup;
}

}  // namespace

std::string report_page(const std::string& title, const Report& report, const System* system) {
  const std::string verdict(to_string(report.verdict));
  std::string body = tag("h1", text(title)) + description_of(system) + '\n';
  body += tag("div", "verdict " + verdict, "Energy audit: " + verdict_text(report)) + tiles(report) + facts(report);
  body += section("Findings", findings_list(report.findings));
  if (system != nullptr) body += section("Bond graph", graph_figure(*system, report));
  body += section("Ledger over time", ledger_figure(report));
  body += section("Residual against its tolerance", residual_figure(report));
  body += section("Where the energy went", ledger_table(report));
  body += section("Contacts", contacts_list(report.elements));
  body += section(report.origin == Origin::channels ? "Channels" : "Outputs", outputs_figure(report, system));
  body += tag("footer", "bondsim " BONDSIM_VERSION);
  return std::string(head) + tag("title", text(title) + ": " + verdict) + tag("style", style_sheet) + "</head>\n" +
         tag("body", tag("main", body)) + "</html>\n";
}

}  // namespace bondsim::cli::page

#include "tools/src/report_text.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"

namespace bondsim::cli {
namespace {

constexpr std::size_t most_ledger_entries = 6;
constexpr std::size_t most_names = 4;
constexpr std::size_t most_finding_lines = 17;
constexpr std::size_t screen_width = 100;

std::string line(std::string_view label, std::string_view text) { return fmt::format("{:<11}{}\n", label, text); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Four significant digits and an SI prefix.
std::string joules(double value) {
  constexpr auto prefixes =
      std::to_array<std::string_view>({"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"});
  constexpr double smallest_prefix = 1e-18;
  // From here on, four digits would round to 1000.
  constexpr double next_prefix = 999.95;
  if (value == 0) return "0 J";
  double scaled = value / smallest_prefix;
  for (const std::string_view prefix : prefixes) {
    if (std::abs(scaled) >= next_prefix / 1000 && std::abs(scaled) < next_prefix) {
      return fmt::format("{:.4g} {}J", scaled, prefix);
    }
    scaled /= 1000;
  }
  return fmt::format("{:.4g} J", value);
}

std::string ledger_line(std::string_view label, std::string_view kind, double value, std::string_view remark) {
  return line(label, fmt::format("{:<10} {:>11}{}{}", kind, joules(value), remark.empty() ? "" : "   ", remark));
}

std::string causality_text(const Causality& causality) {
  std::string text =
      line("causality", fmt::format("{} of order {}", causality.is_dae ? "DAE" : "ODE", causality.order));
  if (!causality.derivative.empty()) {
    text += line("", "in derivative causality: " + core::listed(causality.derivative, "and", most_names));
  }
  if (!causality.loops.empty()) {
    const auto& largest = *std::ranges::max_element(causality.loops, {}, [](const auto& loop) { return loop.size(); });
    text += line(
        "", fmt::format("{}{}: {}", counted(causality.loops.size(), "algebraic loop"),
                        causality.loops.size() > 1 ? ", the largest" : "", core::listed(largest, "and", most_names)));
  }
  return text;
}

std::string balance_text(const Report& report) {
  const EnergyBalance& energy = report.energy;
  return ledger_line("energy", "supplied", energy.supplied,
                     fmt::format("{} in, {} out", joules(energy.in), joules(energy.out))) +
         ledger_line("", "dissipated", energy.dissipated, "") +
         ledger_line("", "stored", energy.change,
                     fmt::format("from {} to {}", joules(energy.initial), joules(energy.final))) +
         ledger_line("", "residual", energy.residual,
                     fmt::format("at most {:.2g} of the energy scale; tolerance {:g}", energy.relative_residual,
                                 report.tolerance));
}

struct LedgerEntry {
  const ElementLedger* element;
  std::string_view kind;
  double value;

  [[nodiscard]] double magnitude() const {
    return std::isnan(value) ? std::numeric_limits<double>::infinity() : std::abs(value);
  }
};

std::string largest_entries_text(std::span<const ElementLedger> elements) {
  std::vector<LedgerEntry> entries;
  for (const ElementLedger& element : elements) {
    const auto add = [&](std::string_view kind, std::optional<double> value) {
      if (value) entries.push_back({&element, kind, *value});
    };
    add("supplied", element.supplied);
    add("dissipated", element.dissipated);
    add("converted", element.converted);
    add("stored", element.change);
  }
  const std::span shown = std::span(entries).first(std::min(entries.size(), most_ledger_entries));
  std::ranges::partial_sort(entries, entries.begin() + std::ssize(shown), [](const auto& a, const auto& b) {
    return a.magnitude() == b.magnitude() ? a.element < b.element : a.magnitude() > b.magnitude();
  });

  std::string text;
  for (const LedgerEntry& entry : shown) {
    text += ledger_line(text.empty() ? "largest" : "", entry.kind, entry.value, core::printable(entry.element->name));
  }
  if (shown.size() < entries.size()) text += line("", fmt::format("and {} more", entries.size() - shown.size()));
  return text;
}

std::string_view meaning_of(Passivity passivity) {
  if (passivity == Passivity::proved) return "from the laws, for every trajectory";
  if (passivity == Passivity::refuted) return "a law can give out power";
  return "not proved; only this trajectory was tested";
}

/// The rows that the text takes on a screen, where long lines wrap.
std::size_t rows_of(std::string_view text) {
  std::size_t rows = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    rows += 1 + (end - start) / screen_width;
  }
  return rows;
}

std::string cut_to_rows(std::string text, std::size_t rows) {
  if (rows_of(text) <= rows) return text;
  text.resize(core::character_start(text, (rows - 1) * screen_width - 1));
  while (rows_of(text) >= rows && text.find('\n') != std::string::npos) text.resize(text.rfind('\n'));
  return text + "\n  ...";
}

std::string findings_text(std::span<const Finding> findings) {
  std::string text;
  while (!findings.empty()) {
    const std::string next = cut_to_rows(describe(findings.front()), most_finding_lines);
    if (rows_of(text) + rows_of(next) > most_finding_lines) break;
    text.append(next).append("\n");
    findings = findings.subspan(1);
  }
  if (!findings.empty()) text += fmt::format("and {} more; --json lists them all\n", findings.size());
  return text;
}

std::string verdict_text(const Report& report) {
  const auto errors =
      static_cast<std::size_t>(std::ranges::count(report.findings, Severity::error, &Finding::severity));
  std::vector<std::string> counts;
  if (errors > 0) counts.push_back(counted(errors, "error"));
  if (errors < report.findings.size()) counts.push_back(counted(report.findings.size() - errors, "warning"));
  return fmt::format("{}{}{}", to_string(report.verdict), counts.empty() ? "" : ", with ", core::listed(counts));
}

}  // namespace

std::string report_text(std::string_view title, const Report& report) {
  std::string text = line("model", core::printable(title.substr(0, core::character_start(title, screen_width))));
  text += causality_text(report.causality);
  text += balance_text(report);
  text += largest_entries_text(report.elements);
  text += line("passivity", fmt::format("{}: {}", to_string(report.passivity), meaning_of(report.passivity)));
  text += findings_text(report.findings);
  text += line("solver", solver_text(report.solver));
  if (report.solver.stop_estimated) text += line("", estimated_stop_notice);
  return text + line("verdict", verdict_text(report));
}

std::string solver_text(const SolverSummary& solver) {
  std::string text =
      fmt::format("{}, {} from t = {:g} to {:g} s, rtol {:g}", solver.method ? to_string(*solver.method) : "external",
                  counted(solver.steps, "step"), solver.start, solver.stop, solver.rtol);
  if (solver.attempts > 1) text += fmt::format(" (tightened; run {})", solver.attempts);
  if (solver.events > 0) text.append(", ").append(counted(solver.events, "event"));
  return text;
}

}  // namespace bondsim::cli

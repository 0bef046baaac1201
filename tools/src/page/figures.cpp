#include "tools/src/page/figures.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "bondsim/drawing.hpp"
#include "tools/src/page/html.hpp"
#include "tools/src/plot/plot.hpp"
#include "tools/src/process/failure.hpp"
#include "tools/src/process/graphviz.hpp"
#include "tools/src/process/log.hpp"

namespace bondsim::cli::page {
namespace {

constexpr std::size_t most_drawn = 100;
constexpr std::chrono::seconds patience{10};
constexpr std::size_t most_moments = 4;

/// A large graph shrinks to the page, and gets a box to tick for its full size.
std::string inline_graph(const std::string& file) {
  constexpr double most_points = 700;
  const std::string svg = file.substr(file.find("<svg"));
  const auto is_large = [&](std::string_view key) {
    const std::size_t at = svg.find(key);
    return at != std::string::npos && std::strtod(&svg[at + key.size()], nullptr) > most_points;
  };
  std::string figure = tag("figure", "graph", svg);
  if (!is_large("width=\"") && !is_large("height=\"")) return figure;
  return R"(<input type="checkbox" id="zoom"><label for="zoom" class="note">Full size</label>)" + figure;
}

/// With a line at the time of each of the first findings.
std::string figure_of(const Report& report, std::vector<plot::Panel> panels) {
  plot::Figure figure{.panels = std::move(panels)};
  for (const Finding& finding : report.findings) {
    if (finding.time && figure.moments.size() < most_moments)
      figure.moments.push_back({std::string(to_string(finding.code)), *finding.time});
  }
  return tag("figure", plot::to_svg(figure));
}

plot::Series named(const std::string& name, Curve curve) {
  curve.name = name;
  return {std::move(curve)};
}

}  // namespace

std::string graph_figure(const System& system, const Report& report) {
  try {
    const std::string around = report.verdict == Verdict::pass ? report.instance : "";
    const Drawing drawing = draw(system, report.findings, {.limit = most_drawn, .around = around});
    return inline_graph(svg_from_dot(drawing.dot, patience));
  } catch (const ProgramError& error) {
    log::note(std::string("the report has no graph: ") + error.what());
    return note(std::string("There is no graph: ") + error.what() + '.');
  }
}

std::string ledger_figure(const Report& report) {
  if (!report.history) return {};
  // Beside a large store, such as a warm body, the energies that move would look flat.
  Curve change = report.history->stored;
  for (double& value : change.values) value -= report.energy.initial;
  return figure_of(
      report,
      {{.y = {"energy", "J"},
        .series = {named("supplied", report.history->supplied), named("dissipated", report.history->dissipated),
                   named("stored, less the initial " + core::joules(report.energy.initial), std::move(change))}}});
}

std::string residual_figure(const Report& report) {
  if (!report.history) return {};
  const Curve& residual = report.history->residual;
  const double allowed = report.tolerance * report.history->energy_scale;
  std::vector<plot::Panel> panels{{.y = {"residual", "J"},
                                   .series = {named("residual", residual)},
                                   .band = plot::Band{"tolerance, ±" + core::joules(allowed), -allowed, allowed}}};
  double largest = 0;
  for (const double value : residual.values) largest = std::max(largest, std::abs(value));
  if (largest > 0 && largest < allowed / 10)
    panels.push_back({.y = {"magnified", "J"}, .series = {named("", residual)}});
  return figure_of(report, std::move(panels)) +
         note("The tolerance is " + core::number_text(report.tolerance) + " of the energy scale, " +
              core::joules(report.history->energy_scale) + '.');
}

std::string outputs_figure(const Report& report, const System* system) {
  if (!report.history || report.history->outputs.empty()) return {};
  const std::vector<Curve>& curves = report.history->outputs;
  std::string markup = figure_of(report, plot::panels_by_unit(curves));
  const std::size_t count = system == nullptr ? 0 : system->outputs().size();
  if (count > curves.size())
    markup += note("The first " + std::to_string(curves.size()) + " of " + std::to_string(count) + " outputs.");
  return markup;
}

}  // namespace bondsim::cli::page

#include "tools/src/output/fit_output.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/text.hpp"
#include "tools/src/output/json_output.hpp"
#include "tools/src/output/report_text.hpp"
#include "tools/src/plot/plot.hpp"

namespace bondsim::cli {
namespace {

using core::quantity_text;
using TableLine = std::array<std::string, 4>;

std::string aligned(const std::vector<TableLine>& lines) {
  std::array<std::size_t, 4> widths{};
  for (const TableLine& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths.at(i) = std::max(widths.at(i), line.at(i).size());
  }
  std::string text = "\n";
  for (const TableLine& line : lines) {
    text += fmt::format("{:<{}}   {:<{}}   {:<{}}   {}\n", line[0], widths[0], line[1], widths[1], line[2], widths[2],
                        line[3]);
  }
  return text;
}

std::string error_text(const Estimate& estimate) {
  if (!estimate.standard_error) return "not determined";
  const std::string text = quantity_text(*estimate.standard_error, estimate.unit);
  if (*estimate.standard_error >= std::abs(estimate.value)) return text;
  return fmt::format("{} ({:.2g}%)", text, 100 * *estimate.standard_error / std::abs(estimate.value));
}

std::string comparison_text(const std::string& heading, const Comparison& comparison) {
  std::vector<TableLine> lines{{heading, "rms error", "of the spread", "values"}};
  for (const ComparedColumn& column : comparison.columns) {
    lines.push_back({core::printable(column.output.name), quantity_text(column.rms, column.measured.unit),
                     quantity_text(100 * column.rms / column.spread, "") + '%',
                     std::to_string(column.modelled.size()) +
                         (column.empty_cells == 0 ? "" : fmt::format(" ({} empty skipped)", column.empty_cells))});
  }
  return aligned(lines);
}

std::string number_json(std::optional<double> value) {
  std::string text;
  if (value) core::append_exactly(text, *value);
  return value ? text : "null";
}

std::string comparison_members(const Comparison& comparison) {
  std::vector<std::string> columns;
  for (const ComparedColumn& column : comparison.columns) {
    columns.push_back(fmt::format(R"({}: {{"rms":{},"spread":{},"unit":{},"values":{},"empty_cells":{}}})",
                                  json_string(column.output.name), number_json(column.rms), number_json(column.spread),
                                  json_string(column.measured.unit), column.modelled.size(), column.empty_cells));
  }
  return fmt::format("\"rms\": {},\n \"columns\": {{\n  {}}}", number_json(comparison.rms),
                     fmt::join(columns, ",\n  "));
}

/// Adds a column's points to the panel of its output.
void add_points(plot::Figure& figure, std::vector<Output>& outputs, const ComparedColumn& column,
                const std::string& name, std::size_t colour) {
  const auto place = std::ranges::find(outputs, column.output.name, &Output::name) - outputs.begin();
  if (place == std::ssize(outputs)) {
    outputs.push_back(column.output);
    figure.panels.push_back({.y = {column.output.name, column.measured.unit}});
  }
  Curve points = column.measured;
  points.name = name;
  figure.panels[static_cast<std::size_t>(place)].series.push_back({std::move(points), plot::Mark::markers, colour});
}

}  // namespace

std::string fit_text(const FitResult& result) {
  std::vector<TableLine> lines{{"parameter", "value", "standard error", "started at"}};
  std::string settings;
  for (const Estimate& estimate : result.fit.parameters) {
    lines.push_back({estimate.name, quantity_text(estimate.value, estimate.unit), error_text(estimate),
                     quantity_text(estimate.initial, estimate.unit)});
    settings +=
        fmt::format(" --set {0}{1}={2:.9g}{0}", estimate.name.ends_with(']') ? "'" : "", estimate.name, estimate.value);
  }
  return fmt::format("{}: converged in {}\n", core::printable(result.title), counted(result.fit.runs, "run")) +
         aligned(lines) + comparison_text("fitted to", result.fit.comparison) +
         (result.validation ? comparison_text("validated on", *result.validation) : "") +
         "\nTo use these values:" + settings + '\n';
}

std::string fit_json(const FitResult& result) {
  std::vector<std::string> parameters;
  for (const Estimate& estimate : result.fit.parameters) {
    parameters.push_back(fmt::format(R"({}: {{"value":{},"standard_error":{},"initial":{},"unit":{}}})",
                                     json_string(estimate.name), number_json(estimate.value),
                                     number_json(estimate.standard_error), number_json(estimate.initial),
                                     json_string(estimate.unit)));
  }
  std::string text = fmt::format("{{\"parameters\": {{\n  {}}},\n {},\n \"runs\": {}", fmt::join(parameters, ",\n  "),
                                 comparison_members(result.fit.comparison), result.fit.runs);
  if (result.validation) text += ",\n \"validation\": {" + comparison_members(*result.validation) + '}';
  return text + findings_member(result.warnings) + "}\n";
}

std::string fit_plot(const FitResult& result, Options options) {
  plot::Figure figure{.title = result.title};
  std::vector<Output> outputs;
  for (const ComparedColumn& column : result.fit.comparison.columns) add_points(figure, outputs, column, "data", 1);
  if (result.validation) {
    for (const ComparedColumn& column : result.validation->columns)
      add_points(figure, outputs, column, "validation", 2);
  }
  options.stop.reset();
  for (plot::Panel& panel : figure.panels) {
    for (const plot::Series& series : panel.series)
      options.stop = std::max(options.stop, std::optional(series.curve.times.back()));
    panel.series.push_back({.curve = {"model", panel.y.unit}, .colour = 0});
  }
  const RowSink sink = [&](double time, std::span<const double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      Curve& curve = figure.panels[i].series.back().curve;
      curve.times.push_back(time);
      curve.values.push_back(values[i]);
    }
  };
  options.points = options.points.value_or(1001);
  simulate(result.fit.system, outputs, sink, options);
  for (const Estimate& estimate : result.fit.parameters)
    figure.note +=
        (figure.note.empty() ? "" : ", ") + estimate.name + " = " + quantity_text(estimate.value, estimate.unit);
  return plot::to_svg(figure);
}

}  // namespace bondsim::cli

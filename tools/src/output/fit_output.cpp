#include "tools/src/output/fit_output.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "tools/src/output/aligned_text.hpp"
#include "tools/src/output/findings_json.hpp"
#include "tools/src/output/json_stream.hpp"
#include "tools/src/output/report_phrases.hpp"
#include "tools/src/plot/row_curves.hpp"

namespace bondsim::cli {
namespace {

using core::quantity_text;

std::string error_text(const Estimate& estimate) {
  if (!estimate.standard_error) return "not determined";
  const std::string text = quantity_text(*estimate.standard_error, estimate.unit);
  if (*estimate.standard_error >= std::abs(estimate.value)) return text;
  return fmt::format("{} ({:.2g}%)", text, 100 * *estimate.standard_error / std::abs(estimate.value));
}

std::string comparison_text(const std::string& heading, const Comparison& comparison) {
  std::vector<TextRow> lines{{heading, "rms error", "of the spread", "values"}};
  for (const ComparedColumn& column : comparison.columns) {
    lines.push_back({column.output.name, quantity_text(column.rms, column.measured.unit),
                     quantity_text(100 * column.rms / column.spread, "") + '%',
                     std::to_string(column.modelled.size()) +
                         (column.empty_cells == 0 ? "" : fmt::format(" ({} empty skipped)", column.empty_cells))});
  }
  return '\n' + aligned(lines);
}

Json comparison_json(const Comparison& comparison) {
  Json columns = Json::object();
  for (const ComparedColumn& column : comparison.columns) {
    columns[column.output.name] = {{"rms", column.rms},
                                   {"spread", column.spread},
                                   {"unit", column.measured.unit},
                                   {"values", column.modelled.size()},
                                   {"empty_cells", column.empty_cells}};
  }
  return {{"rms", comparison.rms}, {"columns", std::move(columns)}};
}

Json estimate_json(const Estimate& estimate) {
  return {{"value", estimate.value},
          {"standard_error", estimate.standard_error ? Json(*estimate.standard_error) : Json()},
          {"initial", estimate.initial},
          {"unit", estimate.unit}};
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

/// Adds the model's curve to each panel, up to the last of their points.
void add_model_curves(plot::Figure& figure, const System& system, const std::vector<Output>& outputs, Options options) {
  options.stop.reset();
  for (const plot::Panel& panel : figure.panels) {
    for (const plot::Series& series : panel.series)
      options.stop = std::max(options.stop, std::optional(series.curve.times.back()));
  }
  options.points = options.points.value_or(1001);
  std::vector<core::ThinnedCurve> curves(outputs.size());
  const RowSink sink = [&](double time, std::span<const double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) curves[i].add(time, values[i]);
  };
  simulate(system, outputs, sink, options);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    plot::Panel& panel = figure.panels[i];
    panel.series.push_back({.curve = plot::curve_through("model", panel.y.unit, curves[i].points()), .colour = 0});
  }
}

}  // namespace

std::string fit_text(const FitResult& result) {
  std::vector<TextRow> lines{{"parameter", "value", "standard error", "started at"}};
  std::string settings;
  for (const Estimate& estimate : result.fit.parameters) {
    lines.push_back({estimate.name, quantity_text(estimate.value, estimate.unit), error_text(estimate),
                     quantity_text(estimate.initial, estimate.unit)});
    // A shell takes brackets for a pattern.
    const char* quote = estimate.name.find('[') == std::string::npos ? "" : "'";
    settings += fmt::format(" --set {0}{1}={2:.9g}{0}", quote, estimate.name, estimate.value);
  }
  return fmt::format("{}: converged in {}\n\n", core::printable(result.title), counted(result.fit.runs, "run")) +
         aligned(lines) + comparison_text("fitted to", result.fit.comparison) +
         (result.validation ? comparison_text("validated on", *result.validation) : "") +
         "\nTo use these values:" + settings + '\n';
}

void write_fit_json(Destination& destination, const FitResult& result) {
  JsonStream json(destination);
  json.open_object("parameters");
  for (const Estimate& estimate : result.fit.parameters) json.member(estimate.name, estimate_json(estimate));
  json.close();
  json.members(comparison_json(result.fit.comparison));
  json.member("runs", result.fit.runs);
  if (result.validation) json.member("validation", comparison_json(*result.validation));
  add_findings(json, result.warnings);
  json.close();
}

std::string fit_plot(const FitResult& result, const Options& options) {
  plot::Figure figure{.title = result.title};
  std::vector<Output> outputs;
  for (const ComparedColumn& column : result.fit.comparison.columns) add_points(figure, outputs, column, "data", 1);
  if (result.validation) {
    for (const ComparedColumn& column : result.validation->columns)
      add_points(figure, outputs, column, "validation", 2);
  }
  add_model_curves(figure, result.fit.system, outputs, options);
  for (const Estimate& estimate : result.fit.parameters)
    figure.note +=
        (figure.note.empty() ? "" : ", ") + estimate.name + " = " + quantity_text(estimate.value, estimate.unit);
  return plot::to_svg(figure);
}

}  // namespace bondsim::cli

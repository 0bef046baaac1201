#include <utility>

#include "bondsim/sensitivity.hpp"
#include "tools/src/call/inputs.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/findings_json.hpp"
#include "tools/src/output/report_json.hpp"
#include "tools/src/output/report_phrases.hpp"
#include "tools/src/output/table_writer.hpp"
#include "tools/src/plot/row_curves.hpp"
#include "tools/src/process/run_monitor.hpp"

namespace bondsim::cli {
namespace {

struct SimulateChoices {
  std::vector<std::string> variables;
  std::vector<std::string> parameters;
  std::optional<std::filesystem::path> plot;
};

std::vector<Output> choose_columns(const System& system, const std::vector<std::string>& names) {
  if (names.empty()) return system.outputs();
  std::vector<Output> columns;
  std::vector<Finding> unknown;
  for (const std::string& name : names) {
    try {
      columns.push_back({name, system.variable(name)});
    } catch (const Error& error) {
      unknown.insert(unknown.end(), error.findings().begin(), error.findings().end());
    }
  }
  if (!unknown.empty()) throw Error(std::move(unknown));
  return columns;
}

/// The columns after the first `plain` are derivatives, which do not have their variable's unit.
plot::RowCurves curves_for(const System& system, std::span<const Output> header, std::size_t plain) {
  plot::RowCurves curves;
  for (std::size_t i = 0; i < header.size(); ++i)
    curves.add_column(header[i].name, i < plain ? system.unit(header[i].variable) : "");
  return curves;
}

std::vector<std::string> column_names(std::span<const Output> header) {
  std::vector<std::string> names{"t"};
  for (const Output& column : header) names.push_back(column.name);
  return names;
}

ExitCode run_simulate(const Request& request, const SimulateChoices& choices) {
  const System system = load_system(request);
  const std::vector<Finding> warnings = system.warnings();
  log::findings(warnings);
  const std::vector<Output> columns = choose_columns(system, choices.variables);
  const std::vector<Output> header = sensitivity_columns(columns, choices.parameters);

  Results results(request.output, inputs_of(system));
  Destination* picture = choices.plot ? &results.add_named("--plot", *choices.plot, ".svg") : nullptr;
  plot::RowCurves curves = choices.plot ? curves_for(system, header, columns.size()) : plot::RowCurves();
  TableWriter table(results.main(), column_names(header), request.json);
  const RowSink sink = [&](double time, std::span<const double> values) {
    table.add(time, values);
    curves.add_row(time, values);
  };
  SolverSummary solver;
  try {
    solver = simulate_sensitivities(system, columns, choices.parameters, sink,
                                    RunMonitor(request.options, results.main().is_terminal()).options());
    if (picture != nullptr) picture->write_last(plot::to_svg(curves.figure(title_of(request, system))));
  } catch (const std::exception&) {
    table.abandon(current_failure());
    throw;
  }
  table.close([&](JsonStream& json) {
    add_findings(json, warnings);
    json.member("solver", solver_json(solver));
  });
  results.finish();
  log::note("solver: " + solver_text(solver));
  if (solver.stop_estimated) log::note(estimated_stop_notice);
  return ExitCode::done;
}

}  // namespace

Run declare_simulate(Flags& flags, Request& request) {
  const auto choices = std::make_shared<SimulateChoices>();
  add_model_flags(flags, request);
  add_output_flag(flags, request);
  add_run_flags(flags, request);
  flags.names("--vars", "A,B", "The columns, in place of the model's outputs", choices->variables);
  flags.names("--sensitivity", "P1,P2", "Add the columns' derivatives by these parameters", choices->parameters);
  flags.text("--plot", "FILE.svg", "Plot the columns too", choices->plot);
  return [&request, choices] { return run_simulate(request, *choices); };
}

}  // namespace bondsim::cli

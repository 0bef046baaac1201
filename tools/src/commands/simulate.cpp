#include <utility>

#include "bondsim/sensitivity.hpp"
#include "tools/src/call/argument_values.hpp"
#include "tools/src/call/side_file.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/csv_output.hpp"
#include "tools/src/output/destination.hpp"
#include "tools/src/output/json_output.hpp"
#include "tools/src/output/report_text.hpp"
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

ExitCode run_simulate(const Request& request, const SimulateChoices& choices) {
  const System system = load_system(request);
  const std::vector<Finding> warnings = system.warnings();
  log::findings(warnings);
  const std::vector<Output> columns = choose_columns(system, choices.variables);
  const std::vector<Output> header = sensitivity_columns(columns, choices.parameters);

  std::optional<Destination> picture;
  plot::RowCurves curves;
  if (choices.plot) {
    picture.emplace(side_file(request, "--plot", *choices.plot, ".svg"));
    curves = curves_for(system, header, columns.size());
  }
  Destination destination(request.output);
  const auto table = request.json ? json_table(destination, header) : csv_table(destination, header);
  const RowSink sink = [&](double time, std::span<const double> values) {
    table->row(time, values);
    curves.add_row(time, values);
  };
  SolverSummary solver;
  try {
    solver = simulate_sensitivities(system, columns, choices.parameters, sink,
                                    RunMonitor(request.options, destination.is_terminal()).options());
  } catch (const Error& error) {
    // The rows so far show how the run went wrong, but they must not replace a file.
    if (destination.is_stream()) {
      table->close(error);
      destination.finish();
    }
    throw;
  }
  table->close(solver, warnings);
  destination.finish();
  if (picture) {
    picture->write(plot::to_svg(curves.figure(title_of(request, system))));
    picture->finish();
  }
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
  flags.each("--vars", "A,B", "The columns, in place of the model's outputs", [choices](Flags::Text text) {
    for (Flags::Text name : read_names("--vars", text)) choices->variables.push_back(name);
  });
  flags.each("--sensitivity", "P1,P2", "Add the columns' derivatives by these parameters", [choices](Flags::Text text) {
    for (Flags::Text name : read_names("--sensitivity", text)) choices->parameters.push_back(name);
  });
  flags.text("--plot", "FILE.svg", "Plot the columns too", choices->plot);
  return [&request, choices] { return run_simulate(request, *choices); };
}

}  // namespace bondsim::cli

#include "tools/src/command_line.hpp"

// CLI11 is slow to compile, so this is the only file that includes it.
#include <CLI/CLI.hpp>
#include <functional>

#include "core/src/diagnostics/wording.hpp"
#include "tools/src/argument_values.hpp"
#include "tools/src/commands.hpp"
#include "tools/src/failure.hpp"

namespace bondsim::cli {
namespace {

using Text = const std::string&;

/// Calls `take` for each use of the option, in order.
CLI::Option* add_option(CLI::App& app, Text name, Text value_name, Text help, const std::function<void(Text)>& take) {
  const CLI::callback_t take_each = [take](const CLI::results_t& values) {
    for (Text value : values) take(value);
    return true;
  };
  return app.add_option(name, take_each, help)->type_name(value_name)->take_all();
}

template <typename Field, typename Reader>
void add_setting(CLI::App& app, Text name, Text value_name, Text help, Field& field, Reader read) {
  add_option(app, name, value_name, help, [name, &field, read](Text text) { field = read(name, text); });
}

void add_general_flags(CLI::App& app, Request& request) {
  app.add_flag_callback(
      "--json", [&request] { request.json = true; }, "Write one JSON object, also after an error");
  app.add_flag_callback(
      "-v,--verbose", [&request] { request.verbosity = log::Verbosity::verbose; }, "Log the solver's decisions");
  app.add_flag_callback(
      "-q,--quiet", [&request] { request.verbosity = log::Verbosity::quiet; }, "Log errors only");
}

CLI::App& add_command(CLI::App& app, Text name, Text help, decltype(Request::command) run, Request& request) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([&request, run] { request.command = run; });
  add_option(command, "MODEL", "FILE", "A YAML model, or - for standard input", [&request](Text path) {
    request.model = path;
  })->required();
  add_option(command, "-o,--output", "FILE", "Write the result here, once it is whole",
             [&request](Text path) { request.output = path; });
  add_option(command, "--set", "NAME=VALUE", "Replace a parameter's value; may be repeated", [&request](Text text) {
    const auto [parameter, value] = read_assignment("--set", text);
    request.parameters.insert_or_assign(parameter, value);
  });
  Options& options = request.options;
  add_setting(command, "--stop", "SECONDS", "The time at which the run ends", options.stop, read_number);
  add_setting(command, "--points", "COUNT", "The rows of simulate (1001)", options.points, read_points);
  add_setting(command, "--rtol", "NUMBER", "The solver's relative tolerance (1e-8)", options.rtol, read_positive);
  add_setting(command, "--atol", "NUMBER", "One absolute tolerance for all states (each from the model's scales)",
              options.atol, read_positive);
  add_setting(command, "--method", "NAME", "auto, bdf, adams or ida (auto)", options.method, read_method);
  add_general_flags(command, request);
  return command;
}

void add_commands(CLI::App& app, Request& request) {
  CLI::App& check = add_command(app, "check", "Assign causality, integrate, and audit the energy", run_check, request);
  add_setting(check, "--tolerance", "NUMBER", "The largest relative residual that passes (1e-5)",
              request.options.tolerance, read_positive);
  check.add_flag_callback(
      "--brief", [&request] { request.brief = true; }, "Leave out the single bonds and elements");

  CLI::App& simulate = add_command(app, "simulate", "Integrate, and write the outputs as CSV", run_simulate, request);
  add_option(simulate, "--vars", "A,B", "The columns, in place of the model's outputs", [&request](Text text) {
    for (Text name : read_names("--vars", text)) request.variables.push_back(name);
  });
}

/// Refuses the first word that CLI11 had no place for.
void refuse_leftovers(const CLI::App& app) {
  std::vector<std::string> words = app.remaining(true);
  std::erase(words, "--");
  if (words.empty()) return;
  const bool is_option = words.front().starts_with('-');
  const std::string word = is_option ? words.front().substr(0, words.front().find('=')) : words.front();
  const bool has_command = !app.get_subcommands().empty();
  if (is_option || !has_command) refuse_if_reserved(word);

  const CLI::App& scope = has_command ? *app.get_subcommands().front() : app;
  const std::string call = has_command ? "bondsim " + scope.get_name() : "bondsim";
  const std::string see_help = "; see '" + call + " --help'";
  core::NearestSpelling nearest(word);
  if (is_option) {
    for (const CLI::Option* option : scope.get_options()) nearest.consider(option->get_name());
    throw ProgramError::usage(call + " has no option " + core::in_quotes(word) + nearest.hint(see_help));
  }
  if (has_command) throw ProgramError::usage(call + " takes one model, and " + core::in_quotes(word) + " is left over");
  for (const CLI::App* command : app.get_subcommands({})) nearest.consider(command->get_name());
  throw ProgramError::usage("there is no command " + core::in_quotes(word) + nearest.hint(see_help));
}

}  // namespace

std::variant<Request, Information> read_command_line(std::span<const char* const> arguments) {
  Request request;
  CLI::App app("Simulates bond-graph models and audits their energy balance.", "bondsim");
  app.allow_extras()->require_subcommand(0, 1);
  app.set_version_flag("--version", "bondsim " BONDSIM_VERSION);
  add_general_flags(app, request);
  add_commands(app, request);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    return Information{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return Information{std::string(version.what()) + '\n'};
  } catch (const CLI::ParseError& error) {
    throw ProgramError::usage(std::string(error.what()) + "; see --help");
  }
  refuse_leftovers(app);
  if (request.command == nullptr) {
    throw ProgramError::usage(
        "a command is missing, as in 'bondsim check MODEL' or 'bondsim simulate MODEL'; see --help");
  }
  return request;
}

}  // namespace bondsim::cli

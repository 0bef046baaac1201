#include "tools/src/call/command_line.hpp"

// CLI11 is slow to compile, so this is the only file that includes it.
#include <CLI/CLI.hpp>
#include <functional>

#include "core/src/diagnostics/wording.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/process/failure.hpp"

namespace bondsim::cli {
namespace {

using Text = const std::string&;

struct Command {
  const char* name;
  Run (*declare)(Flags&, Request&);
  const char* help;
};

constexpr auto commands = std::to_array<Command>({
    {"check", declare_check, "Assign causality, integrate, and audit the energy"},
    {"simulate", declare_simulate, "Integrate, and write the outputs as CSV"},
    {"equations", declare_equations, "Write the state equations and the energy balance"},
    {"draw", declare_draw, "Draw the bond graph with its causal strokes"},
    {"import", declare_import, "Turn a SPICE netlist into a model"},
    {"library", declare_library, "List the components of the standard library"},
    {"audit", declare_audit, "Audit the energy channels of another solver"},
    {"linearize", declare_linearize, "Linearise, and analyse the linear model"},
    {"sweep", declare_sweep, "Run a grid or a random sample of parameter values"},
    {"fit", declare_fit, "Fit parameters to measured data"},
});

void add_flag(CLI::App& app, const Flags::Flag& flag) {
  if (flag.value_name.empty()) {
    app.add_flag_callback(
        flag.name, [take = flag.take] { take({}); }, flag.help);
    return;
  }
  const CLI::callback_t take_each = [take = flag.take](const CLI::results_t& values) {
    for (Text value : values) take(value);
    return true;
  };
  CLI::Option* option = app.add_option(flag.name, take_each, flag.help)->type_name(flag.value_name)->take_all();
  // "[NAME]" may be left out.
  option->required(!flag.name.starts_with('-') && !flag.value_name.starts_with('['));
}

void add_flags(CLI::App& app, Flags flags, Request& request) {
  flags.toggle("--json", "Write one JSON object, also after an error", request.json);
  flags.each("-v,--verbose", "", "Log the solver's decisions",
             [&request](Text /*unused*/) { request.verbosity = log::Verbosity::verbose; });
  flags.each("-q,--quiet", "", "Log errors only",
             [&request](Text /*unused*/) { request.verbosity = log::Verbosity::quiet; });
  for (const Flags::Flag& flag : flags.list()) add_flag(app, flag);
}

/// Refuses the first word that CLI11 had no place for.
void refuse_leftovers(const CLI::App& app) {
  std::vector<std::string> words = app.remaining(true);
  std::erase(words, "--");
  if (words.empty()) return;
  const bool is_option = words.front().starts_with('-');
  const std::string word = is_option ? words.front().substr(0, words.front().find('=')) : words.front();
  const bool has_command = !app.get_subcommands().empty();

  const CLI::App& scope = has_command ? *app.get_subcommands().front() : app;
  const std::string call = has_command ? "bondsim " + scope.get_name() : "bondsim";
  const std::string see_help = "; see '" + call + " --help'";
  core::NearestSpelling nearest(word);
  if (is_option) {
    for (const CLI::Option* option : scope.get_options()) nearest.consider(option->get_name());
    throw ProgramError::usage(call + " has no option " + core::in_quotes(word) + nearest.hint(see_help));
  }
  if (has_command)
    throw ProgramError::usage(call + " takes no further argument, and " + core::in_quotes(word) + " is left over");
  for (const CLI::App* command : app.get_subcommands({})) nearest.consider(command->get_name());
  throw ProgramError::usage("there is no command " + core::in_quotes(word) + nearest.hint(see_help));
}

}  // namespace

std::variant<Run, Information> read_command_line(std::span<const char* const> arguments, Request& request) {
  CLI::App app("Simulates bond-graph models and audits their energy balance.", "bondsim");
  app.allow_extras()->require_subcommand(0, 1);
  app.set_version_flag("--version", "bondsim " BONDSIM_VERSION);
  add_flags(app, {}, request);
  Run chosen;
  for (const Command& command : commands) {
    // Declaring the flags of every command would take longer than a small model does.
    const bool is_called =
        std::find(arguments.begin(), arguments.end(), std::string_view(command.name)) != arguments.end();
    Flags flags;
    const Run run = is_called ? command.declare(flags, request) : Run();
    add_flags(*app.add_subcommand(command.name, command.help)->callback([&chosen, run] { chosen = run; }),
              std::move(flags), request);
  }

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
  if (!chosen) {
    throw ProgramError::usage(
        "a command is missing, as in 'bondsim check MODEL' or 'bondsim simulate MODEL'; see --help");
  }
  return chosen;
}

}  // namespace bondsim::cli

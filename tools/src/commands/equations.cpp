#include "bondsim/equations.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/json_output.hpp"

namespace bondsim::cli {
namespace {

Notation read_notation(const std::string& option, const std::string& text) {
  const std::string name = core::lower_case(text);
  if (name == "text") return Notation::text;
  if (name == "latex" || name == "tex") return Notation::latex;
  throw ProgramError::usage(option + " takes text or latex, not " + core::in_quotes(text));
}

ExitCode run_equations(const Request& request, std::optional<Notation> asked) {
  const Notation notation = asked.value_or(request.output.extension() == ".tex" ? Notation::latex : Notation::text);
  const System system = load_system(request);
  Destination destination(request.output);
  const std::string text = equations(system, notation);
  destination.write(!request.json ? text
                                  : "{\"format\": " + json_string(notation == Notation::text ? "text" : "latex") +
                                        next_key("equations") + json_string(text) + "}\n");
  destination.finish();
  return ExitCode::done;
}

}  // namespace

Run declare_equations(Flags& flags, Request& request) {
  const auto notation = std::make_shared<std::optional<Notation>>();
  add_model_flags(flags, request);
  add_output_flag(flags, request);
  flags.setting("--format", "NAME", "text or latex (text, but latex for -o FILE.tex)", *notation, read_notation);
  return [&request, notation] { return run_equations(request, *notation); };
}

}  // namespace bondsim::cli

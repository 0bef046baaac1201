#include "tools/src/call/inputs.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/fit_output.hpp"
#include "tools/src/process/failure.hpp"
#include "tools/src/process/run_monitor.hpp"

namespace bondsim::cli {
namespace {

struct FitChoices {
  std::filesystem::path data;
  std::filesystem::path validation;
  std::filesystem::path plot;
  std::vector<std::string> parameters;
};

FitResult find_fit(const Request& request, const FitChoices& choices, const System& system, const Options& options) {
  const Data data = read_csv(choices.data);
  const Data other = choices.validation.empty() ? Data{} : read_csv(choices.validation);
  FitResult result{title_of(request, system), fit(system, data, choices.parameters, options), {}, system.warnings()};
  const auto add = [&](const std::vector<Finding>& more) {
    result.warnings.insert(result.warnings.end(), more.begin(), more.end());
  };
  add(result.fit.warnings);
  add(result.fit.comparison.warnings);
  if (choices.validation.empty()) return result;
  Options to_the_end = options;
  to_the_end.stop.reset();
  add(result.validation.emplace(compare(result.fit.system, other, to_the_end)).warnings);
  return result;
}

ExitCode run_fit(const Request& request, const FitChoices& choices) {
  if (choices.parameters.empty()) throw ProgramError::usage("name the parameters to fit, as in --estimate C,G");
  const System system = load_system(request, choices.parameters);
  Results results(request.output, inputs_of(system, {choices.data, choices.validation}));
  Destination* picture = choices.plot.empty() ? nullptr : &results.add_named("--plot", choices.plot, ".svg");

  const FitResult result = find_fit(request, choices, system, RunMonitor(request.options).options());
  if (picture != nullptr) picture->write_last(fit_plot(result, request.options));
  if (request.json) {
    write_fit_json(results.main(), result);
  } else {
    results.main().write(fit_text(result));
  }
  results.finish();
  log::findings(result.warnings);
  return ExitCode::done;
}

}  // namespace

Run declare_fit(Flags& flags, Request& request) {
  const auto choices = std::make_shared<FitChoices>();
  add_model_flags(flags, request);
  flags.text("DATA", "FILE", "A CSV file with a column 't', and columns named as outputs or variables", choices->data);
  flags.names("--estimate", "P1,P2", "The parameters to fit; they start from their values", choices->parameters);
  flags.text("--validate", "FILE", "Compare the fitted model with other data", choices->validation);
  flags.text("--plot", "FILE.svg", "Draw the fitted model over the data, as SVG", choices->plot);
  add_output_flag(flags, request);
  add_run_flags(flags, request);
  return [&request, choices] { return run_fit(request, *choices); };
}

}  // namespace bondsim::cli

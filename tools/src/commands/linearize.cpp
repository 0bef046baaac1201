#include "core/src/diagnostics/wording.hpp"
#include "tools/src/call/argument_values.hpp"
#include "tools/src/call/side_file.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/linear/study.hpp"
#include "tools/src/process/failure.hpp"
#include "tools/src/process/run_monitor.hpp"

namespace bondsim::cli {
namespace {

using linear::Study;
using Path = std::optional<std::filesystem::path>;

struct LinearizeChoices {
  LinearizeOptions options;
  std::optional<double> sample_time;
  std::vector<double> frequencies;
  std::size_t dense_limit = default_dense_limit;
  Path bode;
  Path plot;
  Path folder;
};

void read_point(const std::string& text, LinearizeOptions& options) {
  const std::string word = core::lower_case(text.substr(0, text.find('@')));
  options.steady = word == "steady";
  options.time.reset();
  if (word.size() == text.size() && (options.steady || word == "initial")) return;
  try {
    options.time = read_time("--at", options.steady ? text.substr(word.size() + 1) : text);
  } catch (const ProgramError&) {
    throw ProgramError::usage("--at takes initial, steady, a time such as 2.5 or 10ms, or steady@TIME, not " +
                              core::in_quotes(text));
  }
}

std::vector<double> read_frequencies(std::string_view option, std::string_view text) {
  const std::size_t first = text.find(':');
  const std::size_t second = text.rfind(':');
  const auto refusal = [&] {
    return ProgramError::usage(std::string(option) + " takes FROM:TO:COUNT, rising, in rad/s, with a count up to " +
                               "100000, as in 0.1:1e4:200, not " + core::in_quotes(text));
  };
  if (first == second) throw refusal();
  const double from = read_positive(option, text.substr(0, first));
  const double to = read_positive(option, text.substr(first + 1, second - first - 1));
  const std::size_t count = read_points(option, text.substr(second + 1));
  if (!(from < to) || count > 100'000) throw refusal();
  std::vector<double> frequencies(count, from);
  for (std::size_t i = 1; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    frequencies[i] = std::pow(10.0, std::lerp(std::log10(from), std::log10(to), share));
  }
  frequencies.back() = to;
  return frequencies;
}

std::size_t read_dense_limit(std::string_view option, std::string_view text) {
  const double limit = read_number(option, text);
  if (limit < 0 || limit > 2000 || limit != std::floor(limit))
    throw ProgramError::usage(std::string(option) + " takes a whole number up to 2000, not " + core::in_quotes(text));
  return static_cast<std::size_t>(limit);
}

void add_discrete(Study& study, double sample_time) {
  if (study.is_large) {
    study.analysis.left_out["discrete"] = study.analysis.left_out.at("poles");
    return;
  }
  const DiscreteModel discrete = discretize(study.model.matrices, sample_time);
  study.sample_time = sample_time;
  study.discrete_a = discrete.a.sparseView();
  study.discrete_b = discrete.b.sparseView();
}

void add_response(Study& study, const LinearizeChoices& choices) {
  const bool is_for_file = choices.bode || choices.plot;
  if (is_for_file && study.channel_count() == 0)
    throw Error(
        Finding{.message = "a frequency response needs an input, and there is none; name a signal with --input"});
  if (!is_for_file && !study.is_large && choices.frequencies.empty()) return;
  if (study.channel_count() > linear::most_listed_channels) {
    study.analysis.left_out["frequency_response"] = "there are over " + std::to_string(linear::most_listed_channels) +
                                                    " pairs of an input and an output; choose fewer, or use --bode";
    if (!is_for_file) return;
  }
  const StateSpace& system = study.model.matrices;
  study.frequencies = choices.frequencies.empty() ? bode_frequencies(system, study.analysis) : choices.frequencies;
  study.response = frequency_response(system, study.frequencies);
}

Study make_study(const Request& request, const LinearizeChoices& choices) {
  const System system = load_system(request);
  Study study{title_of(request, system), system.warnings(), {}};
  log::findings(study.warnings);
  LinearizeOptions options = choices.options;
  if (options.time) {
    const RunMonitor monitor(request.options);
    options.run = monitor.options();
    study.model = linearize(system, options);
  } else {
    study.model = linearize(system, options);
  }
  study.is_large = study.model.states.size() > choices.dense_limit;
  study.analysis = analyze(study.model.matrices, choices.dense_limit);
  if (choices.sample_time) add_discrete(study, *choices.sample_time);
  add_response(study, choices);
  return study;
}

ExitCode run_linearize(const Request& request, const LinearizeChoices& choices) {
  if (choices.folder && choices.folder->empty()) throw ProgramError::usage("--export needs the name of a folder");
  if (choices.bode && choices.bode == choices.plot) throw ProgramError::usage("--bode and --plot name the same file");
  std::optional<Destination> table;
  std::optional<Destination> plot;
  if (choices.bode) table.emplace(side_file(request, "--bode", *choices.bode, ".csv"));
  if (choices.plot) plot.emplace(side_file(request, "--plot", *choices.plot, ".svg"));
  const Study study = make_study(request, choices);

  Destination result(request.output);
  if (table) linear::write_bode_table(*table, study);
  if (plot) linear::write_bode_plot(*plot, study);
  if (choices.folder) linear::export_matrices(request, *choices.folder, study);
  if (table) table->finish();
  if (plot) plot->finish();
  request.json ? linear::write_json(result, study) : linear::write_text(result, study);
  result.finish();
  return ExitCode::done;
}

}  // namespace

Run declare_linearize(Flags& flags, Request& request) {
  const auto choices = std::make_shared<LinearizeChoices>();
  const auto add_names = [&](const std::string& option, const std::string& help, std::vector<std::string>& names) {
    flags.each(option, "A,B", help, [option, &names](Flags::Text text) {
      for (Flags::Text name : read_names(option, text)) names.push_back(name);
    });
  };
  add_model_flags(flags, request);
  add_output_flag(flags, request, "-o");
  add_names("--input", "Sources or signals (every source)", choices->options.inputs);
  add_names("--output", "Variables, in place of the model's outputs", choices->options.outputs);
  flags.each("--at", "POINT", "initial, steady, a TIME, or steady@TIME for the sources' values then (initial)",
             [choices](Flags::Text text) { read_point(text, choices->options); });
  flags.setting("--sample", "TIME", "Also discretise, with a zero-order hold", choices->sample_time, read_duration);
  flags.text("--bode", "FILE.csv", "Write the frequency response", choices->bode);
  flags.text("--plot", "FILE.svg", "Draw the Bode plot", choices->plot);
  flags.setting("--frequencies", "FROM:TO:COUNT", "Of the response, in rad/s (around the poles and zeros)",
                choices->frequencies, read_frequencies);
  flags.text("--export", "DIR", "Write the matrices as MatrixMarket files, and as a model", choices->folder);
  flags.setting("--dense-limit", "COUNT", "The most states for poles and other dense results (300)",
                choices->dense_limit, read_dense_limit);
  add_run_flags(flags, request);
  return [&request, choices] { return run_linearize(request, *choices); };
}

}  // namespace bondsim::cli

#include <cmath>

#include "bondsim/drawing.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "tools/src/call/argument_values.hpp"
#include "tools/src/call/inputs.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/findings_json.hpp"
#include "tools/src/output/json_stream.hpp"
#include "tools/src/process/failure.hpp"
#include "tools/src/process/graphviz.hpp"

namespace bondsim::cli {
namespace {

constexpr std::chrono::seconds patience{20};

enum class Format : std::uint8_t { dot, svg };

struct DrawChoices {
  std::optional<Format> format;
  DrawingOptions options;
};

Format read_format(std::string_view option, std::string_view text) {
  const std::string name = core::lower_case(text);
  if (name == "svg") return Format::svg;
  if (name == "dot" || name == "gv") return Format::dot;
  throw ProgramError::usage(std::string(option) + ": 'draw' writes svg or dot, not " + core::in_quotes(text) +
                            ". Graphviz makes other formats of a .dot file, as in 'dot -Tpdf'");
}

std::size_t read_limit(std::string_view option, std::string_view text) {
  const double limit = read_positive(option, text);
  if (limit != std::floor(limit)) throw ProgramError::usage(std::string(option) + " needs a whole number of elements");
  return static_cast<std::size_t>(std::min(limit, 1e9));
}

Format format_of(const Request& request, const DrawChoices& choices) {
  if (choices.format) return *choices.format;
  return request.output.has_extension() ? read_format("-o", request.output.extension().string().substr(1))
                                        : Format::dot;
}

/// `picture` is null if it went to a file.
void write_drawing_json(Destination& destination, const Drawing& drawing, Format format, const std::string* picture) {
  JsonStream json(destination);
  json.member("format", format == Format::svg ? "svg" : "dot");
  json.member("elements", drawing.elements);
  json.member("elements_drawn", drawing.elements_drawn);
  if (picture != nullptr) json.member("drawing", *picture);
  add_findings(json, drawing.findings);
  json.close();
}

ExitCode run_draw(const Request& request, const DrawChoices& choices) {
  const Format format = format_of(request, choices);
  const Model model = read_model(request);
  Results results(request.output, inputs_of(model));
  const Drawing drawing = draw(model, request.parameters, choices.options);
  log::findings(drawing.findings);
  const std::string picture = format == Format::svg ? svg_from_dot(drawing.dot, patience) : drawing.dot;

  if (request.json && results.main().is_standard_output()) {
    write_drawing_json(results.main(), drawing, format, &picture);
  } else {
    results.main().write_last(picture);
    if (request.json) write_drawing_json(results.add("--json", "-"), drawing, format, nullptr);
  }
  results.finish();
  if (drawing.elements_drawn < drawing.elements) {
    log::note("drew " + std::to_string(drawing.elements_drawn) + " of " + std::to_string(drawing.elements) +
              " elements singly; choose others with --around, or more with --limit");
  }
  return ExitCode::done;
}

}  // namespace

Run declare_draw(Flags& flags, Request& request) {
  const auto choices = std::make_shared<DrawChoices>();
  add_model_flags(flags, request);
  add_output_flag(flags, request);
  flags.setting("--format", "NAME", "svg or dot (by the ending of -o, else dot)", choices->format, read_format);
  flags.setting("--limit", "COUNT", "The most elements to draw whole (200)", choices->options.limit, read_limit);
  flags.text("--around", "NAME", "The element or instance to show of a larger model", choices->options.around);
  return [&request, choices] { return run_draw(request, *choices); };
}

}  // namespace bondsim::cli

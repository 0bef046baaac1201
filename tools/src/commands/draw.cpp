#include <cmath>

#include "bondsim/drawing.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "tools/src/call/argument_values.hpp"
#include "tools/src/commands/commands.hpp"
#include "tools/src/output/destination.hpp"
#include "tools/src/output/json_output.hpp"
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
std::string json_of(const Drawing& drawing, Format format, const std::string* picture) {
  std::string json = R"({"format": )" + json_string(format == Format::svg ? "svg" : "dot");
  json += R"(, "elements": )" + std::to_string(drawing.elements);
  json += R"(, "elements_drawn": )" + std::to_string(drawing.elements_drawn);
  if (picture != nullptr) json += ",\n \"drawing\": " + json_string(*picture);
  return json + findings_member(drawing.findings) + "}\n";
}

ExitCode run_draw(const Request& request, const DrawChoices& choices) {
  const Format format = format_of(request, choices);
  const Model model = read_model(request);
  Destination destination(request.output);
  const Drawing drawing = draw(model, request.parameters, choices.options);
  log::findings(drawing.findings);
  const std::string picture = format == Format::svg ? svg_from_dot(drawing.dot, patience) : drawing.dot;

  const bool is_inside_json = request.json && destination.is_standard_output();
  if (!is_inside_json) destination.write(picture);
  destination.finish();
  if (request.json) {
    Destination standard_output;
    standard_output.write(json_of(drawing, format, is_inside_json ? &picture : nullptr));
    standard_output.finish();
  }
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

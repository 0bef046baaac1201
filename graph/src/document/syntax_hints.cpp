#include "graph/src/document/syntax_hints.hpp"

#include <yaml-cpp/exceptions.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

namespace bondsim::graph {
namespace {

namespace complaint = YAML::ErrorMsg;

constexpr std::string_view star_advice =
    "a value that starts with '*' refers to an anchor ('&name') above it, and there is no such anchor; "
    "if it is meant as text, put it in quotes";
constexpr std::string_view ampersand_advice =
    "a value that starts with '&' defines an anchor; if it is meant as text, put it in quotes";
constexpr std::string_view misfit_advice =
    "this does not fit what stands before it; check the indentation, and put the whole value in quotes if it "
    "starts with a bracket or a quote";

struct Advice {
  std::string_view complaint;
  std::string_view text;
};

std::string advice_on(std::string_view message) {
  const auto table = std::to_array<Advice>({
      {complaint::UNKNOWN_ANCHOR, star_advice},
      {complaint::ALIAS_NOT_FOUND, star_advice},
      {complaint::CHAR_IN_ALIAS, star_advice},
      {complaint::ANCHOR_NOT_FOUND, ampersand_advice},
      {complaint::CHAR_IN_ANCHOR, ampersand_advice},
      {complaint::END_OF_MAP, misfit_advice},
      {complaint::END_OF_SEQ, misfit_advice},
      {complaint::MAP_VALUE,
       "a key cannot start here; put a value that holds ': ' in quotes, or else check this line's indentation and "
       "the ':' of the line above"},
      {complaint::BLOCK_ENTRY,
       "'- ' starts an item of a list, which cannot stand here; start it on a new line, or put the value in quotes"},
      {complaint::FLOW_END, "this bracket closes nothing, or a bracket of the other kind"},
      {complaint::CHAR_IN_BLOCK,
       "a value that starts with '>' or '|' is a block of text on the next lines; otherwise put it in quotes"},
      {complaint::UNKNOWN_TOKEN, "a value cannot start with this character; put it in quotes"},
  });
  const auto* row =
      std::ranges::find_if(table, [&](const Advice& advice) { return message.starts_with(advice.complaint); });
  if (row != table.end()) return std::string(row->text);
  std::string text = "this is not valid YAML: " + std::string(message);
  if (message.starts_with(complaint::INVALID_ESCAPE)) text += "; put text that holds '\\' in single quotes";
  return text;
}

bool is_indented_with_tab(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
}

Finding syntax_finding(const Source& source, Position position, std::string message) {
  return {.code = Code::syntax, .message = std::move(message), .location = source.locate(position)};
}

/// Finds a cause that an editor does not show, on the line of the error or the one before it.
std::optional<Finding> explain_invisible_cause(const Source& source, int line) {
  for (const int number : {line - 1, line}) {
    const std::size_t colon = source.line(number).find(":\xC2\xA0");
    if (colon == std::string_view::npos) continue;
    return syntax_finding(source, {number, static_cast<int>(colon) + 2},
                          "this is a no-break space (U+00A0); ':' needs a plain space after it");
  }
  return std::nullopt;
}

Finding explain_unfinished_flow(const Source& source, const SyntaxError& error) {
  const bool is_map = error.message == complaint::END_OF_MAP_FLOW;
  const std::string inside = is_map ? "inside {...}" : "inside [...]";
  const std::string_view rest = source.rest_of_line(error.position);
  if (rest.starts_with('[')) {
    const std::string example = is_map ? "{effort: \"v[k].f\"}" : "[\"a -> v[1]\"]";
    return syntax_finding(source, error.position,
                          inside + " YAML ends a value at '['; put the value in quotes, as in " + example);
  }
  Finding finding = syntax_finding(source, error.position,
                                   inside + " a ',' or the closing '" + (is_map ? "}" : "]") +
                                       "' is missing, or a value that holds one of , : ? [ ] { } needs quotes");
  if (error.open_collection.line != error.position.line) {
    // The parser only notices further down, often on a line that is right.
    finding.location = source.locate(error.open_collection);
    if (!rest.empty()) finding.related.push_back(source.locate(error.position));
  }
  return finding;
}

}  // namespace

Finding explain_syntax_error(const Source& source, const SyntaxError& error) {
  if (auto finding = explain_invisible_cause(source, error.position.line)) return std::move(*finding);
  if (source.line(error.position.line).starts_with("```"))
    return syntax_finding(source, error.position, "this line is Markdown's fence around code; remove it");
  if (error.message == complaint::END_OF_MAP_FLOW || error.message == complaint::END_OF_SEQ_FLOW) {
    return explain_unfinished_flow(source, error);
  }
  if (error.message == complaint::EOF_IN_SCALAR || error.message == complaint::DOC_IN_SCALAR) {
    return syntax_finding(source, error.last_value, "the next quote from here on is never closed");
  }
  if (error.message == complaint::TAB_IN_INDENTATION || is_indented_with_tab(source.line(error.position.line))) {
    return syntax_finding(source, {error.position.line, 1}, "YAML does not allow a tab in indentation; use spaces");
  }
  return syntax_finding(source, error.position, advice_on(error.message));
}

Finding explain_second_document(const Source& source, Position position) {
  const std::string_view rest = source.rest_of_line(position);
  if (rest.starts_with(',')) return syntax_finding(source, position, "this comma separates nothing; remove it");
  if (rest.starts_with("---")) {
    return syntax_finding(source, position, "'---' starts a second YAML document, but a file holds one model");
  }
  return syntax_finding(source, position,
                        "this starts a second YAML document, but a file holds one model; indent all top-level keys "
                        "alike, with no '...' between them");
}

}  // namespace bondsim::graph

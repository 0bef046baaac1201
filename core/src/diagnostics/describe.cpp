#include <algorithm>
#include <string>

#include "bondsim/finding.hpp"
#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"

namespace bondsim {
namespace {

constexpr std::size_t widest_excerpt = 110;
constexpr std::size_t most_related_places = 8;
constexpr std::size_t gutter_width = 5;

/// "file:line:column: ", or as much of it as is known.
std::string place(const Location& location) {
  std::string text = core::printable(location.file);
  if (location.line > 0) {
    text.append(text.empty() ? "line " : ":").append(std::to_string(location.line));
    if (location.column > 0) text.append(":").append(std::to_string(location.column));
  }
  return text.empty() ? text : text + ": ";
}

/// The source line, cut to a window around the column if it is long, and a caret under that column.
std::string excerpt(const Location& location) {
  const std::string_view line = location.source_line;
  if (line.empty()) return {};
  const std::size_t caret = core::character_start(line, static_cast<std::size_t>(std::max(location.column, 1) - 1));
  const std::size_t last_start = line.size() - std::min(line.size(), widest_excerpt);
  const std::size_t start =
      core::character_start(line, std::min(caret - std::min(caret, widest_excerpt / 2), last_start));
  const std::size_t end = start + 3 >= last_start ? line.size() : core::character_start(line, start + widest_excerpt);
  const std::string_view cut_before = start > 0 ? "..." : "";

  const std::string number = location.line > 0 ? std::to_string(location.line) : "";
  const std::size_t gutter = std::max(number.size(), gutter_width);
  std::string text = "\n";
  text.append(gutter - number.size(), ' ').append(number).append(" | ").append(cut_before);
  text.append(core::printable(line.substr(start, end - start))).append(end < line.size() ? "..." : "");
  if (location.column > 0) {
    text.append("\n").append(gutter, ' ').append(" | ").append(cut_before.size(), ' ');
    text.append(core::blanks_as_wide_as(line.substr(start, caret - start))).append("^");
  }
  return text;
}

}  // namespace

std::string describe(const Finding& finding) {
  std::string text = place(finding.location);
  text.append(to_string(finding.severity)).append(" [").append(to_string(finding.code)).append("]");
  text += ": ";

  std::string_view message = finding.message;
  for (std::size_t end = message.find('\n'); end != std::string_view::npos; end = message.find('\n')) {
    text.append(core::printable(message.substr(0, end))).append("\n  ");
    message.remove_prefix(end + 1);
  }
  text.append(core::printable(message)).append(excerpt(finding.location));

  std::size_t places = 0;
  for (const Location& other : finding.related) {
    if (other.line == 0 || ++places > most_related_places) continue;
    text.append("\n").append(place(other)).append("note: see also").append(excerpt(other));
  }
  if (places > most_related_places) {
    text.append("\nnote: and ").append(std::to_string(places - most_related_places)).append(" more places");
  }
  return text;
}

}  // namespace bondsim

#include "core/src/diagnostics/markup.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/src/diagnostics/utf8.hpp"

namespace bondsim::core {
namespace {

// XML forbids U+FFFE and U+FFFF.
constexpr auto replacements = std::to_array<std::pair<std::string_view, std::string_view>>({{"&", "&amp;"},
                                                                                            {"<", "&lt;"},
                                                                                            {">", "&gt;"},
                                                                                            {"\"", "&quot;"},
                                                                                            {"'", "&#39;"},
                                                                                            {"\xEF\xBF\xBE", "?"},
                                                                                            {"\xEF\xBF\xBF", "?"}});

void append_line(std::string& markup, std::string_view line) {
  while (!line.empty()) {
    const auto* found =
        std::ranges::find_if(replacements, [&](const auto& pair) { return line.starts_with(pair.first); });
    const bool is_plain = found == replacements.end();
    markup += is_plain ? line.substr(0, 1) : found->second;
    line.remove_prefix(is_plain ? 1 : found->first.size());
  }
}

/// Where the character of that number starts.
std::size_t offset_of(std::string_view text, std::size_t character) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (character_start(text, offset) == offset && character-- == 0) return offset;
  }
  return text.size();
}

}  // namespace

std::string markup_text(std::string_view text) {
  std::string markup;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    append_line(markup, printable(text.substr(0, end)));
    markup += '\n';
    text.remove_prefix(end + 1);
  }
  append_line(markup, printable(text));
  return markup;
}

std::size_t character_count(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) count += character_start(text, offset) == offset ? 1 : 0;
  return count;
}

std::string shortened(std::string_view text, std::size_t most) {
  const std::size_t count = character_count(text);
  if (count <= most) return std::string(text);
  const std::size_t head = most / 2;
  const std::size_t tail = most - head - 1;
  return std::string(text.substr(0, offset_of(text, head)))
      .append("…")
      .append(text.substr(offset_of(text, count - tail)));
}

}  // namespace bondsim::core

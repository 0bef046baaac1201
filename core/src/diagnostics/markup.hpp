#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Showing text from an input in a picture or on a page.
namespace bondsim::core {

/// As text of HTML, SVG or an HTML-like label of Graphviz, also within an attribute's quotes. Line breaks stay; other
/// control characters and malformed bytes become '?'.
std::string markup_text(std::string_view text);

/// The number of UTF-8 characters.
std::size_t character_count(std::string_view text);

/// At most `most` characters, with "…" for the middle, since names differ at their ends.
std::string shortened(std::string_view text, std::size_t most);

}  // namespace bondsim::core

#pragma once

#include <string>
#include <string_view>

namespace bondsim::graph::symbolic {

/// Any text, for LaTeX's text mode or for a name in math mode. A character that plain LaTeX has no glyph for appears
/// as its code point, so that two names never look alike.
std::string escaped(std::string_view raw);

/// "\alpha" for "α" and for "alpha"; empty for what is no Greek letter.
std::string greek_letter(std::string_view name);

}  // namespace bondsim::graph::symbolic

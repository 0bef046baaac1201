#pragma once

#include <array>

#include "graph/src/drawing/marks.hpp"

// The colours that a drawing and its legend share.
namespace bondsim::graph {

inline constexpr std::string_view conflict_colour = "#d40000";
inline constexpr std::string_view faint_colour = "#666666";

/// Red is kept for conflicts.
inline std::string_view colour_of(Domain domain) {
  constexpr std::array<std::string_view, 9> colours{"#0060b0", "#1b8a3a", "#7a3fb0", "#0097a7", "#b0308f",
                                                    "#7f8500", "#8a5a2b", "#e07000", "#333333"};
  return colours.at(position(domain));
}

struct MarkStyle {
  std::string_view meaning;
  std::string_view ink;
  std::string_view fill;
};

inline MarkStyle style_of(Mark mark) {
  constexpr std::array<MarkStyle, 5> styles{{{"", "#555555", "#f0f2f5"},
                                             {"derivative causality", "#5b3a9b", "#ece4fa"},
                                             {"algebraic loop", "#00697a", "#d9f3f6"},
                                             {"warning", "#8a6100", "#fff1c2"},
                                             {"error", conflict_colour, "#ffe0e0"}}};
  return styles.at(position(mark));
}

}  // namespace bondsim::graph

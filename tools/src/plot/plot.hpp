#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bondsim/report.hpp"

// Line plots as SVG. All text is escaped here, so give it as it is.
namespace bondsim::cli::plot {

enum class Scale : std::uint8_t { linear, log };

struct Axis {
  std::string label{};
  std::string unit{};  ///< With no prefix; the axis chooses one. "°" gets ticks at multiples of 15, 45 or 90.
  Scale scale = Scale::linear;
};

enum class Mark : std::uint8_t { line, dashed, markers };

struct Series {
  /// Its `times` are the abscissae, in rising order. A value that the axis cannot show (not finite, or not positive on
  /// a log axis) leaves a gap. The name goes into the legend, unless it is empty or the axis's label.
  Curve curve{};
  Mark mark = Mark::line;
  std::optional<std::size_t> colour{};  ///< A place in the palette, to pair two series; else its place in the panel.
};

/// A shaded range of values, such as a tolerance. The axis always includes it.
struct Band {
  std::string name{};
  double low = 0;
  double high = 0;
};

struct Panel {
  Axis y{};
  std::vector<Series> series{};
  std::optional<Band> band{};
};

/// A vertical line through all panels, such as the time of a finding.
struct Moment {
  std::string name{};
  double x = 0;
};

/// Panels one above the other, over one x axis.
struct Figure {
  std::string title{};
  Axis x{"time", "s"};
  std::vector<Panel> panels{};
  std::vector<Moment> moments{};
  std::string note{};  ///< A line of small print at the foot.
};

/// A whole SVG file, which can also stand inside HTML. A series is thinned to what the picture can resolve, keeping
/// its spikes, so the size does not grow with its length.
std::string to_svg(const Figure& figure);

/// Curves of one unit share a panel, up to 8 of them, unless one would look flat beside the others.
std::vector<Panel> panels_by_unit(std::vector<Curve> curves);

}  // namespace bondsim::cli::plot

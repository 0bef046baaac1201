#pragma once

#include <string_view>

namespace bondsim::core {

/// The two parts of "Time [ms]", "time(ms)", "t/ms" or "time in ms".
/// `v(out)`, `p/p0`, `dx/dt` and `d(x)/d(k)` are names with no unit.
struct Heading {
  std::string_view name;
  std::string_view unit{};
  bool is_bare = false;             ///< No brackets mark the unit as one.
  bool is_doubtful = false;         ///< It reads in two ways, as `x/L` and `speed km/h` do.
  std::string_view unknown_unit{};  ///< The end of a name such as `F/kNN`, which stands where a unit would.
};

Heading split_heading(std::string_view text);

/// "ms" for "[ms]" and "(ms)"; other text as it is.
std::string_view without_brackets(std::string_view text);

}  // namespace bondsim::core

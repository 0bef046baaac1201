#pragma once

#include <string_view>

namespace bondsim::core {

/// The two parts of "Time [ms]", "time (ms)" or "time(ms)". `v(out)` and `d(x)/d(k)` are names with no unit.
struct Heading {
  std::string_view name;
  std::string_view unit{};
};

Heading split_heading(std::string_view text);

/// "ms" for "[ms]" and "(ms)"; other text as it is.
std::string_view without_brackets(std::string_view text);

}  // namespace bondsim::core

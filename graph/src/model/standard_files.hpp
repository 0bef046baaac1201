#pragma once

#include <span>
#include <string_view>

namespace bondsim::graph {

struct StandardFile {
  std::string_view name;  ///< As it is included: "std/thermal".
  std::string_view text;
};

/// The files of models/std. The build puts them into the library, so that every copy of it finds them.
std::span<const StandardFile> standard_files();

}  // namespace bondsim::graph

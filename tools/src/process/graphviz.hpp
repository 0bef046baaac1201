#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace bondsim::cli {

/// Lays a graph out as SVG, by running Graphviz's `dot` from the PATH. Throws ProgramError if that is missing, fails,
/// or takes longer than `patience`.
std::string svg_from_dot(std::string_view dot, std::chrono::seconds patience);

}  // namespace bondsim::cli

#pragma once

#include "core/src/equations/analysis.hpp"
#include "core/src/program/program.hpp"

namespace bondsim::core {

/// The places at which some variables can turn sharply: each is where an inner value, its argument, passes a level.
struct Kinks {
  std::shared_ptr<const Program> arguments;  ///< Null if there are none.
  std::vector<std::vector<double>> levels;   ///< For each argument, rising.
};

/// Those in the laws of the targets, and in all that they read. Gives none if there are more than `most`.
Kinks kinks_of(const SortedEquations& sorted, std::span<const Var> targets, std::size_t most);

}  // namespace bondsim::core

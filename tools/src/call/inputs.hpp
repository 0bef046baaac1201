#pragma once

#include "bondsim/model.hpp"
#include "tools/src/output/results.hpp"

// The files that a model is read from, which no result may replace: its own, and its includes, tables and matrices.
namespace bondsim::cli {

Paths inputs_of(const Model& model);
/// With `others` added.
Paths inputs_of(const System& system, Paths others = {});

}  // namespace bondsim::cli

#pragma once

#include "core/src/program/program.hpp"

namespace bondsim::core {

/// Runs the stages in order on a workspace; with a shaker, each operation is put off a little.
inline void run_stages(std::span<const Stage> stages, double* values, Shaker* shaker = nullptr) {
  for (const Stage& stage : stages) {
    if (const Batch* batch = std::get_if<Batch>(&stage)) {
      batch->run(values, shaker);
    } else if (shaker != nullptr) {
      std::get<Rows>(stage).run_shaken(values, *shaker);
    } else {
      std::get<Rows>(stage).run(values, values);
    }
  }
}

}  // namespace bondsim::core

#pragma once

#include "core/src/program/program.hpp"

namespace bondsim::core {

/// Runs the stages in order on a workspace; with a shaker, each operation is put off a little.
inline void run_stages(std::span<const Stage> stages, double* values, Shaker* shaker = nullptr) {
  for (const Stage& stage : stages) {
    if (shaker != nullptr) {
      std::visit([&](const auto& each) { each.run_shaken(values, *shaker); }, stage);
    } else if (const Rows* rows = std::get_if<Rows>(&stage)) {
      rows->run(values, values);
    } else {
      std::get<Batch>(stage).run(values);
    }
  }
}

}  // namespace bondsim::core

#pragma once

#include <variant>

#include "core/src/program/batch.hpp"
#include "core/src/program/program.hpp"
#include "core/src/program/tape.hpp"

namespace bondsim::core {

/// The three kinds of work that a program is made of.
struct Stage {
  std::variant<Tape, Rows, Batch> work;
};

/// Runs the stages in order on a workspace; with `rounding`, each operation's result is perturbed.
inline void run_stages(std::span<const Stage> stages, double* values, RandomRounding* rounding = nullptr) {
  for (const auto& [work] : stages) {
    if (const Tape* tape = std::get_if<Tape>(&work)) {
      rounding == nullptr ? static_cast<void>(tape->run(values, values)) : tape->run_perturbed(values, *rounding);
    } else if (const Rows* rows = std::get_if<Rows>(&work)) {
      rounding == nullptr ? rows->run(values, values) : rows->run_perturbed(values, *rounding);
    } else {
      std::get<Batch>(work).run(values, rounding);
    }
  }
}

/// Computes the targets from a workspace in which all phases have run.
inline void write_targets(const Program& program, double* values, double* targets) {
  for (const auto& [work] : program.results) {
    const Tape* tape = std::get_if<Tape>(&work);
    tape != nullptr ? static_cast<void>(tape->run(values, targets)) : std::get<Rows>(work).run(values, targets);
  }
}

}  // namespace bondsim::core

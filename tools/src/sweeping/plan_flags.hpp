#pragma once

#include "bondsim/model.hpp"
#include "bondsim/sweep.hpp"
#include "tools/src/call/flags.hpp"

namespace bondsim::cli {

/// A plan as it was typed. Its values can only be read with the model at hand.
struct PlanFlags {
  std::vector<std::string> variations;
  std::optional<std::size_t> samples;
  std::uint64_t seed = 0;

  /// The parameters that it varies.
  [[nodiscard]] std::vector<std::string> names() const;
};

/// --vary, --samples and --seed.
void add_plan_flags(Flags& flags, PlanFlags& plan);

/// `system` is `model` compiled with `settings`. Throws Error or ProgramError for a plan that does not fit it.
SweepPlan read_plan(const PlanFlags& flags, const Model& model, const System& system,
                    const std::map<std::string, Value>& settings);

}  // namespace bondsim::cli

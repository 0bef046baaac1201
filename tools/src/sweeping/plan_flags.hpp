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
};

/// --vary, --samples and --seed.
void add_plan_flags(Flags& flags, PlanFlags& plan);

/// `system` is `model` compiled with `settings`. Throws Error or ProgramError for a plan that does not fit it.
SweepPlan read_plan(const PlanFlags& flags, const Model& model, const System& system,
                    const std::map<std::string, Value>& settings);

/// Digits, or a number such as 1e4. Throws ProgramError, naming the option, for any other text.
std::uint64_t read_whole_number(std::string_view option, std::string_view text, std::uint64_t least,
                                std::uint64_t most);

}  // namespace bondsim::cli

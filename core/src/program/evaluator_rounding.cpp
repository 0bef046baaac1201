// The parts of Evaluator that measure the rounding inside laws, and tell a root from it.

#include <bit>

#include "core/src/program/evaluator.hpp"
#include "core/src/program/root_search.hpp"
#include "core/src/program/stages.hpp"

namespace bondsim::core {
namespace {

/// A root this many times further out than its guess may be one that only rounding has made.
constexpr double suspect_distance = 1e3;
/// It is, if the rounding there outweighs these shares of the residual at the guess and of the terms at the root, and
/// this multiple of the rounding at the guess.
constexpr double share_of_first_residual = 0.1;
constexpr double share_of_terms = 1e-3;
constexpr double multiple_of_first_rounding = 1e6;

/// One sequence of perturbations may all but cancel in a block, and would do so each time that it is asked. So the last
/// digits of the trial choose among this many.
constexpr std::uint64_t perturbation_sequences = 13;

void clear_unknowns(const Program::Phase& phase, std::vector<double>& workspace) {
  for (const BlockLayout& block : phase.blocks)
    std::fill_n(workspace.begin() + block.first_unknown, block.guesses.size(), 0.0);
}

/// The rounding error of each value of compute(workspace, perturbation).
template <typename Compute>
std::vector<double> rounding_of(const Compute& compute, std::vector<double>& workspace) {
  return RandomRounding::error_of([&](RandomRounding* rounding) { return compute(workspace, rounding); });
}

/// That rounding in the workspace that `here` gives, as far as it is also there at the origin; empty if none is. The
/// rest must excuse nothing: a search for a root that does not exist goes out to where rounding is as large as any
/// residual.
template <typename Compute, typename Here>
std::vector<double> lasting_rounding(const Compute& compute, std::vector<double>& origin, const Here& here) {
  const std::vector<double> at_origin = rounding_of(compute, origin);
  if (std::all_of(at_origin.begin(), at_origin.end(), [](double each) { return each == 0; })) return {};
  std::vector<double> workspace = here();
  std::vector<double> rounding = rounding_of(compute, workspace);
  for (std::size_t i = 0; i < rounding.size(); ++i) rounding[i] = std::min(rounding[i], 2 * at_origin[i]);
  return rounding;
}

/// Computes the targets from a workspace, with its unknowns as they stand.
auto targets_of(const Program& program) {
  return [&program](std::vector<double>& workspace, RandomRounding* rounding) {
    for (const Program::Phase& phase : program.phases) {
      run_stages(phase.stages, workspace.data(), rounding);
      run_stages(phase.body, workspace.data(), rounding);
    }
    std::vector<double> values(program.target_count);
    write_targets(program, workspace.data(), values.data());
    return values;
  };
}

}  // namespace

std::vector<bool> Evaluator::solved_to_rounding(std::size_t phase) {
  const Program::Phase& work = program_->phases[phase];
  const double trial = workspace_[work.blocks[unfinished_.front()].first_unknown];
  const std::uint64_t skipped = std::bit_cast<std::uint64_t>(trial) % perturbation_sequences;
  const auto residuals = [&](std::vector<double>& workspace, RandomRounding* rounding) {
    for (std::uint64_t i = 0; i < skipped && rounding != nullptr; ++i) rounding->offset(0);
    run_stages(work.body, workspace.data(), rounding);
    std::vector<double> values;
    for (const std::size_t block : unfinished_) {
      for (std::size_t row = 0; row < work.blocks[block].guesses.size(); ++row)
        values.push_back(residual(work.blocks[block], row, workspace).value);
    }
    return values;
  };
  std::vector<double> origin = workspace_;
  clear_unknowns(work, origin);
  const std::vector<double> rounding = lasting_rounding(residuals, origin, [&] { return workspace_; });
  if (rounding.empty()) return {};
  std::vector<bool> solved(work.blocks.size());
  std::size_t at = 0;
  for (const std::size_t block : unfinished_) {
    bool is_solved = true;
    for (std::size_t row = 0; row < work.blocks[block].guesses.size(); ++row, ++at) {
      const Residual r = residual(work.blocks[block], row, workspace_);
      is_solved = is_solved && std::isfinite(r.value) && (r.is_rounding() || std::abs(r.value) <= rounding[at]);
    }
    solved[block] = is_solved;
  }
  return solved;
}

void Evaluator::reject_roots_of_rounding(std::size_t phase, std::span<const double> guesses) {
  const Program::Phase& work = program_->phases[phase];
  std::vector<const BlockLayout*> far;
  for (const BlockLayout& block : work.blocks) {
    if (block.size == 1 && !block.is_linear &&
        std::abs(workspace_[block.first_unknown]) > suspect_distance * std::abs(guesses[block.guesses[0]]))
      far.push_back(&block);
  }
  if (far.empty()) return;
  const auto residuals = [&](std::vector<double>& workspace, RandomRounding* rounding) {
    run_stages(work.body, workspace.data(), rounding);
    std::vector<double> values(far.size());
    for (std::size_t i = 0; i < far.size(); ++i) values[i] = residual(*far[i], 0, workspace).value;
    return values;
  };
  std::vector<double> scratch = workspace_;
  const std::vector<double> at_root = rounding_of(residuals, scratch);
  for (const BlockLayout* block : far) scratch[block->first_unknown] = guesses[block->guesses[0]];
  const std::vector<double> at_guess = rounding_of(residuals, scratch);
  const std::vector<double> first = residuals(scratch, nullptr);
  for (std::size_t i = 0; i < far.size(); ++i) {
    if (at_root[i] > share_of_first_residual * std::abs(first[i]) + multiple_of_first_rounding * at_guess[i] +
                         share_of_terms * residual(*far[i], 0, workspace_).magnitude)
      workspace_[far[i]->first_unknown] = not_a_number;
  }
  run_stages(work.body, workspace_.data());
}

std::vector<double> Evaluator::rounding(const Point& point) {
  std::vector<double> values(size());
  run(point, values);
  return rounding_of(targets_of(*program_), workspace_);
}

std::vector<double> Evaluator::hidden_rounding(const Point& point) {
  const std::vector<double> zeros(point.coordinates.size());
  load({point.time, zeros, point.discrete, point.previous});
  for (const Program::Phase& phase : program_->phases) clear_unknowns(phase, workspace_);
  std::vector<double> rounding = lasting_rounding(targets_of(*program_), workspace_, [&] {
    std::vector<double> values(size());
    run(point, values);
    return workspace_;
  });
  rounding.resize(size());
  return rounding;
}

}  // namespace bondsim::core

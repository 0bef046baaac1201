#include "core/src/program/evaluator.hpp"

#include "core/src/program/root_search.hpp"
#include "core/src/program/stages.hpp"
#include "core/src/program/whole_tape.hpp"

namespace bondsim::core {

namespace {

/// Newton's iteration needs fewer evaluations than this, unless rounding is in its way. Only then is that measured.
constexpr std::size_t ordinary_rounds = 8;

bool is_predicted(const BlockLayout& block, std::span<const double> workspace) {
  for (std::size_t row = 0; row < block.prediction.size(); ++row) {
    if (!residual(block, row, workspace).is_rounding(predicted_roundings)) return false;
  }
  return true;
}

/// Writes every `period`th value from the first on, then from the second on, and so on.
template <typename Period>
BONDSIM_VECTORISED void deal_out_by(std::span<const double> values, Period period, double* __restrict out) {
  for (std::size_t phase = 0; phase < period; ++phase) {
    const std::size_t count = (values.size() - phase + period - 1) / period;
    for (std::size_t k = 0; k < count; ++k) out[k] = values[phase + k * period];
    out += count;
  }
}

/// The loop vectorises only where the compiler knows the period.
void deal_out(std::span<const double> values, std::size_t period, double* out) {
  if (period == 1) return static_cast<void>(std::copy(values.begin(), values.end(), out));
  if (period == 2) return deal_out_by(values, std::integral_constant<std::size_t, 2>{}, out);
  if (period == 3) return deal_out_by(values, std::integral_constant<std::size_t, 3>{}, out);
  deal_out_by(values, period, out);
}

}  // namespace

Evaluator::Evaluator(std::shared_ptr<const Program> program)
    : program_(std::move(program)), workspace_(program_->workspace) {
  for (const Program::Phase& phase : program_->phases) {
    searches_.emplace_back();
    for (const BlockLayout& block : phase.blocks) {
      std::unique_ptr<RootSearch> search = block.size == 1 ? scalar_search(block) : block_search(block);
      const bool has_branches = !block.is_linear && !block.branches.empty();
      searches_.back().push_back(has_branches ? branch_search(block, std::move(search)) : std::move(search));
    }
    unfinished_.reserve(phase.blocks.size());
  }
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

std::size_t Evaluator::size() const { return program_->target_count; }
bool Evaluator::is_linear() const { return program_->is_linear; }

void Evaluator::load(const Point& point) {
  deal_out(point.coordinates.first(program_->coordinate_count), program_->coordinate_period,
           workspace_.data() + program_->first_coordinate);
  for (const auto [kind, index, slot] : program_->loads) {
    if (kind == Kind::time) {
      workspace_[slot] = point.time;
    } else {
      workspace_[slot] = (kind == Kind::discrete   ? point.discrete
                          : kind == Kind::previous ? point.previous
                                                   : point.coordinates)[index];
    }
  }
}

void Evaluator::run(const Point& point, std::span<double> targets) {
  load(point);
  if (program_->whole && program_->whole->run(workspace_.data(), targets.data())) return;
  for (std::size_t phase = 0; phase < searches_.size(); ++phase) {
    run_stages(program_->phases[phase].stages, workspace_.data());
    if (!searches_[phase].empty()) solve_blocks(phase, point.guesses);
  }
  write_targets(*program_, workspace_.data(), targets.data());
}

void Evaluator::solve_blocks(std::size_t phase, std::span<double> guesses) {
  const std::vector<BlockLayout>& blocks = program_->phases[phase].blocks;
  unfinished_.clear();
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const BlockLayout& layout = blocks[block];
    for (std::size_t k = 0; k < layout.guesses.size() && !layout.is_linear; ++k)
      workspace_[layout.first_unknown + k] = guesses[layout.guesses[k]];
    for (std::size_t k = 0; k < layout.prediction.size(); ++k)
      workspace_[layout.first_unknown + k] = workspace_[layout.prediction[k]];
    if (layout.prediction.empty()) searches_[phase][block]->start(workspace_, true);
    unfinished_.push_back(block);
  }
  std::size_t round = 0;
  while (!unfinished_.empty()) {
    run_stages(program_->phases[phase].body, workspace_.data());
    const std::vector<bool> is_solved =
        ++round % ordinary_rounds == 0 ? solved_to_rounding(phase) : std::vector<bool>();
    std::erase_if(unfinished_, [&](std::size_t block) {
      RootSearch& search = *searches_[phase][block];
      if (round == 1 && !blocks[block].prediction.empty()) {
        if (is_predicted(blocks[block], workspace_)) return true;
        search.start(workspace_, true);
        return false;
      }
      return !is_solved.empty() && is_solved[block] ? search.accept(workspace_) : search.step(workspace_);
    });
  }
  if (round > ordinary_rounds) reject_roots_of_rounding(phase, guesses);
  for (const BlockLayout& block : blocks) {
    if (block.is_linear || std::isnan(workspace_[block.first_unknown])) continue;
    for (std::size_t k = 0; k < block.guesses.size(); ++k)
      guesses[block.guesses[k]] = workspace_[block.first_unknown + k];
  }
}

std::span<const double> Evaluator::operator()(const Point& point) {
  targets_.resize(size());
  run(point, targets_);
  return targets_;
}

BONDSIM_VECTORISED bool all_finite(std::span<const double> values) {
  std::int64_t faults = 0;
  for (const double value : values) faults += std::abs(value) <= std::numeric_limits<double>::max() ? 0 : 1;
  return faults == 0;
}

}  // namespace bondsim::core

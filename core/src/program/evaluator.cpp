#include "core/src/program/evaluator.hpp"

#include "core/src/program/root_search.hpp"

namespace bondsim::core {

namespace {

/// Writes every `period`th value from the first on, then from the second on, and so on.
void deal_out(std::span<const double> values, std::size_t period, double* __restrict out) {
  if (period == 1) return static_cast<void>(std::copy(values.begin(), values.end(), out));
  for (std::size_t phase = 0; phase < period; ++phase) {
    const std::size_t count = (values.size() - phase + period - 1) / period;
    for (std::size_t k = 0; k < count; ++k) out[k] = values[phase + k * period];
    out += count;
  }
}

void run_stages(std::span<const Stage> stages, double* values) {
  for (const Stage& stage : stages) {
    if (const Rows* rows = std::get_if<Rows>(&stage)) {
      rows->run(values, values);
    } else {
      std::get<Batch>(stage).run(values);
    }
  }
}

void run_shaken(std::span<const Stage> stages, double* values, Shaker& shaker) {
  for (const Stage& stage : stages) std::visit([&](const auto& each) { each.run_shaken(values, shaker); }, stage);
}

}  // namespace

Evaluator::Evaluator(std::shared_ptr<const Program> program)
    : program_(std::move(program)), workspace_(program_->workspace) {
  for (const Program::Phase& phase : program_->phases) {
    searches_.emplace_back();
    for (const BlockLayout& block : phase.blocks) {
      searches_.back().push_back(block.size == 1 ? scalar_search(block) : newton_search(block));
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
      workspace_[slot] = (kind == Kind::held       ? point.held
                          : kind == Kind::previous ? point.previous
                                                   : point.coordinates)[index];
    }
  }
}

void Evaluator::run(const Point& point, std::span<double> targets) {
  load(point);
  for (std::size_t phase = 0; phase < searches_.size(); ++phase) {
    run_stages(program_->phases[phase].stages, workspace_.data());
    if (!searches_[phase].empty()) solve_blocks(phase, point.guesses);
  }
  for (const Rows& rows : program_->results) rows.run(workspace_.data(), targets.data());
}

void Evaluator::solve_blocks(std::size_t phase, std::span<double> guesses) {
  const std::vector<BlockLayout>& blocks = program_->phases[phase].blocks;
  unfinished_.clear();
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    searches_[phase][block]->start(workspace_, guesses);
    unfinished_.push_back(block);
  }
  for (std::size_t round = 1; !unfinished_.empty(); ++round) {
    run_stages(program_->phases[phase].body, workspace_.data());
    if (round % 8 == 0) finish_at_rounding(phase);
    std::erase_if(unfinished_, [&](std::size_t block) { return searches_[phase][block]->step(workspace_); });
  }
  for (const BlockLayout& block : blocks) {
    if (block.is_linear || std::isnan(workspace_[block.first_unknown])) continue;
    for (std::size_t k = 0; k < block.guesses.size(); ++k)
      guesses[block.guesses[k]] = workspace_[block.first_unknown + k];
  }
}

void Evaluator::finish_at_rounding(std::size_t phase) {
  const Program::Phase& work = program_->phases[phase];
  std::array<std::vector<double>, Shaker::runs> shaken;
  Shaker shaker;
  for (std::vector<double>& residuals : shaken) {
    run_shaken(work.body, workspace_.data(), shaker);
    for (const std::size_t block : unfinished_) {
      for (std::size_t row = 0; row < work.blocks[block].guesses.size(); ++row)
        residuals.push_back(residual(work.blocks[block], row, workspace_).value);
    }
  }
  run_stages(work.body, workspace_.data());
  std::size_t at = 0;
  std::erase_if(unfinished_, [&](std::size_t block) {
    bool is_solved = true;
    for (std::size_t row = 0; row < work.blocks[block].guesses.size(); ++row, ++at) {
      const Residual r = residual(work.blocks[block], row, workspace_);
      const auto explains = [&](const auto& each) { return std::abs(r.value) <= Shaker::rounding(r.value, each[at]); };
      is_solved = is_solved && (r.is_rounding() || std::any_of(shaken.begin(), shaken.end(), explains));
    }
    return is_solved;
  });
}

std::vector<double> Evaluator::rounding(const Point& point) {
  std::vector<double> plain(size());
  std::vector<double> shaken(size());
  std::vector<double> largest(size());
  run(point, plain);
  Shaker shaker;
  for (int count = 0; count < Shaker::runs; ++count) {
    for (const Program::Phase& phase : program_->phases) {
      run_shaken(phase.stages, workspace_.data(), shaker);
      run_shaken(phase.body, workspace_.data(), shaker);
    }
    for (const Rows& rows : program_->results) rows.run(workspace_.data(), shaken.data());
    for (std::size_t i = 0; i < size(); ++i) largest[i] = std::max(largest[i], Shaker::rounding(plain[i], shaken[i]));
  }
  return largest;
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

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
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    const Program::Phase& phase = program_->phases[i];
    run_stages(phase.stages, workspace_.data());
    unfinished_.clear();
    for (const std::unique_ptr<RootSearch>& search : searches_[i]) {
      search->start(workspace_, point.guesses);
      unfinished_.push_back(search.get());
    }
    while (!unfinished_.empty()) {
      run_stages(phase.body, workspace_.data());
      std::erase_if(unfinished_, [&](RootSearch* search) { return search->step(workspace_); });
    }
    for (const BlockLayout& block : phase.blocks) {
      if (block.is_linear || std::isnan(workspace_[block.first_unknown])) continue;
      for (std::size_t k = 0; k < block.guesses.size(); ++k) {
        point.guesses[block.guesses[k]] = workspace_[block.first_unknown + k];
      }
    }
  }
  for (const Rows& rows : program_->results) rows.run(workspace_.data(), targets.data());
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

#include "core/src/program/tape.hpp"

#include <unordered_map>

#include "core/src/program/machine_code.hpp"

namespace bondsim::core {
namespace {

double sum_of(const Tape::Addend* addends, std::size_t count, const double* values) {
  double sum = count == 0 ? 0 : addends[0].weight * values[addends[0].slot];
  for (std::size_t k = 1; k < count; ++k) sum += addends[k].weight * values[addends[k].slot];
  return sum;
}

}  // namespace

Tape::Tape() : assembly_(std::make_unique<Assembly>()) {}
Tape::Tape(Tape&&) noexcept = default;
Tape& Tape::operator=(Tape&&) noexcept = default;
Tape::~Tape() = default;

void Tape::add_operation(Op op, std::array<Slot, 3> operands, Slot result) {
  constexpr std::array<std::pair<Op, Code>, 7> built_in{{{Op::add, Code::add},
                                                         {Op::subtract, Code::subtract},
                                                         {Op::multiply, Code::multiply},
                                                         {Op::divide, Code::divide},
                                                         {Op::negate, Code::negate},
                                                         {Op::abs, Code::abs},
                                                         {Op::sqrt, Code::sqrt}}};
  const auto* found = std::find_if(built_in.begin(), built_in.end(), [op](auto each) { return each.first == op; });
  steps_.push_back({found == built_in.end() ? Code::other : found->second, op, result, operands[0], operands[1],
                    operands[2], operation(op).value});
}

void Tape::add_row(std::span<const Addend> addends, Slot result) {
  steps_.push_back({.code = Code::row, .result = result, .a = narrow(addends_.size()), .b = narrow(addends.size())});
  addends_.insert(addends_.end(), addends.begin(), addends.end());
}

void Tape::add_target(std::span<const Addend> addends, Slot target) {
  add_row(addends, target);
  steps_.back().code = Code::target;
}

void Tape::add_call(std::shared_ptr<const Function> function, std::vector<Slot> arguments, Slot room, Slot result) {
  steps_.push_back({Code::call, Op::call, result, narrow(calls_.size()), room});
  calls_.push_back({std::move(function), std::move(arguments)});
}

void Tape::add_stop_if_positive(Slot slot) { steps_.push_back({.code = Code::stop, .a = slot}); }

void Tape::append(const Tape& other) {
  for (Step step : other.steps_) {
    if (step.code == Code::row || step.code == Code::target) step.a += narrow(addends_.size());
    if (step.code == Code::call) step.a += narrow(calls_.size());
    steps_.push_back(step);
  }
  addends_.insert(addends_.end(), other.addends_.begin(), other.addends_.end());
  calls_.insert(calls_.end(), other.calls_.begin(), other.calls_.end());
}

void Tape::pair_sines() {
  std::unordered_map<Slot, std::size_t> first_by_angle;
  std::size_t kept = 0;
  for (const Step& step : steps_) {
    if (step.op == Op::sin || step.op == Op::cos) {
      const auto [entry, is_new] = first_by_angle.try_emplace(step.a, kept);
      Step& first = steps_[entry->second];
      if (!is_new && first.op != step.op && first.code == Code::other) {
        const auto [sine, cosine] =
            step.op == Op::cos ? std::pair(first.result, step.result) : std::pair(step.result, first.result);
        first = {.code = Code::sin_and_cos, .result = sine, .a = step.a, .b = cosine};
        continue;
      }
    }
    steps_[kept++] = step;
  }
  steps_.resize(kept);
}

// The compiler makes one call of the two.
void Tape::sin_and_cos(double angle, double* sine, double* cosine) {
  *sine = std::sin(angle);
  *cosine = std::cos(angle);
}

double Tape::BoundCall::operator()(double* values, Slot room) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) values[room + i] = values[arguments[i]];
  return function->value({values + room, arguments.size()});
}

bool Tape::interpret(std::span<const Step> steps, double* values, double* targets) const {
  for (const Step& step : steps) {
    switch (step.code) {
      case Code::add:
        values[step.result] = values[step.a] + values[step.b];
        break;
      case Code::subtract:
        values[step.result] = values[step.a] - values[step.b];
        break;
      case Code::multiply:
        values[step.result] = values[step.a] * values[step.b];
        break;
      case Code::divide:
        values[step.result] = values[step.a] / values[step.b];
        break;
      case Code::negate:
        values[step.result] = -values[step.a];
        break;
      case Code::abs:
        values[step.result] = std::abs(values[step.a]);
        break;
      case Code::sqrt:
        values[step.result] = std::sqrt(values[step.a]);
        break;
      case Code::sin_and_cos:
        sin_and_cos(values[step.a], values + step.result, values + step.b);
        break;
      case Code::other:
        values[step.result] = step.value(values[step.a], values[step.b], values[step.c]);
        break;
      case Code::row:
        values[step.result] = sum_of(addends_.data() + step.a, step.b, values);
        break;
      case Code::target:
        targets[step.result] = sum_of(addends_.data() + step.a, step.b, values);
        break;
      case Code::call:
        values[step.result] = calls_[step.a](values, step.b);
        break;
      case Code::stop:
        if (!(values[step.a] <= 0)) return false;
    }
  }
  return true;
}

bool Tape::count_and_interpret(double* values, double* targets) const {
  // Only the thread that makes the last of these runs assembles.
  if (bondsim_assemble != nullptr && assembly_->runs.load(std::memory_order_relaxed) < runs_before_assembly &&
      assembly_->runs.fetch_add(1, std::memory_order_relaxed) + 1 == runs_before_assembly) {
    bondsim_assemble(*this, assembly_->code);
    if (assembly_->code) assembly_->entry.store(assembly_->code->entry(), std::memory_order_release);
  }
  return interpret(steps_, values, targets);
}

void Tape::run_perturbed(double* values, RandomRounding& rounding) const {
  for (const Step& step : steps_) {
    interpret({&step, 1}, values, values);
    if (step.code == Code::call) {
      const auto& [function, arguments] = calls_[step.a];
      values[step.result] += rounding.offset(function->rounding({values + step.b, arguments.size()}));
    }
    values[step.result] = rounding(values[step.result]);
    if (step.code == Code::sin_and_cos) values[step.b] = rounding(values[step.b]);
  }
}

}  // namespace bondsim::core

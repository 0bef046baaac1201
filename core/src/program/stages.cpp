#include "core/src/program/stages.hpp"

namespace bondsim::core {
namespace {

/// Small enough that a law's intermediate arrays stay in the first-level cache.
constexpr std::size_t largest_chunk = 128;
constexpr std::size_t longest_run_row = 5;

/// A run in which every stride is 1. Its rows read nothing that they write.
template <std::size_t Length>
BONDSIM_VECTORISED void multiply_contiguous(const Rows::Run& run, const double* values, double* __restrict out) {
  std::array<const double*, Length> x{};
  std::array<double, Length> weights{};
  for (std::size_t k = 0; k < Length; ++k) {
    x[k] = values + run.terms[k].column;
    weights[k] = run.terms[k].weight;
  }
  const std::size_t count = run.count;
  for (std::size_t i = 0; i < count; ++i) {
    double sum = weights[0] * x[0][i];
    for (std::size_t k = 1; k < Length; ++k) sum += weights[k] * x[k][i];
    out[i] = sum;
  }
}

template <typename Length>
void multiply(const Rows& rows, Length length, const double* values, double* destination) {
  const Slot* column = rows.columns.data();
  const double* weight = rows.weights.data();
  for (const Slot output : rows.outputs) {
    double sum = length == 0 ? 0 : weight[0] * values[column[0]];
    for (std::size_t k = 1; k < length; ++k) sum += weight[k] * values[column[k]];
    destination[output] = sum;
    column += length;
    weight += length;
  }
  for (const Rows::Run& run : rows.runs) {
    if constexpr (!std::is_integral_v<Length>) {
      const auto is_contiguous = [](const Rows::Run::Term& term) { return term.stride == 1; };
      if (run.output_stride == 1 && std::all_of(run.terms.begin(), run.terms.end(), is_contiguous)) {
        multiply_contiguous<Length::value>(run, values, destination + run.output);
        continue;
      }
    }
    std::array<const double*, longest_run_row> x{};
    std::array<std::ptrdiff_t, longest_run_row> strides{};
    std::array<double, longest_run_row> weights{};
    for (std::size_t k = 0; k < length; ++k) {
      x[k] = values + run.terms[k].column;
      strides[k] = run.terms[k].stride;
      weights[k] = run.terms[k].weight;
    }
    double* out = destination + run.output;
    for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(run.count); ++i) {
      double sum = weights[0] * x[0][i * strides[0]];
      for (std::size_t k = 1; k < length; ++k) sum += weights[k] * x[k][i * strides[k]];
      out[i * run.output_stride] = sum;
    }
  }
}

std::ptrdiff_t stride(Slot from, Slot to) {
  return static_cast<std::ptrdiff_t>(to) - static_cast<std::ptrdiff_t>(from);
}

/// How many rows from `first` on repeat with this period.
std::size_t repeating(const Rows& rows, std::size_t first, std::size_t period) {
  const auto is_in_step = [](const std::vector<Slot>& slots, std::size_t at, std::size_t back) {
    return stride(slots[at - 2 * back], slots[at - back]) == stride(slots[at - back], slots[at]);
  };
  std::size_t row = first + period;
  for (; row < rows.outputs.size(); ++row) {
    const bool has_stride = row >= first + 2 * period;
    bool repeats = !has_stride || is_in_step(rows.outputs, row, period);
    for (std::size_t at = row * rows.length; repeats && at < (row + 1) * rows.length; ++at) {
      repeats = rows.weights[at] == rows.weights[at - period * rows.length] &&
                (!has_stride || is_in_step(rows.columns, at, period * rows.length));
    }
    if (!repeats) break;
  }
  return (row - first) / period * period;
}

template <std::size_t Length>
using Fixed = std::integral_constant<std::size_t, Length>;

Term whole_power(Term base, int exponent) {
  if (exponent == 1) return base;
  const Term half = whole_power(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

bool is_power_of_two(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 100;
}

/// The law with small whole powers as products, which vectorise, and with exact reciprocals in place of divisions.
Law with_products(const Law& law, std::size_t arity) {
  LawBuilder builder;
  const std::vector<Term> arguments = builder.arguments(arity);
  Table<StepId, Term> copies;
  for (const Step& step : law.steps) {
    if (step.op == Op::divide && is_power_of_two(law.steps[step.operands[1]].literal)) {
      copies.add((1 / law.steps[step.operands[1]].literal) * copies[step.operands[0]]);
      continue;
    }
    const double exponent = step.op == Op::power ? law.steps[step.operands[1]].literal : 0;
    if (exponent == 0 || std::abs(exponent) > 8 || exponent != std::floor(exponent)) {
      copies.add(builder.copy_step(law, step, copies, arguments));
      continue;
    }
    const Term power = whole_power(copies[step.operands[0]], static_cast<int>(std::abs(exponent)));
    copies.add(exponent > 0 ? power : 1 / power);
  }
  // A batch needs a last step that writes its result.
  return copies.back().op() == Op::argument ? law : builder.finish(copies.back());
}

}  // namespace

void Rows::compress() {
  constexpr std::size_t longest_period = 4;
  constexpr std::size_t shortest_run = 16;
  if (length == 0 || length > longest_run_row) return;
  Rows rest;
  for (std::size_t first = 0; first < outputs.size();) {
    std::size_t period = 1;
    while (period <= longest_period && repeating(*this, first, period) < shortest_run * period) ++period;
    if (period > longest_period) {
      rest.outputs.push_back(outputs[first]);
      for (std::size_t at = first * length; at < (first + 1) * length; ++at) {
        rest.columns.push_back(columns[at]);
        rest.weights.push_back(weights[at]);
      }
      ++first;
      continue;
    }
    const std::size_t count = repeating(*this, first, period);
    for (std::size_t row = first; row < first + period; ++row) {
      runs.push_back({count / period, outputs[row], stride(outputs[row], outputs[row + period]), {}});
      for (std::size_t at = row * length; at < (row + 1) * length; ++at) {
        runs.back().terms.push_back({columns[at], stride(columns[at], columns[at + period * length]), weights[at]});
      }
    }
    first += count;
  }
  outputs = std::move(rest.outputs);
  columns = std::move(rest.columns);
  weights = std::move(rest.weights);
}

void Rows::run(const double* values, double* destination) const {
  switch (length) {
    case 1:
      return multiply(*this, Fixed<1>{}, values, destination);
    case 2:
      return multiply(*this, Fixed<2>{}, values, destination);
    case 3:
      return multiply(*this, Fixed<3>{}, values, destination);
    case 4:
      return multiply(*this, Fixed<4>{}, values, destination);
    case 5:
      return multiply(*this, Fixed<5>{}, values, destination);
    default:
      return multiply(*this, length, values, destination);
  }
}

Batch::Operand Batch::chunk_of(double value, std::vector<double>& workspace) const {
  workspace.insert(workspace.end(), chunk_, value);
  return {narrow(workspace.size() - chunk_), true};
}

Batch::Operand Batch::bind(const std::vector<Slot>& slots, Slot first_variable, std::vector<double>& workspace) {
  if (std::adjacent_find(slots.begin(), slots.end(), [](Slot a, Slot b) { return b != a + 1; }) == slots.end()) {
    return {slots[0], false};
  }
  if (*std::max_element(slots.begin(), slots.end()) >= first_variable) {
    const Operand gathered = chunk_of(0, workspace);
    gathers_.push_back({slots, gathered.first});
    return gathered;
  }
  const double first = workspace[slots[0]];
  if (std::all_of(slots.begin(), slots.end(), [&](Slot slot) { return workspace[slot] == first; })) {
    return chunk_of(first, workspace);
  }
  const Operand copies{narrow(workspace.size()), false};
  for (const Slot slot : slots) workspace.push_back(double{workspace[slot]});
  return copies;
}

Batch::Batch(const Law& law, std::span<const std::vector<Slot>> arguments, Slot first_output, Slot first_variable,
             std::vector<double>& workspace)
    : count_(arguments[0].size()), chunk_(std::min(count_, largest_chunk)) {
  const Law plain = law.holds(Op::power) || law.holds(Op::divide) ? with_products(law, arguments.size()) : law;
  Table<StepId, Operand> results;
  for (const Step& step : plain.steps) {
    if (step.op == Op::literal) {
      results.add(chunk_of(step.literal, workspace));
    } else if (step.op == Op::argument) {
      results.add(bind(arguments[step.index], first_variable, workspace));
    } else {
      Instruction instruction;
      for (const StepId operand : plain.operands(step)) instruction.operands.push_back(results[operand]);
      if (step.op == Op::call) {
        instruction.function = plain.calls[step.index].function;
      } else {
        instruction.kernel = operation(step.op).values;
        instruction.operands.resize(3, Operand{instruction.operands[0]});
      }
      instruction.result = &step == &plain.steps.back() ? Operand{first_output, false} : chunk_of(0, workspace);
      results.add(instruction.result);
      instructions_.push_back(std::move(instruction));
    }
  }
  call_arguments_ = narrow(workspace.size());
  for (const Call& call : plain.calls) workspace.resize(workspace.size() + call.arguments.size());
}

void Batch::run(double* values) const {
  for (std::size_t first = 0; first < count_; first += chunk_) {
    const std::size_t count = std::min(chunk_, count_ - first);
    const auto array = [&](Operand operand) { return values + operand.first + (operand.is_per_chunk ? 0 : first); };
    for (const auto& [slots, destination] : gathers_) {
      for (std::size_t k = 0; k < count; ++k) values[destination + k] = values[slots[first + k]];
    }
    for (const auto& [kernel, function, x, result] : instructions_) {
      if (kernel != nullptr) {
        kernel(array(x[0]), array(x[1]), array(x[2]), array(result), count);
        continue;
      }
      const std::span<double> passed(values + call_arguments_, x.size());
      for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t i = 0; i < x.size(); ++i) passed[i] = array(x[i])[k];
        array(result)[k] = function->value(passed);
      }
    }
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

}  // namespace bondsim::core

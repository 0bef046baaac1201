#include "core/src/expression/law.hpp"

#include <functional>

#include "core/src/expression/operations.hpp"
#include "core/src/support/shaker.hpp"

namespace bondsim::core {
namespace {

/// Room for `size` values: on the stack for a law of ordinary length.
template <typename T>
class Scratch {
 public:
  explicit Scratch(std::size_t size) : heap_(size > inline_size ? size : 0), size_(size) {}
  std::span<T> span() { return {heap_.empty() ? stack_.data() : heap_.data(), size_}; }

 private:
  static constexpr std::size_t inline_size = 48;
  std::array<T, inline_size> stack_{};
  std::vector<T> heap_;
  std::size_t size_;
};

/// The law's value, where each operation's result goes through `pass`.
template <typename Pass>
double compute(const Law& law, std::span<const double> arguments, Pass pass) {
  Scratch<double> scratch(law.steps.size());
  const std::span<double> values = scratch.span();
  const auto of = [&](StepId id) { return values[position(id)]; };
  for (const StepId id : law.steps.ids()) {
    const Step& step = law.steps[id];
    double& value = values[position(id)];
    if (step.op == Op::literal) {
      value = step.literal;
    } else if (step.op == Op::argument) {
      value = arguments[step.index];
    } else if (step.op == Op::call) {
      const Call& call = law.calls[step.index];
      Scratch<double> passed(call.arguments.size());
      std::transform(call.arguments.begin(), call.arguments.end(), passed.span().begin(), of);
      value = pass(call.function->value(passed.span()));
    } else {
      value = pass(operation(step.op).value(of(step.operands[0]), of(step.operands[1]), of(step.operands[2])));
    }
  }
  return values.back();
}

/// The derivative of a step that yields one of its operands: that operand's. The other's may be NaN.
std::optional<Term> chosen_slope(Op op, std::span<const Term> x, std::span<const Term> slopes) {
  switch (op) {
    case Op::select:
      return apply(Op::select, x[0], slopes[1], slopes[2]);
    case Op::min:
      return apply(Op::select, apply(Op::less, x[0], x[1]), slopes[0], slopes[1]);
    case Op::max:
      return apply(Op::select, apply(Op::less, x[1], x[0]), slopes[0], slopes[1]);
    case Op::or_else:
      return apply(Op::or_else, slopes[0], slopes[1]);
    default:
      return std::nullopt;
  }
}

Term chain_rule(const Law& law, const Step& step, Term result, std::span<const Term> x, std::span<const Term> slopes) {
  Term sum = result.literal(0);
  if (std::all_of(slopes.begin(), slopes.end(), [](Term slope) { return slope.is(0); })) return sum;
  if (const std::optional<Term> chosen = chosen_slope(step.op, x, slopes)) return *chosen;
  if (step.op != Op::call && operation(step.op).slope == nullptr) return sum;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (slopes[i].is(0)) continue;
    const Term outer =
        step.op == Op::call ? law.calls[step.index].function->partial(x, i) : operation(step.op).slope(x, result, i);
    if (!outer.is(0)) sum = sum + outer * slopes[i];
  }
  return sum;
}

}  // namespace

std::span<const StepId> Law::operands(const Step& step) const {
  if (step.op == Op::literal || step.op == Op::argument) return {};
  if (step.op == Op::call) return calls[step.index].arguments;
  return {step.operands.data(), operation(step.op).arity};
}

std::vector<std::uint32_t> Law::arguments() const {
  std::vector<std::uint32_t> used;
  for (const Step& step : steps) {
    if (step.op == Op::argument) used.push_back(step.index);
  }
  std::sort(used.begin(), used.end());
  return used;
}

bool Law::holds(Op op) const {
  return std::any_of(steps.begin(), steps.end(), [op](const Step& step) { return step.op == op; });
}

double Law::value(std::span<const double> arguments) const { return compute(*this, arguments, std::identity{}); }

double Law::rounding(std::span<const double> arguments) const {
  const double plain = value(arguments);
  Shaker shaker;
  double largest = 0;
  for (int run = 0; run < Shaker::runs; ++run)
    largest = std::max(largest, Shaker::rounding(plain, compute(*this, arguments, std::ref(shaker))));
  return largest;
}

Interval Law::bounds(std::span<const Interval> arguments) const {
  Scratch<Interval> scratch(steps.size());
  const std::span<Interval> values = scratch.span();
  const auto of = [&](StepId id) { return values[position(id)]; };
  for (const StepId id : steps.ids()) {
    const Step& step = steps[id];
    Interval& value = values[position(id)];
    if (step.op == Op::literal) {
      value = {step.literal, step.literal};
    } else if (step.op == Op::argument) {
      value = arguments[step.index];
    } else if (step.op == Op::call) {
      const Call& call = calls[step.index];
      Scratch<Interval> passed(call.arguments.size());
      std::transform(call.arguments.begin(), call.arguments.end(), passed.span().begin(), of);
      value = call.function->bounds(passed.span());
    } else {
      value = operation(step.op).bounds(of(step.operands[0]), of(step.operands[1]), of(step.operands[2]));
    }
  }
  return values.back();
}

Law Law::partial(std::size_t argument) const {
  LawBuilder builder;
  Table<StepId, Term> copies;
  Table<StepId, Term> slopes;
  std::vector<Term> x;
  std::vector<Term> inner;
  for (const Step& step : steps) {
    if (step.op == Op::argument) {
      copies.add(builder.argument(step.index));
      slopes.add(builder.literal(step.index == argument ? 1 : 0));
      continue;
    }
    x.clear();
    inner.clear();
    for (const StepId operand : operands(step)) {
      x.push_back(copies[operand]);
      inner.push_back(slopes[operand]);
    }
    copies.add(builder.copy_step(*this, step, copies, {}));
    slopes.add(chain_rule(*this, step, copies.back(), x, inner));
  }
  return builder.finish(slopes.back());
}

}  // namespace bondsim::core

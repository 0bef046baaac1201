#include "graph/src/flatten/expressions.hpp"

#include "core/src/support/text.hpp"

namespace bondsim::graph {
namespace {

using core::Op;
using core::Term;

/// Turns numbers into arguments, but for exponents and the small ones that belong to a law's shape.
core::Law lift_numbers(const core::Law& law, Parsed& parsed) {
  Table<core::StepId, bool> is_exponent(law.steps.size(), false);
  for (const core::Step& step : law.steps) {
    if (step.op == Op::power) is_exponent[step.operands[1]] = true;
  }
  core::LawBuilder builder;
  const std::vector<Term> arguments = builder.arguments(parsed.references.size());
  Table<core::StepId, Term> copies;
  for (const core::StepId id : law.steps.ids()) {
    const core::Step& step = law.steps[id];
    const bool is_small = std::abs(step.literal) <= 4 && 2 * step.literal == std::floor(2 * step.literal);
    if (step.op != Op::literal || is_small || is_exponent[id]) {
      copies.add(builder.copy_step(law, step, copies, arguments));
    } else {
      copies.add(builder.argument(arguments.size() + parsed.numbers.size()));
      parsed.numbers.push_back(step.literal);
    }
  }
  return builder.finish(copies.back());
}

}  // namespace

void require_free_name(Node where, std::string_view name, std::string_view what) {
  constexpr std::array<std::string_view, 9> reserved{"t", "pi", "e", "f", "q", "p", "and", "or", "not"};
  if (std::find(reserved.begin(), reserved.end(), name) != reserved.end()) {
    fail(where, in_quotes(name) + " is reserved, and cannot name " + std::string(what) + "; choose another name");
  }
}

core::Formula Expressions::formula(Node node, std::string_view text, std::size_t offset) {
  return located(node, [&] { return core::parse_formula(text, functions_at(node).scope(), offset); });
}

core::Reference Expressions::name(Node node, std::string_view text, std::size_t offset) {
  return located(node, [&] { return core::parse_reference(text, functions_at(node).scope(), offset); });
}

Expression Expressions::read(Node node, std::string_view what) { return read_text(node, text_of(node, what)); }

Expression Expressions::read_text(Node node, std::string_view text) {
  if (const std::optional<double> number = core::plain_number(text)) return {node, nullptr, *number};
  Equations& equations = graph_.outline.equations;
  if (const std::optional<core::Quantity> quantity = located(node, [&] { return core::parse_quantity(text); })) {
    const Var constant = equations.parameter(equations.literal(quantity->value));
    graph_.units.stated.emplace(
        constant, UnitNotes::Stated{quantity->unit, text == node.text() ? node.index() : none<Node::Index>});
    graph_.units.has_any = true;
    return {node, nullptr, quantity->value, constant};
  }
  auto& known = parsed_.at(node.is_built_in() ? 1 : 0);
  if (const auto found = known.find(std::string(text)); found != known.end()) return {node, &found->second};
  core::Formula whole = formula(node, text, 0);
  Parsed parsed{std::move(whole.references), {}, {}};
  parsed.pattern = equations.intern(lift_numbers(whole.law, parsed));
  return {node, &known.emplace(text, std::move(parsed)).first->second};
}

}  // namespace bondsim::graph

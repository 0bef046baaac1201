#include "graph/src/flatten/expressions.hpp"

#include <charconv>

#include "core/src/expression/functions.hpp"
#include "core/src/expression/scanner.hpp"

namespace bondsim::graph {
namespace {

using core::Op;
using core::Term;

template <typename Parse>
auto located(Node node, const Parse& parse) {
  try {
    return parse();
  } catch (core::TextFault& fault) {
    fail(node, std::move(fault.message), fault.code, fault.offset);
  }
}

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() && std::isfinite(value) ? std::optional(value)
                                                                                          : std::nullopt;
}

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

Expressions::Expressions(const ModelData& model, Equations& equations) : equations_(equations) {
  scope_.find = [this](std::string_view name) { return find_function(name); };
  for (const auto& [name, function] : model.functions) {
    const auto wrapped = core::wrap(name, function);
    core::LawBuilder builder;
    const core::Law law = builder.finish(builder.call(wrapped, builder.arguments(function.arity)));
    functions_.emplace(name, core::Callable{function.arity, law, {}});
    scope_.names.push_back(name);
  }
}

void Expressions::define_functions(Node functions, Faults& faults) {
  require_map(functions, "'functions'");
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const Node key = functions.key(i);
    faults.attempt(key, [&] {
      Definition definition{functions.value(i), {}};
      const std::string name = located(key, [&] {
        core::Scanner scanner(key.text(), 0);
        const auto take_name = [&] {
          std::string word(scanner.next_name());
          if (word.empty() || !scanner.take(word)) scanner.fail_expecting("a name, as in L(x, y)");
          return word;
        };
        std::string word = take_name();
        scanner.expect("(");
        while (!scanner.take(")")) {
          if (!definition.arguments.empty()) scanner.expect(",");
          definition.arguments.push_back(take_name());
        }
        if (!scanner.at_end()) scanner.fail_expecting("':'");
        return word;
      });
      for (const std::string& argument : definition.arguments) {
        if (argument == "pi" || std::count(definition.arguments.begin(), definition.arguments.end(), argument) > 1) {
          fail(key, in_quotes(argument) + " is taken, and cannot name this argument");
        }
      }
      if (functions_.contains(name) || !definitions_.emplace(name, std::move(definition)).second) {
        fail(key, "there is a function " + in_quotes(name) + " already; rename one");
      }
      scope_.names.push_back(name);
    });
  }
  for (const auto& entry : definitions_) faults.attempt(entry.second.body, [&] { find_function(entry.first); });
}

core::Callable Expressions::compile_function(Definition& definition) {
  const core::Formula body = formula(definition.body, text_of(definition.body, "a function"), 0);
  core::Callable callable{definition.arguments.size(), {}, {}};
  core::LawBuilder builder;
  std::vector<Term> arguments;
  for (core::Reference reference : body.references) {
    if (reference.bare().empty()) {
      fail(definition.body, "a function reads only its arguments and plain names; pass this variable as an argument",
           Code::invalid_model, reference.offset);
    }
    const auto found = std::find(definition.arguments.begin(), definition.arguments.end(), reference.bare());
    if (found != definition.arguments.end()) {
      arguments.push_back(builder.argument(static_cast<std::size_t>(found - definition.arguments.begin())));
      continue;
    }
    arguments.push_back(builder.argument(callable.arity + callable.captured.size()));
    if (reference.bare()[0] != core::global_mark) reference.parts[0].name.insert(0, 1, core::global_mark);
    callable.captured.push_back(std::move(reference));
  }
  callable.law = builder.finish(builder.insert(body.law, arguments));
  return callable;
}

const core::Callable* Expressions::find_function(std::string_view name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return &known->second;
  const auto found = definitions_.find(name);
  if (found == definitions_.end()) return nullptr;
  Definition& definition = found->second;
  if (definition.is_open) fail(definition.body, "the function " + in_quotes(name) + " calls itself, which never ends");
  constexpr std::size_t deepest = 20;
  if (depth_ == deepest) {
    fail(definition.body, "functions call each other more than " + std::to_string(deepest) + " levels deep",
         Code::limit);
  }
  const auto close = [&] {
    definition.is_open = false;
    --depth_;
  };
  definition.is_open = true;
  ++depth_;
  try {
    const core::Callable& callable = functions_.emplace(name, compile_function(definition)).first->second;
    close();
    return &callable;
  } catch (const Error&) {
    close();
    throw;
  }
}

std::vector<std::pair<Node, core::Reference>> Expressions::captured_names() const {
  std::vector<std::pair<Node, core::Reference>> names;
  for (const auto& [name, definition] : definitions_) {
    const auto found = functions_.find(name);
    if (found == functions_.end()) continue;
    for (const core::Reference& reference : found->second.captured) names.emplace_back(definition.body, reference);
  }
  return names;
}

core::Formula Expressions::formula(Node node, std::string_view text, std::size_t offset) const {
  return located(node, [&] { return core::parse_formula(text, scope_, offset); });
}

core::Reference Expressions::name(Node node, std::string_view text, std::size_t offset) const {
  return located(node, [&] { return core::parse_reference(text, scope_, offset); });
}

Expression Expressions::read(Node node, std::string_view what) { return read_text(node, text_of(node, what)); }

Expression Expressions::read_text(Node node, std::string_view text) {
  if (const std::optional<double> number = plain_number(text)) return {node, nullptr, *number};
  if (const auto found = parsed_.find(std::string(text)); found != parsed_.end()) return {node, &found->second};
  core::Formula whole = formula(node, text, 0);
  Parsed parsed{std::move(whole.references), {}, {}};
  parsed.pattern = equations_.intern(lift_numbers(whole.law, parsed));
  return {node, &parsed_.emplace(text, std::move(parsed)).first->second};
}

}  // namespace bondsim::graph

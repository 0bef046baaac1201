#include "core/src/equations/equations.hpp"

#include <bit>

#include "core/src/expression/law_builder.hpp"

namespace bondsim::core {

Equations::Equations() {
  for (const double value : {0.0, 1.0, -1.0}) new_literal(value);
  given(Kind::time, 0);
  reciprocal_ = intern(make_law(1, [](std::span<const Term> x) { return 1 / x[0]; })).law;
}

Var Equations::declare() {
  values_.add(not_a_number);
  return records_.add({.owner = owner_});
}

Var Equations::new_literal(double value) {
  values_.add(value);
  return records_.add({.kind = Kind::literal, .is_constant = true});
}

Var Equations::literal(double value) {
  if (value == 0) return zero;
  if (std::abs(value) == 1) return value > 0 ? one : minus_one;
  Var& recent = recent_literals_.at((std::bit_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15U) >> 56U);
  if (values_[recent] != value) recent = new_literal(value);
  return recent;
}

void Equations::define(Var variable, Kind kind, std::size_t index, std::size_t first_operand) {
  records_[variable] = {narrow(first_operand), narrow(operands_.size() - first_operand), narrow(index), owner_, kind};
}

/// Evaluates the newest variable if it is constant, and takes it back if it is a mere number.
Var Equations::settled(Var variable) {
  const std::span<const Var> x = operands(variable);
  if (!std::all_of(x.begin(), x.end(), [&](Var operand) { return is_constant(operand); })) return variable;
  const double value = evaluate(variable, values_);
  if (std::any_of(x.begin(), x.end(), [&](Var operand) { return kind(operand) != Kind::literal; })) {
    records_[variable].is_constant = true;
    values_[variable] = value;
    return variable;
  }
  operands_.resize(records_[variable].first);
  records_.pop_back();
  values_.pop_back();
  return literal(value);
}

Var Equations::parameter(Var definition) {
  const Var variable = declare();
  operands_.push_back(definition);
  define(variable, Kind::parameter, 0, operands_.size() - 1);
  records_[variable].is_constant = true;
  values_[variable] = values_[definition];
  return variable;
}

void Equations::define_sum(Var variable, std::span<const Product> terms) {
  const std::size_t first = operands_.size();
  for (const auto [coefficient, factor] : terms) {
    if (coefficient != zero && factor != zero) operands_.insert(operands_.end(), {coefficient, factor});
  }
  define(variable, Kind::sum, 0, first);
}

Var Equations::sum(std::span<const Product> terms) {
  if (terms.size() == 1 && terms[0].coefficient == one) return terms[0].variable;
  if (terms.size() == 1 && terms[0].variable == one) return terms[0].coefficient;
  const Var variable = declare();
  define_sum(variable, terms);
  return settled(variable);
}

Var Equations::reciprocal(Var a) { return apply(reciprocal_, std::array{a}); }

Var Equations::apply(LawId law, std::span<const Var> arguments) {
  if (laws_[law]->steps.back().op == Op::argument) return arguments[0];
  const Var variable = declare();
  const std::size_t first = operands_.size();
  operands_.insert(operands_.end(), arguments.begin(), arguments.end());
  define(variable, Kind::law, position(law), first);
  return settled(variable);
}

Var Equations::apply(const Law& law, std::span<const Var> arguments) { return apply(intern(law), arguments); }

Var Equations::apply(const Template& pattern, std::span<const Var> arguments) {
  thread_local std::vector<Var> picked;
  picked.clear();
  for (const std::uint32_t argument : pattern.arguments) picked.push_back(arguments[argument]);
  return apply(pattern.law, picked);
}

Equations::Template Equations::intern(const Law& law) {
  Template pattern{.law = {}, .arguments = law.arguments()};
  auto reduced = std::make_shared<Law>(law);
  for (Step& step : reduced->steps) {
    if (step.op != Op::argument) continue;
    const auto place = std::lower_bound(pattern.arguments.begin(), pattern.arguments.end(), step.index);
    step.index = static_cast<std::uint32_t>(place - pattern.arguments.begin());
  }
  const auto [entry, is_new] = law_ids_.try_emplace(reduced, id_at<LawId>(laws_.size()));
  if (is_new) laws_.add(reduced);
  pattern.law = entry->second;
  return pattern;
}

Var Equations::partial(Var variable, std::size_t which) {
  const std::pair key{law_id(variable), which};
  auto entry = partials_.find(key);
  if (entry == partials_.end()) entry = partials_.emplace(key, intern(law(key.first).partial(which))).first;
  return apply(entry->second, operands(variable));
}

Var Equations::given(Kind kind, std::size_t index) {
  const Var variable = declare();
  define_given(variable, kind, index);
  return variable;
}

void Equations::define_given(Var variable, Kind kind, std::size_t index) {
  define(variable, kind, index, operands_.size());
}

void Equations::define_unknown(Var variable, Var residual) {
  operands_.push_back(residual);
  define(variable, Kind::unknown, unknown_count_++, operands_.size() - 1);
}

void Equations::tear(Var variable) {
  set_owner(owner(variable));
  const Var value = declare();
  records_[value] = records_[variable];
  define_unknown(variable, difference(value, variable));
}

double Equations::evaluate(Var variable, const Table<Var, double>& values) const {
  const std::span<const Var> x = operands(variable);
  if (kind(variable) == Kind::law) {
    thread_local std::vector<double> arguments;
    arguments.clear();
    for (const Var operand : x) arguments.push_back(values[operand]);
    return law(law_id(variable)).value(arguments);
  }
  double total = 0;
  for (std::size_t i = 0; i < x.size(); i += 2) total += values[x[i]] * values[x[i + 1]];
  return total;
}

void Equations::refill(const std::map<Var, double>& parameters) {
  // A constant is always made after its operands.
  for (const Var variable : ids()) {
    if (kind(variable) == Kind::parameter) {
      const auto found = parameters.find(variable);
      values_[variable] = found != parameters.end() ? found->second : values_[operands(variable)[0]];
    } else if (is_constant(variable) && kind(variable) != Kind::literal) {
      values_[variable] = evaluate(variable, values_);
    }
  }
}

}  // namespace bondsim::core

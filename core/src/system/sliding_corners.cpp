#include "core/src/system/sliding_corners.hpp"

#include <bit>

#include "core/src/equations/derivatives.hpp"
#include "core/src/expression/expression_builder.hpp"
#include "core/src/support/traversal.hpp"

namespace bondsim::core {

SlidingCorners::SlidingCorners(const SystemData& system, const ModeKey& key, Mode& mode,
                               std::vector<Sliding::Copy>& unknowns)
    : system_(system),
      description_(system.description()),
      relations_(description_.jumps.relations),
      key_(key),
      mode_(mode),
      equations_(mode.equations),
      unknowns_(unknowns) {}

bool SlidingCorners::add_corner(SideBits bits) {
  Corner corner{bits, key_};
  corner.key.surfaces.clear();
  for (std::size_t j = 0; j < key_.surfaces.size(); ++j) {
    const bool is_high = ((bits >> j) & 1U) != 0;
    for (const Surface::Change& change : key_.surfaces[j].changes) {
      double& value = corner.values.try_emplace(relations_[change.relation].discrete, change.values[0]).first->second;
      if (is_high) value = change.values[1];
    }
    for (const auto& [id, conduction] : key_.surfaces[j].switches) {
      if (is_high) corner.key.switches[id] = conduction;
    }
  }
  const SystemData::Outcome outcome = system_.try_mode(corner.key);
  if (std::holds_alternative<Conflict>(outcome)) return false;
  corner.mode = std::get<std::shared_ptr<const CompiledMode>>(outcome);
  corners_.push_back(std::move(corner));
  const CompiledMode& added = *corners_.back().mode;
  const auto is_alike = [&](const Relation& relation) {
    return (added.equations().kind(relation.discrete) == Kind::discrete) ==
           (corners_[0].mode->equations().kind(relation.discrete) == Kind::discrete);
  };
  return std::ranges::equal(added.mode().coordinates, first().coordinates, {}, &Coordinate::state,
                            &Coordinate::state) &&
         added.mode().dependents == first().dependents && std::ranges::all_of(relations_, is_alike);
}

void SlidingCorners::define_coordinates() {
  for (const Coordinate& coordinate : first().coordinates) {
    const State& state = description_.states[coordinate.state];
    const std::size_t index = mode_.coordinates.size();
    const bool is_state = std::ranges::all_of(
        corners_, [&](const Corner& corner) { return corner.mode->mode().coordinates[index].value == state.value; });
    equations_.set_owner(state.owner);
    const Var value = is_state ? state.value : equations_.declare();
    equations_.define_given(value, Kind::coordinate, index);
    mode_.coordinates.push_back({coordinate.state, value, Equations::zero});
  }
}

void SlidingCorners::copy_equations(Corner& corner, std::size_t index, const std::map<Var, Var>& replaced) {
  const Equations& from = corner.mode->equations();
  corner.copies.assign(from.size(), none<Var>);
  for (const auto& [variable, replacement] : replaced) corner.copies[variable] = replacement;
  std::vector<Var> roots = every<Var>(description_.equations.size());
  for (const Purpose purpose : {Purpose::rates, Purpose::carried, Purpose::guards, Purpose::selection_pivots})
    std::ranges::copy(corner.mode->targets(purpose), std::back_inserter(roots));
  const std::vector<Var> order = evaluation_order(from, roots);
  for (const Var variable : order) copy(corner, variable);
  for (const Var variable : order) {
    if (from.kind(variable) != Kind::unknown || replaced.contains(variable)) continue;
    const Var own = corner.copies[variable];
    const Var residual = copy(corner, from.operands(variable)[0]);
    equations_.set_owner(from.owner(variable));
    equations_.define_unknown(own, residual);
    if (const std::optional<Branch> branch = from.branch(variable)) equations_.set_branch(own, *branch);
    unknowns_.push_back({equations_.index(own), index, from.index(variable)});
  }
}

Var SlidingCorners::copy(Corner& corner, Var variable) {
  if (corner.copies[variable] == none<Var>) corner.copies[variable] = new_copy(corner, variable);
  return corner.copies[variable];
}

std::vector<Var> SlidingCorners::copies(const std::function<Var(const Mode&)>& variable) {
  std::vector<Var> result;
  for (Corner& corner : corners_) result.push_back(copy(corner, variable(corner.mode->mode())));
  return result;
}

std::vector<Var> SlidingCorners::copies(Var described) {
  return copies([described](const Mode& /*unused*/) { return described; });
}

std::vector<Var> SlidingCorners::rates(std::size_t coordinate) {
  return copies([coordinate](const Mode& mode) { return mode.coordinates[coordinate].rate; });
}

Var SlidingCorners::total(const Terms& terms) {
  std::vector<Product> products;
  for (const auto& [variable, factor] : terms) products.push_back({number(factor), variable});
  return equations_.sum(products);
}

SlidingCorners::Terms SlidingCorners::interaction(std::span<const Var> values, std::size_t corner) const {
  Terms terms{{values[corner], 1}};
  terms[values[0]] -= 1;
  for (std::size_t j = 0; j < weights_.size(); ++j) {
    if (((corners_[corner].bits >> j) & 1U) == 0) continue;
    terms[values[j + 1]] -= 1;
    terms[values[0]] += 1;
  }
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  return terms;
}

Var SlidingCorners::combination(std::span<const Var> values) {
  std::vector<Product> terms{{Equations::one, values[0]}};
  for (std::size_t corner = 1; corner < values.size(); ++corner) {
    const SideBits bits = corners_[corner].bits;
    const Var weight = weights_[static_cast<std::size_t>(std::countr_zero(bits))];
    if (std::has_single_bit(bits)) {
      if (values[corner] != values[0]) terms.push_back({weight, equations_.difference(values[corner], values[0])});
    } else if (const Terms both = interaction(values, corner); std::popcount(bits) == 2 && !both.empty()) {
      const Var other = weights_[static_cast<std::size_t>(std::countr_zero(bits & (bits - 1)))];
      terms.push_back({equations_.product(weight, other), total(both)});
    }
  }
  return equations_.sum(terms);
}

std::size_t SlidingCorners::moving_corners() const {
  return weights_.size() == 2 ? corners_.size() : weights_.size() + 1;
}

Var SlidingCorners::cross_effect(std::span<const Var> values, std::size_t j) {
  static const Expression proper = make_law(1, [](std::span<const Term> x) {
    const Term weight = apply(Op::or_else, x[0], x[0].literal(0.5));
    return apply(Op::min, apply(Op::max, weight, x[0].literal(0)), x[0].literal(1));
  });
  if (weights_.size() != 2) return Equations::zero;
  const Terms both = interaction(values, corners_.size() - 1);
  return both.empty() ? Equations::zero
                      : equations_.product(equations_.apply(proper, std::array{weights_[1 - j]}), total(both));
}

Var SlidingCorners::effect(std::span<const Var> values, std::size_t j) {
  const Var cross = cross_effect(values, j);
  if (values[j + 1] == values[0]) return cross;
  return equations_.sum({{Equations::one, values[j + 1]}, {Equations::minus_one, values[0]}, {Equations::one, cross}});
}

std::optional<Var> SlidingCorners::rate_along(Corner& corner, Var variable) {
  TimeDerivative rate(equations_);
  for (std::size_t i = 0; i < mode_.coordinates.size(); ++i)
    rate.assume(mode_.coordinates[i].value, copy(corner, corner.mode->mode().coordinates[i].rate));
  const Var result = rate.of(variable);
  return rate.finish() ? std::nullopt : std::optional(result);
}

std::optional<std::vector<Var>> SlidingCorners::rates_along(std::span<const Var> values) {
  std::vector<Var> result;
  for (std::size_t corner = 0; corner < moving_corners(); ++corner) {
    const std::optional<Var> rate = rate_along(corners_[corner], values[corner]);
    if (!rate) return std::nullopt;
    result.push_back(*rate);
  }
  return result;
}

bool SlidingCorners::is_described(Var variable) const { return position(variable) < description_.equations.size(); }

Var SlidingCorners::number(double value) {
  const auto [entry, is_new] = literals_.try_emplace(std::bit_cast<std::uint64_t>(value));
  if (is_new) entry->second = equations_.literal(value);
  return entry->second;
}

Var SlidingCorners::new_copy(Corner& corner, Var variable) {
  const Equations& from = corner.mode->equations();
  const Kind kind = from.kind(variable);
  if (const auto held = corner.values.find(variable); held != corner.values.end()) return number(held->second);
  if (kind == Kind::coordinate) return mode_.coordinates[from.index(variable)].value;
  if (is_described(variable)) {
    const Kind own = description_.equations.kind(variable);
    if (description_.equations.is_constant(variable) ||
        (own == kind && kind != Kind::sum && kind != Kind::law && kind != Kind::unknown))
      return variable;
  }
  if (kind == Kind::literal) return number(from.value(variable));
  if (kind == Kind::unknown || kind == Kind::pending) {
    equations_.set_owner(from.owner(variable));
    return equations_.declare();
  }
  std::vector<Var> operands;
  for (const Var operand : from.operands(variable)) operands.push_back(copy(corner, operand));
  if (kind == Kind::parameter) return operands[0];
  std::size_t index = from.index(variable);
  if (kind == Kind::law) {
    const Expression* law = &from.law(from.law_id(variable));
    const auto [entry, is_new] = laws_.try_emplace(law);
    if (is_new) entry->second = equations_.intern(*law).law;
    index = position(entry->second);
  }
  const auto [entry, is_new] = known_.try_emplace({kind, index, operands});
  if (!is_new) return entry->second;
  equations_.set_owner(from.owner(variable));
  if (kind == Kind::law) return entry->second = equations_.apply(id_at<ExpressionId>(index), operands);
  if (kind != Kind::sum) return entry->second = equations_.given(kind, index);
  std::vector<Product> terms;
  for (std::size_t i = 0; i < operands.size(); i += 2) terms.push_back({operands[i], operands[i + 1]});
  return entry->second = equations_.sum(terms);
}

}  // namespace bondsim::core

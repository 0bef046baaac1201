#include "core/src/proof/region.hpp"

#include <unordered_set>

namespace bondsim::core {
namespace {

template <typename Facts>
auto place_of(Facts& facts, Expr subject) {
  return std::lower_bound(facts.begin(), facts.end(), subject,
                          [](const Region::Fact& fact, Expr each) { return fact.subject < each; });
}

Expr first_switch(Algebra& algebra, Expr a, std::unordered_set<Expr>& seen) {
  const Form& form = algebra[a];
  if (form.parts.empty() || !seen.insert(a).second) return none<Expr>;
  algebra.spend(1);
  for (const Part& part : std::span(form.parts).first(form.op == Op::select ? 1 : form.parts.size())) {
    if (const Expr inner = first_switch(algebra, part.of, seen); inner != none<Expr>) return inner;
  }
  return switch_of(algebra, a);
}

}  // namespace

Expr switch_of(Algebra& algebra, Expr a) {
  const Form& form = algebra[a];
  if (form.op == Op::min || form.op == Op::max) return algebra.difference(form.parts[0].of, form.parts[1].of);
  return is_among(form.op, {Op::abs, Op::sign, Op::less, Op::select}) ? form.parts[0].of : none<Expr>;
}

Expr first_switch(Algebra& algebra, Expr a) {
  std::unordered_set<Expr> seen;
  return first_switch(algebra, a, seen);
}

Enclosure& Region::entry(Expr subject) {
  stamp_ = algebra_->new_stamp();
  const auto place = place_of(facts_, subject);
  return (place != facts_.end() && place->subject == subject ? place : facts_.insert(place, {subject, {}}))->range;
}

void Region::set(Expr argument, const Enclosure& range) { entry(argument) = range; }

void Region::assume(Expr subject, const Enclosure& range) {
  const auto narrow_to = [&](Expr each, const Enclosure& limits) {
    Enclosure& known = entry(each);
    known = intersection(known, limits);
  };
  const Form& form = (*algebra_)[subject];
  if (form.op == Op::add && form.parts.size() == 1)
    return assume(form.parts[0].of, range * raised(exactly(form.parts[0].weight), -1));
  narrow_to(subject, range);
  if (form.op == Op::add) narrow_to(algebra_->scaled(-1, subject), -range);
}

Enclosure Region::of_sum(std::span<const Part> terms) const {
  const auto without = [&](std::span<const Part> known) {
    Enclosure sum = exactly(0);
    for (const Part& term : terms) {
      if (!std::binary_search(known.begin(), known.end(), term))
        sum = sum + (term.weight == 1 ? of(term.of) : exactly(term.weight) * of(term.of));
    }
    return sum;
  };
  Enclosure result = without({});
  // Sums are flat, so what is known of a + b must be looked for in a + b + c.
  for (const auto& [subject, range] : facts_) {
    const Form& form = (*algebra_)[subject];
    if (form.op != Op::add || form.parts.size() < 2) continue;
    const auto [first, last] =
        std::pair{form.parts.begin() + (form.parts[0].of == Algebra::one ? 1 : 0), form.parts.end()};
    if (form.parts.data() == terms.data() || !std::includes(terms.begin(), terms.end(), first, last)) continue;
    const double offset = form.parts[0].of == Algebra::one ? form.parts[0].weight : 0;
    const Enclosure narrower = intersection(result, range + exactly(-offset) + without({first, last}));
    if (!narrower.is_empty()) result = narrower;
  }
  return result;
}

Enclosure Region::computed(Expr a) const {
  const Form& form = (*algebra_)[a];
  const auto operand = [&](std::size_t which) {
    return which < form.parts.size() ? of(form.parts[which].of) : Enclosure{};
  };
  Enclosure result = exactly(form.op == Op::multiply ? 1 : form.value);
  switch (form.op) {
    case Op::literal:
      return result;
    case Op::add:
      return of_sum(form.parts);
    case Op::multiply:
      for (const auto [base, exponent] : form.parts) result = result * raised(of(base), exponent);
      return result;
    case Op::less:
      result = operand(0);
      return {result.is_positive() ? 1.0 : 0.0, result.high <= 0 ? 0.0 : 1.0};
    case Op::select:
      result = operand(0);
      return result.excludes_zero() ? operand(1) : result.is_zero() ? operand(2) : either_of(operand(1), operand(2));
    case Op::call: {
      std::vector<Interval> x;
      for (const Part& part : form.parts) x.push_back({of(part.of).low, of(part.of).high});
      const Interval bounds = form.function->bounds(x);
      return {bounds.low, bounds.high};
    }
    default:
      return enclose(form.op, operand(0), operand(1));
  }
}

Enclosure Region::of(Expr a) const {
  Algebra::Memo& memo = algebra_->memo(a);
  if (memo.stamp == stamp_) return memo.enclosure;
  algebra_->spend(1 + (*algebra_)[a].parts.size());
  Enclosure result = computed(a);
  const auto fact = place_of(facts_, a);
  if (fact != facts_.end() && fact->subject == a) {
    // Where the two have nothing in common, the region is empty and any range will do.
    result = intersection(result, fact->range).is_empty() ? fact->range : intersection(result, fact->range);
  }
  memo = {stamp_, result};
  return result;
}

bool Region::is_empty() const {
  algebra_->spend(1 + facts_.size() / 4);
  return std::any_of(facts_.begin(), facts_.end(), [&](const Fact& fact) {
    return fact.range.is_empty() || (!is_argument(fact) && intersection(computed(fact.subject), fact.range).is_empty());
  });
}

Expr Region::branch_taken(Expr a) const {
  const Expr decider = switch_of(*algebra_, a);
  if (decider == none<Expr>) return a;
  const Form& form = (*algebra_)[a];
  const Enclosure side = of(decider);
  if (form.op == Op::select) return side.excludes_zero() ? form.parts[1].of : side.is_zero() ? form.parts[2].of : a;
  if (form.op == Op::sign || form.op == Op::less) {
    const Enclosure value = of(a);
    return value.low == value.high ? algebra_->number(value.low) : a;
  }
  if (side.has_both_signs()) return a;
  if (form.op == Op::abs) return algebra_->scaled(side.low >= 0 ? 1 : -1, decider);
  return form.parts[(side.low >= 0) == (form.op == Op::max) ? 0 : 1].of;
}

Expr Region::resolved(Expr a, Algebra::Replacements& known) const {
  if (const auto found = known.find(a); found != known.end()) return found->second;
  if (of(a).is_zero()) return Algebra::zero;
  if ((*algebra_)[a].parts.empty()) return a;
  if (const Expr branch = branch_taken(a); branch != a) return known[a] = resolved(branch, known);
  Form form = (*algebra_)[a];
  for (Part& part : form.parts) part.of = resolved(part.of, known);
  return known[a] = form == (*algebra_)[a] ? a : branch_taken(algebra_->make(std::move(form)));
}

Expr Region::resolved(Expr a) const {
  Algebra::Replacements known;
  return resolved(a, known);
}

Region Region::box() const {
  Region result(*algebra_);
  std::copy_if(facts_.begin(), facts_.end(), std::back_inserter(result.facts_),
               [&](const Fact& fact) { return is_argument(fact); });
  return result;
}

Region Region::with_free(Expr x) const {
  Region result(*algebra_);
  std::copy_if(facts_.begin(), facts_.end(), std::back_inserter(result.facts_),
               [&](const Fact& fact) { return fact.subject == x || !algebra_->reads(fact.subject, x); });
  return result;
}

Region Region::with_replaced(Expr x, Expr value) const {
  Region result(*algebra_);
  for (const auto& [subject, range] : facts_) {
    if (range == Enclosure{}) continue;
    result.assume(algebra_->reads(subject, x) ? algebra_->substitute(subject, {{x, value}}) : subject, range);
  }
  return result;
}

bool Region::admits(const Region& box) const {
  return std::all_of(facts_.begin(), facts_.end(), [&](const Fact& fact) {
    if (is_argument(fact)) return true;
    const Enclosure value = box.of(fact.subject);
    return value.is_within(fact.range) && (value.excludes_zero() || !fact.range.is_nonzero);
  });
}

}  // namespace bondsim::core

#include "core/src/system/sliding_mode.hpp"

#include <bit>
#include <set>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/expression/expression_builder.hpp"
#include "core/src/support/traversal.hpp"
#include "core/src/system/ode_point.hpp"

namespace bondsim::core {
namespace {

/// The surfaces of which a corner has side 1, as bits.
using SideBits = std::uint32_t;

/// Corner 0 and those of one surface give the motion. Those of two, and of all, show whether the surfaces act apart.
std::vector<SideBits> corners_of(std::size_t surfaces) {
  std::vector<SideBits> corners{0};
  for (std::size_t i = 0; i < surfaces; ++i) corners.push_back(1U << i);
  for (std::size_t i = 0; i < surfaces; ++i) {
    for (std::size_t j = 0; j < i; ++j) corners.push_back((1U << i) | (1U << j));
  }
  if (surfaces > 2) corners.push_back((1U << surfaces) - 1);
  return corners;
}

/// Relation::margin(), of the value and the argument.
Expression relation_margin(Op op) {
  return make_law(2, [op](std::span<const Term> x) {
    if (op == Op::floor) return apply(Op::min, x[1] - x[0], 1 + x[0] - x[1]);
    if (op == Op::sign) return apply(Op::select, x[0], x[0] * x[1], -apply(Op::abs, x[1]));
    return apply(Op::select, x[0], -x[1], x[1]);
  });
}

/// Copies the equations of each corner into one set, sharing what is the same, and then combines them.
class SlidingDerivation {
 public:
  SlidingDerivation(const SystemData& system, const ModeKey& key)
      : system_(system),
        description_(system.description()),
        relations_(description_.jumps.relations),
        key_(key),
        mode_{description_.equations},
        equations_(mode_.equations) {}

  SystemData::Outcome run() {
    for (const SideBits bits : corners_of(key_.surfaces.size())) {
      if (!add_corner(bits)) return conflict();
    }
    define_coordinates();
    for (std::size_t index = 0; index < corners_.size(); ++index) copy_equations(corners_[index], index, {});
    for (const Surface& surface : key_.surfaces) {
      equations_.set_owner(owner_of(surface));
      weights_.push_back(equations_.declare());
    }
    blend_storage_laws();
    for (std::size_t j = 0; j < weights_.size(); ++j) {
      if (!define_weight(j)) return conflict();
    }
    equations_.set_owner(owner_of(key_.surfaces[0]));
    define_motion();
    define_margins();
    define_agreements();
    define_description();
    const std::vector<StateFeature> all_features = features();
    mode_.sliding = std::make_shared<const Sliding>(std::move(sliding_));
    auto mode = std::make_shared<const CompiledMode>(*corners_[0].mode, std::move(mode_), all_features);
    if (!mode->undetermined().empty()) return conflict();
    return mode;
  }

 private:
  struct Corner {
    SideBits bits;
    ModeKey key;
    std::shared_ptr<const CompiledMode> mode{};
    std::map<Var, double> values{};  ///< Of the relations that differ between the corners.
    IndexedVector<Var, Var> copies{};
  };
  using Terms = std::map<Var, double>;

  [[nodiscard]] Conflict conflict() const {
    return {{sliding_failure(system_, key_, not_a_number, "its sides have different states")}, {}};
  }
  [[nodiscard]] Owner owner_of(const Surface& surface) const {
    return description_.equations.owner(relations_[surface.changes[0].relation].discrete);
  }
  [[nodiscard]] const Mode& first() const { return corners_[0].mode->mode(); }
  [[nodiscard]] bool is_described(Var variable) const { return position(variable) < description_.equations.size(); }

  bool add_corner(SideBits bits) {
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

  void define_coordinates() {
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

  Var number(double value) {
    const auto [entry, is_new] = literals_.try_emplace(std::bit_cast<std::uint64_t>(value));
    if (is_new) entry->second = equations_.literal(value);
    return entry->second;
  }

  /// All but constants must come after their inputs.
  Var copy(Corner& corner, Var variable) {
    if (corner.copies[variable] == none<Var>) corner.copies[variable] = new_copy(corner, variable);
    return corner.copies[variable];
  }

  Var new_copy(Corner& corner, Var variable) {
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

  void copy_equations(Corner& corner, std::size_t index, const std::map<Var, Var>& replaced) {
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
      sliding_.copies.push_back({equations_.index(own), index, from.index(variable)});
    }
  }

  /// The copy in each corner.
  std::vector<Var> copies(const std::function<Var(const Mode&)>& variable) {
    std::vector<Var> result;
    for (Corner& corner : corners_) result.push_back(copy(corner, variable(corner.mode->mode())));
    return result;
  }
  std::vector<Var> copies(Var described) {
    return copies([described](const Mode& /*unused*/) { return described; });
  }
  std::vector<Var> rates(std::size_t coordinate) {
    return copies([coordinate](const Mode& mode) { return mode.coordinates[coordinate].rate; });
  }

  Var total(const Terms& terms) {
    std::vector<Product> products;
    for (const auto& [variable, factor] : terms) products.push_back({number(factor), variable});
    return equations_.sum(products);
  }

  /// What a corner has beyond the sum of what its surfaces add one by one.
  [[nodiscard]] Terms interaction(std::span<const Var> values, std::size_t corner) const {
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

  /// v₀ + Σ λⱼ (vⱼ − v₀). Given the corners of two surfaces, those count as alternating independently.
  Var combination(std::span<const Var> values) {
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

  /// The corners that give the motion. Two surfaces may interact; the effects of more must add up.
  [[nodiscard]] std::size_t moving_corners() const {
    return weights_.size() == 2 ? corners_.size() : weights_.size() + 1;
  }

  /// What the other of two surfaces adds to the effect of the surface `j`. Its weight has no value while the search
  /// still tries a set of surfaces that does not attract.
  Var cross_effect(std::span<const Var> values, std::size_t j) {
    static const Expression proper = make_law(1, [](std::span<const Term> x) {
      const Term weight = apply(Op::or_else, x[0], x[0].literal(0.5));
      return apply(Op::min, apply(Op::max, weight, x[0].literal(0)), x[0].literal(1));
    });
    if (weights_.size() != 2) return Equations::zero;
    const Terms both = interaction(values, corners_.size() - 1);
    return both.empty() ? Equations::zero
                        : equations_.product(equations_.apply(proper, std::array{weights_[1 - j]}), total(both));
  }
  /// The slope of the combination in the weight of the surface `j`.
  Var effect(std::span<const Var> values, std::size_t j) {
    const Var cross = cross_effect(values, j);
    if (values[j + 1] == values[0]) return cross;
    return equations_.sum(
        {{Equations::one, values[j + 1]}, {Equations::minus_one, values[0]}, {Equations::one, cross}});
  }

  /// If a storage's own law jumps, and its rate with it, the mean of the sides would have a power though the state
  /// stays the same. The storage really holds an effort between the two, as a preloaded spring does: Utkin's equivalent
  /// control.
  void blend_storage_laws() {
    const Surface& surface = key_.surfaces[0];
    const auto is_own = [&](const Surface::Change& change) {
      return change.direction != 0 &&
             description_.equations.owner(relations_[change.relation].discrete) == owner_of(surface);
    };
    if (weights_.size() > 1 || surface.order > 1 || !surface.switches.empty() ||
        !std::ranges::all_of(surface.changes, is_own))
      return;
    std::map<Var, Var> blended;
    bool has_rate_jump = false;
    for (const State& state : description_.states) {
      if (state.owner != owner_of(surface) || state.law == none<Var>) continue;
      const std::vector<Var> rate = copies(state.rate);
      has_rate_jump = has_rate_jump || rate[0] != rate[1];
      blended[state.law] = combination(copies(state.law));
    }
    if (!has_rate_jump) return;
    copy_equations(blend_.emplace(corners_[0]), corners_.size(), blended);
  }

  /// None if there is no such derivative.
  std::optional<Var> rate_along(Corner& corner, Var variable) {
    TimeDerivative rate(equations_);
    for (std::size_t i = 0; i < mode_.coordinates.size(); ++i)
      rate.assume(mode_.coordinates[i].value, copy(corner, corner.mode->mode().coordinates[i].rate));
    const Var result = rate.of(variable);
    return rate.finish() ? std::nullopt : std::optional(result);
  }

  /// The rate of each of these values along the motion of its corner.
  std::optional<std::vector<Var>> rates_along(std::span<const Var> values) {
    std::vector<Var> result;
    for (std::size_t corner = 0; corner < moving_corners(); ++corner) {
      const std::optional<Var> rate = rate_along(corners_[corner], values[corner]);
      if (!rate) return std::nullopt;
      result.push_back(*rate);
    }
    return result;
  }

  /// The mean over both sides of the surface `j`. Under s = x + v |v|, their speeds agree at v = 0 alone, and it is
  /// this mean that has a rate there.
  Var mean_speed(std::span<const Var> speeds, std::size_t j) {
    return speeds[0] == speeds[j + 1] ? speeds[0] : total({{speeds[0], 0.5}, {speeds[j + 1], 0.5}});
  }

  /// The derivative of Surface::order in each corner, from the first.
  std::optional<std::vector<Var>> approaches_from(const std::optional<std::vector<Var>>& speeds, std::size_t j) {
    if (!speeds || key_.surfaces[j].order == 1) return speeds;
    return rates_along(std::vector(speeds->size(), mean_speed(*speeds, j)));
  }

  /// The weight λ of side 1 is such that the combination of the sides' approaches is 0.
  bool define_weight(std::size_t j) {
    // Where neither side moves, any weight will do.
    static const Expression share = make_law(2, [](std::span<const Term> x) {
      return apply(Op::select, x[0] - x[1], x[0] / (x[0] - x[1]), x[0].literal(0.5));
    });
    const Surface& surface = key_.surfaces[j];
    const std::size_t lead = surface.changes[0].relation;
    const auto speeds = rates_along(copies(relations_[lead].argument));
    const auto approaches = approaches_from(speeds, j);
    if (!speeds || !approaches) return false;
    equations_.set_owner(owner_of(surface));
    const std::vector<Var>& a = approaches_.emplace_back(*approaches);
    const Var speed = mean_speed(*speeds, j);
    sliding_.approaches.insert(sliding_.approaches.end(), {copies(relations_[lead].argument)[0], speed, a[0]});
    for (std::size_t k = 0; k < weights_.size(); ++k)
      sliding_.approaches.push_back(equations_.sum({{Equations::one, a[k + 1]}, {Equations::one, cross_effect(a, k)}}));
    if (surface.order > 1) {
      require_equal(*speeds);
      if (speed != speeds->front()) sliding_.rest_speeds.push_back(speed);
    }

    // Each side's approach, while the other surfaces keep their weights.
    std::vector<Var> others(a.begin(), a.begin() + std::ssize(weights_) + 1);
    others[j + 1] = a[0];
    const Var low = combination(others);
    const Var high = equations_.sum({{Equations::one, low}, {Equations::one, effect(a, j)}});
    sliding_.margins.insert(sliding_.margins.end(), {low, equations_.negative(high)});
    if (blend_) {
      const std::optional<Var> held = rate_along(*blend_, copy(*blend_, relations_[lead].argument));
      if (!held) return false;
      equations_.set_owner(owner_of(surface));
      equations_.define_unknown(weights_[j], *held);
    } else if (weights_.size() == 1) {
      equations_.define_as(weights_[j], equations_.apply(share, std::array{low, high}));
    } else {
      equations_.define_unknown(weights_[j], combination(a));
    }

    for (const Surface::Change& change : surface.changes) {
      if (change.direction == 0) continue;
      require_equal(copies(relations_[change.relation].argument));
      if (change.relation == lead) continue;
      // It must stay on this surface, and not merely touch it.
      const auto own = approaches_from(rates_along(copies(relations_[change.relation].argument)), j);
      if (!own) return false;
      sliding_.agreements.insert(sliding_.agreements.end(),
                                 {combination(*own), equations_.difference((*own)[j + 1], own->front())});
    }
    return true;
  }

  void define_motion() {
    const std::size_t count = mode_.coordinates.size();
    sliding_.pushes.resize(weights_.size() * count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::vector<Var> sides = rates(i);
      mode_.coordinates[i].rate =
          blend_ ? copy(*blend_, first().coordinates[i].rate) : combination(std::span(sides).first(moving_corners()));
      mode_.coordinates[i].carried = copy(corners_[0], first().coordinates[i].carried);
      for (std::size_t j = 0; j < weights_.size(); ++j) sliding_.pushes[j * count + i] = effect(sides, j);
    }
    mode_.dependents = first().dependents;
    mode_.order = first().order;
    mode_.impulses.assign(description_.switches.size(), Equations::zero);
    mode_.selection_pivots = first().selection_pivots;
    for (Mode::SelectionPivot& pivot : mode_.selection_pivots) pivot.gain = copy(corners_[0], pivot.gain);
  }

  /// Every switch and relation must be right in every corner.
  void define_margins() {
    static const Expression least = make_law(2, [](std::span<const Term> x) { return apply(Op::min, x[0], x[1]); });
    static const Expression truth =
        make_law(1, [](std::span<const Term> x) { return apply(Op::select, x[0], x[0].literal(1), x[0].literal(-1)); });
    // An argument such as max(x, 0) is flat beside its surface. There both sides seem to stay on it, with any weight.
    for (std::size_t j = 0; j < weights_.size(); ++j) {
      const Var gain =
          equations_.sum({{Equations::one, sliding_.margins[2 * j]}, {Equations::one, sliding_.margins[2 * j + 1]}});
      sliding_.margins.push_back(equations_.apply(truth, std::array{gain}));
    }
    mode_.positions = first().positions;
    for (const SwitchId id : description_.switches.ids()) {
      const std::vector<Var> margins = copies([id](const Mode& mode) { return mode.margins[id]; });
      Var lowest = margins[0];
      for (const Var margin : std::set(margins.begin(), margins.end())) {
        if (margin != margins[0]) lowest = equations_.apply(least, std::array{lowest, margin});
      }
      mode_.margins.add(lowest);
      mode_.positions[id].sides = {lowest, none<Var>};
      if (description_.switches[id].type != Switch::Type::commanded) continue;
      std::set<std::pair<Var, bool>> tested;
      for (Corner& corner : corners_) {
        const Var control = copy(corner, description_.switches[id].control);
        const bool is_closed = corner.key.switches[id] == Conduction::conducting;
        if (!tested.emplace(control, is_closed).second) continue;
        const Var margin = equations_.apply(truth, std::array{control});
        sliding_.margins.push_back(is_closed ? margin : equations_.negative(margin));
      }
    }
    std::set<std::size_t> on_surfaces;
    for (const Surface& surface : key_.surfaces) {
      for (const Surface::Change& change : surface.changes) {
        if (change.direction != 0) on_surfaces.insert(change.relation);
      }
    }
    for (std::size_t i = 0; i < relations_.size(); ++i) {
      const Relation& relation = relations_[i];
      if (on_surfaces.contains(i) || corners_[0].mode->equations().kind(relation.discrete) != Kind::discrete) continue;
      std::set<std::array<Var, 2>> cases;
      for (Corner& corner : corners_) cases.insert({copy(corner, relation.discrete), copy(corner, relation.argument)});
      if (cases.size() == 1) continue;
      for (const auto& each : cases) sliding_.margins.push_back(equations_.apply(relation_margin(relation.op), each));
    }
  }

  /// `scales` count among the sizes, besides the terms.
  void require_zero(const Terms& terms, std::span<const Var> scales = {}) {
    static const Expression size = make_law(1, [](std::span<const Term> x) { return apply(Op::abs, x[0]); });
    if (terms.empty()) return;
    Terms sizes;
    for (const Var scale : scales) sizes[equations_.apply(size, std::array{scale})] = 1;
    for (const auto& [variable, factor] : terms) sizes[equations_.apply(size, std::array{variable})] = std::abs(factor);
    sliding_.agreements.insert(sliding_.agreements.end(), {total(terms), total(sizes)});
  }
  void require_equal(const std::vector<Var>& values) {
    for (const Var value : std::set(values.begin(), values.end())) {
      if (value != values[0]) require_zero({{value, 1}, {values[0], -1}});
    }
  }
  /// The mean must not depend on how the surfaces' changes are timed against each other. That timing adds some share of
  /// the interaction, and two weights then shift so that the motion stays on their surfaces.
  void require_unique(const std::vector<Var>& values) {
    for (std::size_t corner = weights_.size() + 1; corner < corners_.size(); ++corner) {
      Terms terms = interaction(values, corner);
      std::vector<Var> effects;
      for (std::size_t j = 0; j < weight_shifts_.size(); ++j) {
        const Var slope = effect(values, j);
        if (slope == Equations::zero) continue;
        terms[equations_.product(weight_shifts_[j], slope)] -= 1;
        effects.push_back(slope);
      }
      require_zero(terms, effects);
    }
  }

  /// By Cramer's rule, the changes of two weights that do the same to the approaches as their interaction.
  void define_weight_shifts() {
    static const Expression solution =
        make_law(6, [](std::span<const Term> x) { return (x[0] * x[5] - x[1] * x[3]) / (x[2] * x[5] - x[3] * x[4]); });
    if (weights_.size() != 2) return;
    const std::array both{total(interaction(approaches_[0], 3)), total(interaction(approaches_[1], 3))};
    if (both[0] == Equations::zero && both[1] == Equations::zero) return;
    for (std::size_t j = 0; j < 2; ++j) {
      const std::size_t k = 1 - j;
      weight_shifts_.push_back(equations_.apply(
          solution, std::array{both.at(j), both.at(k), effect(approaches_[j], j), effect(approaches_[j], k),
                               effect(approaches_[k], j), effect(approaches_[k], k)}));
    }
  }

  /// If both a storage's effort and its flow alternated, it would have a mean power, though its state stayed the same.
  void require_one_steady_side(const State& state) {
    static const Expression both = make_law(4, [](std::span<const Term> x) { return (x[1] - x[0]) * (x[3] - x[2]); });
    static const Expression size = make_law(4, [](std::span<const Term> x) {
      return (apply(Op::abs, x[0]) + apply(Op::abs, x[1])) * (apply(Op::abs, x[2]) + apply(Op::abs, x[3]));
    });
    if (blend_ || state.rate == none<Var> || state.co_variable == none<Var>) return;
    const std::vector<Var> rate = copies(state.rate);
    const std::vector<Var> other = copies(state.co_variable);
    for (std::size_t corner = 1; corner < corners_.size(); ++corner) {
      if (rate[corner] == rate[0] || other[corner] == other[0]) continue;
      const std::array values{rate[0], rate[corner], other[0], other[corner]};
      sliding_.agreements.insert(sliding_.agreements.end(),
                                 {equations_.apply(both, values), equations_.apply(size, values)});
    }
  }

  void define_agreements() {
    define_weight_shifts();
    for (const State& state : description_.states) require_one_steady_side(state);
    for (const State& state : description_.states) require_equal(copies(state.value));
    for (const Store& store : description_.ledger.stores) require_equal(copies(store.energy));
    for (const Event& event : description_.events) {
      require_equal(copies(event.condition));
      for (const Event::Assignment& assignment : event.assignments) require_equal(copies(assignment.value));
    }
    for (std::size_t i = 0; i < mode_.coordinates.size(); ++i) require_unique(rates(i));
    for (const PowerTerm& term : description_.ledger.powers) require_unique(copies(term.power));
    for (const Output& output : description_.outputs) require_unique(copies(output.variable));
    for (const Sampler& sampler : description_.samplers) require_unique(copies(sampler.value));
  }

  /// No copy reads these variables, so that they are free to become the combinations.
  void define_description() {
    for (const Var variable : description_.equations.ids()) {
      const std::vector<Var> values = copies(variable);
      if (values[0] == variable) continue;
      equations_.set_owner(corners_[0].mode->equations().owner(variable));
      equations_.define_as(variable, blend_ ? copy(*blend_, variable) : combination(values));
    }
  }

  std::vector<StateFeature> features() {
    std::vector<StateFeature> result;
    std::set<std::tuple<decltype(StateFeature::shape), Var, Var>> seen;
    for (Corner& corner : corners_) {
      for (const StateFeature& feature : corner.mode->timing().features) {
        const StateFeature own{feature.shape, copy(corner, feature.argument), copy(corner, feature.law)};
        if (!equations_.is_constant(own.argument) && seen.emplace(own.shape, own.argument, own.law).second)
          result.push_back(own);
      }
    }
    return result;
  }

  const SystemData& system_;
  const ModelDescription& description_;
  const std::vector<Relation>& relations_;
  const ModeKey& key_;
  Mode mode_;
  Equations& equations_;
  Sliding sliding_;
  std::vector<Corner> corners_;
  std::optional<Corner> blend_;  ///< Corner 0 with a storage's law between its sides, where that gives the motion.
  std::vector<Var> weights_;
  std::vector<std::vector<Var>> approaches_;  ///< By surface and corner.
  std::vector<Var> weight_shifts_;
  std::map<std::uint64_t, Var> literals_;
  std::map<const Expression*, ExpressionId> laws_;
  std::map<std::tuple<Kind, std::size_t, std::vector<Var>>, Var> known_;
};

}  // namespace

SystemData::Outcome sliding_mode(const SystemData& system, const ModeKey& key) {
  return SlidingDerivation(system, key).run();
}

ModelState without_surfaces(Context& context) {
  OdePoint ode(context);
  ModelState state = in_form(context.state(), false);
  state.key.surfaces.clear();
  state.coordinates.resize(ode.coordinates().size());
  state.guesses.resize(context.system().mode(state.key)->equations().unknown_count());
  const std::span<const double> guesses = ode.at(ode.coordinates()).guesses;
  for (const Sliding::Copy& copy : ode.mode().mode().sliding->copies) {
    if (copy.corner == 0) state.guesses[copy.there] = guesses[copy.own];
  }
  return state;
}

Finding sliding_failure(const SystemData& system, const ModeKey& key, double time, std::string_view why) {
  const ModelDescription& description = system.description();
  std::vector<Owner> owners;
  for (const Surface& surface : key.surfaces) {
    for (const Surface::Change& change : surface.changes) {
      const Owner owner = description.equations.owner(description.jumps.relations[change.relation].discrete);
      if (owner != none<Owner> && std::ranges::find(owners, owner) == owners.end()) owners.push_back(owner);
    }
  }
  Finding finding = system.structure().finding(
      Severity::error, Code::solver_failure, owners,
      (std::isnan(time) ? "" : "at t = " + number_text(time) + " s, ") + "the motion slides along the threshold of " +
          system.structure().quoted_names(owners) + ", and " + std::string(why) + ". Smooth the comparison with tanh");
  if (!std::isnan(time)) finding.time = time;
  return finding;
}

}  // namespace bondsim::core

#include "core/src/system/sliding_mode.hpp"

#include <set>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/expression/expression_builder.hpp"
#include "core/src/system/ode_point.hpp"
#include "core/src/system/sliding_corners.hpp"

namespace bondsim::core {
namespace {

/// A mean rate is rounded as a number would be that is this many times its sides.
constexpr double cancellation_factor = 8;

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

/// Defines the weights, the motion, the margins and the agreements from the corners' equations.
class SlidingDerivation {
 public:
  SlidingDerivation(const SystemData& system, const ModeKey& key)
      : system_(system),
        description_(system.description()),
        relations_(description_.jumps.relations),
        key_(key),
        mode_{description_.equations},
        equations_(mode_.equations),
        sides_(system, key, mode_, sliding_.copies),
        corners_(sides_.all()),
        weights_(sides_.weights()) {}

  SystemData::Outcome run() {
    for (const SideBits bits : corners_of(key_.surfaces.size())) {
      if (!sides_.add_corner(bits)) return conflict();
    }
    sides_.define_coordinates();
    for (std::size_t index = 0; index < corners_.size(); ++index) sides_.copy_equations(corners_[index], index, {});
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
  using Corner = SlidingCorners::Corner;
  using Terms = SlidingCorners::Terms;

  [[nodiscard]] Conflict conflict() const {
    return {{sliding_failure(system_, key_, not_a_number, "its sides have different states")}, {}};
  }
  [[nodiscard]] Owner owner_of(const Surface& surface) const {
    return description_.equations.owner(relations_[surface.changes[0].relation].discrete);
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
      if (state.owner != owner_of(surface) || state.law == none<Var> || state.rate == none<Var>) continue;
      const std::vector<Var> rate = sides_.copies(state.rate);
      has_rate_jump = has_rate_jump || rate[0] != rate[1];
      blended[state.law] = sides_.combination(sides_.copies(state.law));
    }
    if (!has_rate_jump) return;
    sides_.copy_equations(blend_.emplace(corners_[0]), corners_.size(), blended);
  }

  /// The mean over both sides of the surface `j`. Under s = x + v |v|, their speeds agree at v = 0 alone, and it is
  /// this mean that has a rate there.
  Var mean_speed(std::span<const Var> speeds, std::size_t j) {
    return speeds[0] == speeds[j + 1] ? speeds[0] : sides_.total({{speeds[0], 0.5}, {speeds[j + 1], 0.5}});
  }

  /// The derivative of Surface::order in each corner, from the first.
  std::optional<std::vector<Var>> approaches_from(const std::optional<std::vector<Var>>& speeds, std::size_t j) {
    if (!speeds || key_.surfaces[j].order == 1) return speeds;
    return sides_.rates_along(std::vector(speeds->size(), mean_speed(*speeds, j)));
  }

  /// The weight λ of side 1 is such that the combination of the sides' approaches is 0.
  bool define_weight(std::size_t j) {
    // Where neither side moves, any weight will do. A step ends just past the end of the sliding, where a weight below
    // 0 would make a resistor give out power.
    static const Expression share = make_law(2, [](std::span<const Term> x) {
      const Term weight = apply(Op::select, x[0] - x[1], x[0] / (x[0] - x[1]), x[0].literal(0.5));
      return apply(Op::min, apply(Op::max, weight, x[0].literal(0)), x[0].literal(1));
    });
    const Surface& surface = key_.surfaces[j];
    const std::size_t lead = surface.changes[0].relation;
    const auto speeds = sides_.rates_along(sides_.copies(relations_[lead].argument));
    const auto approaches = approaches_from(speeds, j);
    if (!speeds || !approaches) return false;
    equations_.set_owner(owner_of(surface));
    const std::vector<Var>& a = approaches_.emplace_back(*approaches);
    const Var speed = mean_speed(*speeds, j);
    sliding_.approaches.insert(sliding_.approaches.end(), {sides_.copies(relations_[lead].argument)[0], speed, a[0]});
    for (std::size_t k = 0; k < weights_.size(); ++k)
      sliding_.approaches.push_back(
          equations_.sum({{Equations::one, a[k + 1]}, {Equations::one, sides_.cross_effect(a, k)}}));
    if (surface.order > 1) {
      require_equal(*speeds);
      if (speed != speeds->front()) sliding_.rest_speeds.push_back(speed);
    }

    // Each side's approach, while the other surfaces keep their weights.
    std::vector<Var> others(a.begin(), a.begin() + std::ssize(weights_) + 1);
    others[j + 1] = a[0];
    const Var low = sides_.combination(others);
    const Var high = equations_.sum({{Equations::one, low}, {Equations::one, sides_.effect(a, j)}});
    sliding_.margins.insert(sliding_.margins.end(), {low, equations_.negative(high)});
    if (blend_) {
      const std::optional<Var> held = sides_.rate_along(*blend_, sides_.copy(*blend_, relations_[lead].argument));
      if (!held) return false;
      equations_.set_owner(owner_of(surface));
      equations_.define_unknown(weights_[j], *held);
    } else if (weights_.size() == 1) {
      equations_.define_as(weights_[j], equations_.apply(share, std::array{low, high}));
    } else {
      equations_.define_unknown(weights_[j], sides_.combination(a));
    }

    for (const Surface::Change& change : surface.changes) {
      if (change.direction == 0) continue;
      require_equal(sides_.copies(relations_[change.relation].argument));
      if (change.relation == lead) continue;
      // It must stay on this surface, and not merely touch it.
      const auto own = approaches_from(sides_.rates_along(sides_.copies(relations_[change.relation].argument)), j);
      if (!own) return false;
      sliding_.agreements.insert(sliding_.agreements.end(),
                                 {sides_.combination(*own), equations_.difference((*own)[j + 1], own->front())});
    }
    return true;
  }

  /// Where the sides cancel, the rate is to be 0 and not their rounding, so that what is held does not creep. Adding
  /// and subtracting a larger number drops the last bits, and keeps the slope.
  Var mean_rate(std::span<const Var> sides) {
    static const Expression rounded = make_law(3, [](std::span<const Term> x) {
      const Term large = cancellation_factor * (apply(Op::abs, x[1]) + apply(Op::abs, x[2]));
      return (x[0] + large) - large;
    });
    const Var mean = sides_.combination(sides);
    const auto other = std::ranges::find_if(sides, [&](Var side) { return side != sides[0]; });
    return other == sides.end() ? mean : equations_.apply(rounded, std::array{mean, sides[0], *other});
  }

  void define_motion() {
    const std::size_t count = mode_.coordinates.size();
    sliding_.pushes.resize(weights_.size() * count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::vector<Var> sides = sides_.rates(i);
      mode_.coordinates[i].rate = blend_ ? sides_.copy(*blend_, sides_.first().coordinates[i].rate)
                                         : mean_rate(std::span(sides).first(sides_.moving_corners()));
      mode_.coordinates[i].carried = sides_.copy(corners_[0], sides_.first().coordinates[i].carried);
      for (std::size_t j = 0; j < weights_.size(); ++j) sliding_.pushes[j * count + i] = sides_.effect(sides, j);
    }
    mode_.dependents = sides_.first().dependents;
    mode_.order = sides_.first().order;
    mode_.impulses.assign(description_.switches.size(), Equations::zero);
    mode_.selection_pivots = sides_.first().selection_pivots;
    for (Mode::SelectionPivot& pivot : mode_.selection_pivots) pivot.gain = sides_.copy(corners_[0], pivot.gain);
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
    mode_.positions = sides_.first().positions;
    for (const SwitchId id : description_.switches.ids()) {
      const std::vector<Var> margins = sides_.copies([id](const Mode& mode) { return mode.margins[id]; });
      Var lowest = margins[0];
      for (const Var margin : std::set(margins.begin(), margins.end())) {
        if (margin != margins[0]) lowest = equations_.apply(least, std::array{lowest, margin});
      }
      mode_.margins.add(lowest);
      mode_.positions[id].sides = {lowest, none<Var>};
      if (description_.switches[id].type != Switch::Type::commanded) continue;
      std::set<std::pair<Var, bool>> tested;
      for (Corner& corner : corners_) {
        const Var control = sides_.copy(corner, description_.switches[id].control);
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
      for (Corner& corner : corners_)
        cases.insert({sides_.copy(corner, relation.discrete), sides_.copy(corner, relation.argument)});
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
    sliding_.agreements.insert(sliding_.agreements.end(), {sides_.total(terms), sides_.total(sizes)});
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
      Terms terms = sides_.interaction(values, corner);
      std::vector<Var> effects;
      for (std::size_t j = 0; j < weight_shifts_.size(); ++j) {
        const Var slope = sides_.effect(values, j);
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
    const std::array both{sides_.total(sides_.interaction(approaches_[0], 3)),
                          sides_.total(sides_.interaction(approaches_[1], 3))};
    if (both[0] == Equations::zero && both[1] == Equations::zero) return;
    for (std::size_t j = 0; j < 2; ++j) {
      const std::size_t k = 1 - j;
      weight_shifts_.push_back(equations_.apply(
          solution,
          std::array{both.at(j), both.at(k), sides_.effect(approaches_[j], j), sides_.effect(approaches_[j], k),
                     sides_.effect(approaches_[k], j), sides_.effect(approaches_[k], k)}));
    }
  }

  /// If both a storage's effort and its flow alternated, it would have a mean power, though its state stayed the same.
  void require_one_steady_side(const State& state) {
    static const Expression both = make_law(4, [](std::span<const Term> x) { return (x[1] - x[0]) * (x[3] - x[2]); });
    static const Expression size = make_law(4, [](std::span<const Term> x) {
      return (apply(Op::abs, x[0]) + apply(Op::abs, x[1])) * (apply(Op::abs, x[2]) + apply(Op::abs, x[3]));
    });
    if (blend_ || state.rate == none<Var> || state.co_variable == none<Var>) return;
    const std::vector<Var> rate = sides_.copies(state.rate);
    const std::vector<Var> other = sides_.copies(state.co_variable);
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
    for (const State& state : description_.states) require_equal(sides_.copies(state.value));
    for (const Store& store : description_.ledger.stores) require_equal(sides_.copies(store.energy));
    for (const Event& event : description_.events) {
      require_equal(sides_.copies(event.condition));
      for (const Event::Assignment& assignment : event.assignments) require_equal(sides_.copies(assignment.value));
    }
    for (std::size_t i = 0; i < mode_.coordinates.size(); ++i) require_unique(sides_.rates(i));
    for (const PowerTerm& term : description_.ledger.powers) require_unique(sides_.copies(term.power));
    for (const Output& output : description_.outputs) require_unique(sides_.copies(output.variable));
    for (const Sampler& sampler : description_.samplers) require_unique(sides_.copies(sampler.value));
  }

  /// No copy reads these variables, so that they are free to become the combinations.
  void define_description() {
    for (const Var variable : description_.equations.ids()) {
      const std::vector<Var> values = sides_.copies(variable);
      if (values[0] == variable) continue;
      equations_.set_owner(corners_[0].mode->equations().owner(variable));
      equations_.define_as(variable, blend_ ? sides_.copy(*blend_, variable) : sides_.combination(values));
    }
  }

  std::vector<StateFeature> features() {
    std::vector<StateFeature> result;
    std::set<std::tuple<decltype(StateFeature::shape), Var, Var>> seen;
    for (Corner& corner : corners_) {
      for (const StateFeature& feature : corner.mode->timing().features) {
        const StateFeature own{feature.shape, sides_.copy(corner, feature.argument), sides_.copy(corner, feature.law)};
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
  SlidingCorners sides_;
  std::vector<Corner>& corners_;
  std::vector<Var>& weights_;
  std::optional<Corner> blend_;  ///< Corner 0 with a storage's law between its sides, where that gives the motion.
  std::vector<std::vector<Var>> approaches_;  ///< By surface and corner.
  std::vector<Var> weight_shifts_;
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

#include "graph/src/flatten/flat_laws.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "core/src/equations/analysis.hpp"
#include "core/src/expression/expression_builder.hpp"
#include "core/src/expression/operations.hpp"
#include "core/src/system/conditioning.hpp"
#include "core/src/system/dead_bands.hpp"
#include "core/src/system/roots.hpp"
#include "graph/src/causality/explanation.hpp"

namespace bondsim::graph {
namespace {

/// At the first touch, a contact's speed is 0 / 0. So its damping is at least that at this penetration.
constexpr double least_damped_penetration = 1e-15;

bool has_pieces(const core::Expression& law) {
  using core::Op;
  return law.has_jump() || std::ranges::any_of(std::array{Op::min, Op::max, Op::abs, Op::select, Op::call},
                                               [&](Op op) { return law.holds(op); });
}

bool has_own_law(const Port& port) {
  return port.role == Port::Role::resistor && port.relation.form == ConstitutiveRelation::Form::function;
}

/// A port's law, with its dead band.
struct BandedLaw {
  core::Collapsed written;
  std::size_t argument;
  core::DeadBand band;
};

class FlatLawSwitcher {
 public:
  explicit FlatLawSwitcher(FlattenContext& context)
      : context_(context),
        graph_(context.graph()),
        network_(graph_.network),
        equations_(graph_.description.equations),
        written_switches_(graph_.description.switches.size()) {
    for (const ContactPort& contact : network_.contacts) contacts_.emplace(contact.port, &contact);
  }

  /// A port that is flat fixes its variable, and so may leave another to be solved backwards.
  void run() {
    while (switch_inverted(core::Conduction::blocking) ||
           (written_switches_ > 0 && switch_inverted(core::Conduction::conducting))) {
    }
  }

 private:
  /// With the model's own switches in this position. Gives whether there was such a port.
  bool switch_inverted(core::Conduction conduction) {
    core::ModeKey key;
    for (const SwitchId id : graph_.description.switches.ids())
      key.switches.add(position(id) < written_switches_ ? conduction : core::Conduction::blocking);
    const CausalGraph causal(graph_, std::move(key));
    std::vector<PortId> found;
    for (const PortId id : network_.ports.ids()) {
      if (!has_own_law(network_.ports[id]) || causal.has_preferred_causality(id)) continue;
      if (contacts_.contains(id) || (banded(id) && may_be_held_flat(causal, id))) found.push_back(id);
    }
    for (const PortId id : found) {
      equations_.set_owner(network_.ports[id].owner);
      if (const auto contact = contacts_.find(id); contact != contacts_.end()) {
        switch_contact(*contact->second);
      } else if (const std::optional<BandedLaw>& law = banded(id)) {
        switch_band(id, *law);
      }
    }
    return !found.empty();
  }

  /// What a source asks for, the law must give as it stands; and another resistor's law makes a loop regular.
  bool may_be_held_flat(const CausalGraph& causal, PortId id) {
    const Port& port = network_.ports[id];
    return std::ranges::any_of(determining_ports(causal, port.wire(port.sets)), [&](PortId other) {
      const Port& each = network_.ports[other];
      return each.role == Port::Role::storage || network_.flat_laws.contains(each.switch_id) ||
             (has_own_law(each) && banded(other));
    });
  }

  const std::optional<BandedLaw>& banded(PortId id) {
    const auto [entry, is_new] = banded_.try_emplace(id);
    if (is_new) entry->second = examine(network_.ports[id]);
    return entry->second;
  }

  std::optional<BandedLaw> examine(const Port& port) {
    const Var input = network_.wires[port.wire(opposite(port.sets))];
    core::Collapsed written = with_own_tests(port.relation.value, input);
    const auto place = std::ranges::find(written.arguments, input);
    if (place == written.arguments.end() || !has_pieces(written.law) || !core::can_be_sampled(written.law))
      return std::nullopt;
    const auto argument = static_cast<std::size_t>(place - written.arguments.begin());
    std::vector<std::optional<double>> constants;
    std::vector<double> values;
    for (const Var each : written.arguments) {
      constants.push_back(equations_.is_constant(each) ? std::optional(equations_.value(each)) : std::nullopt);
      values.push_back(constants.back().value_or(core::not_a_number));
    }
    const auto [entry, is_new] = bands_.try_emplace({written.law, constants, argument});
    if (is_new) entry->second = core::find_dead_band(written.law, values, argument);
    const std::optional<core::DeadBand>& band = entry->second;
    return band ? std::optional(BandedLaw{std::move(written), argument, *band}) : std::nullopt;
  }

  /// One law for `value`, in which the relations that test `input` are those tests again.
  core::Collapsed with_own_tests(Var value, Var input) {
    const core::ModelDescription& description = graph_.description;
    const auto collapsed = [&](Var each) { return core::collapse(equations_, each, core::Constants::as_arguments); };
    core::Collapsed result = collapsed(value);
    for (std::size_t i = 0; i < result.arguments.size(); ++i) {
      const Var each = result.arguments[i];
      if (equations_.kind(each) != core::Kind::discrete || equations_.index(each) < description.discrete.size())
        continue;
      const core::Relation& relation =
          description.jumps.relations[equations_.index(each) - description.discrete.size()];
      const core::Collapsed tested = collapsed(relation.argument);
      if (std::ranges::count(tested.arguments, input) == 0) continue;
      core::ExpressionBuilder builder;
      std::vector<core::Term> x = builder.arguments(result.arguments.size());
      std::vector<core::Term> read;
      for (const Var operand : tested.arguments) {
        const auto place =
            static_cast<std::size_t>(std::ranges::find(result.arguments, operand) - result.arguments.begin());
        if (place == result.arguments.size()) result.arguments.push_back(operand);
        read.push_back(builder.argument(place));
      }
      const core::Term test = builder.insert(tested.law, read);
      x[i] = core::operation(relation.op).arity == 1 ? apply(relation.op, test)
                                                     : apply(relation.op, test, test.literal(0));
      result.law = builder.finish(builder.insert(result.law, x));
    }
    return result;
  }

  /// The edges are numbers, so new parameters that move one must compile the model again.
  void mark_edges_structural(const BandedLaw& law) {
    std::vector<Var> arguments = law.written.arguments;
    for (Var& each : arguments) each = equations_.is_constant(each) ? each : equations_.literal(law.band.modulation);
    const auto& [low, high, modulation] = law.band;
    for (const double x : {low.outside, low.inside, (low.inside + high.inside) / 2, high.inside, high.outside}) {
      arguments[law.argument] = equations_.literal(x);
      context_.mark_sign_structural(equations_.apply(law.written.law, arguments));
    }
  }

  /// The law beyond one edge. On the other side it goes on as a straight line, where a step can find that it has left.
  Var beyond(Var value, Var input, const core::DeadBand::Edge& edge, double other_edge) {
    using core::Op;
    using Terms = std::span<const core::Term>;
    static const core::Expression continued = core::make_law(6, [](Terms x) {
      const core::Term zero = x[0].literal(0);
      const auto is_past = [&](core::Term level) { return apply(Op::less, zero, x[2] * (x[1] - level)); };
      return apply(Op::select, is_past(x[5]), x[0], zero) +
             apply(Op::select, is_past(x[3]), zero, x[4] * (x[1] - x[3]));
    });
    return equations_.apply(
        continued, std::array{value, input, sign_of(edge.outside - edge.inside), equations_.literal(edge.inside),
                              equations_.literal(edge.slope), equations_.literal(other_edge)});
  }

  static Var sign_of(double number) { return number < 0 ? Equations::minus_one : Equations::one; }

  void switch_band(PortId id, const BandedLaw& law) {
    mark_edges_structural(law);
    const Port& port = network_.ports[id];
    const auto& [low, high, modulation] = law.band;
    const std::vector<Var>& arguments = law.written.arguments;
    const Var input = arguments[law.argument];
    const Var value = equations_.apply(core::with_flat_roots(law.written.law, arguments.size()), arguments);
    const bool has_two_edges = low.slope != 0 && high.slope != 0;
    const bool opens_upwards = high.slope != 0;
    const core::DeadBand::Edge& first = opens_upwards ? high : low;
    FlatLaw flat{.forwards = beyond(value, input, first, (opens_upwards ? low : high).inside),
                 .backwards = has_two_edges ? beyond(value, input, low, high.inside) : none<Var>,
                 .input_sign = opens_upwards ? Equations::one : Equations::minus_one,
                 .output_sign = sign_of(opens_upwards ? first.slope : -first.slope)};
    const double half_width = has_two_edges ? (high.inside - low.inside) / 2 : 0;
    const Var offset = equations_.difference(input, equations_.literal(first.inside - half_width));
    add(id, flat,
        {port.owner, has_two_edges ? core::Switch::Type::friction : core::Switch::Type::diode,
         equations_.product(flat.input_sign, offset),
         equations_.product(flat.output_sign, network_.wires[port.wire(port.sets)]), equations_.literal(half_width)});
  }

  /// It has no force in the gap, nor while it parts faster than 1 / damping.
  void switch_contact(const ContactPort& contact) {
    using core::Op;
    using Terms = std::span<const core::Term>;
    static const core::Expression spring =
        core::make_law(4, [](Terms x) { return x[0] * apply(Op::power, apply(Op::max, x[2], x[3]), x[1]); });
    // Past its release it drags ever harder, so that a step finds a force that is clearly below 0.
    static const core::Expression damped_depth = core::make_law(2, [](Terms x) {
      return apply(Op::select, apply(Op::less, x[1], x[1].literal(0)), apply(Op::abs, x[0]), x[0]);
    });
    static const core::Expression pressing =
        core::make_law(3, [](Terms x) { return apply(Op::min, x[0], 1 + x[1] * x[2]); });
    const Port& port = network_.ports[contact.port];
    const Var flow = network_.wires[port.flow];
    const auto force = [&](Var depth, double least) {
      return equations_.apply(spring,
                              std::array{contact.stiffness, contact.exponent, depth, equations_.literal(least)});
    };
    const Var depth = equations_.apply(damped_depth, std::array{contact.penetration, flow});
    const Var viscous =
        equations_.product(equations_.product(contact.damping, force(depth, least_damped_penetration)), flow);
    add(contact.port,
        {.forwards = equations_.sum({{Equations::one, force(contact.penetration, 0)}, {Equations::one, viscous}}),
         .loss = contact.loss,
         .loss_forwards = equations_.product(viscous, flow)},
        {port.owner, core::Switch::Type::diode,
         equations_.apply(pressing, std::array{contact.penetration, contact.damping, flow}),
         network_.wires[port.effort]});
    refuse_events_at_touch(port.owner, contact.penetration, network_.wires[port.effort]);
    keep_touching_under_load(contact.penetration, network_.wires[port.effort]);
  }

  /// Near the touch, the force and the penetration are below the solver's error, so such an event would fire often.
  void refuse_events_at_touch(Owner contact, Var penetration, Var force) const {
    for (const core::Relation& relation : graph_.description.jumps.relations) {
      const Owner owner = equations_.owner(relation.discrete);
      if (std::ranges::count(graph_.description.events, owner, &core::Event::owner) == 0) continue;
      const core::Collapsed tested = core::collapse(equations_, relation.argument, core::Constants::as_numbers);
      if (tested.arguments.size() != 1 || (tested.arguments[0] != penetration && tested.arguments[0] != force) ||
          tested.law.value(std::array{0.0}) != 0)
        continue;
      throw Error(Finding{.message = in_quotes(graph_.name(owner)) + " compares the force or the penetration of " +
                                     in_quotes(graph_.name(contact)) +
                                     " with 0. As that contact is damped and has no mass, the solver's error would "
                                     "cross 0 several times in one "
                                     "impact. Compare with a small threshold, such as a thousandth of the peak",
                          .elements = {graph_.name(owner)},
                          .location = graph_.locate(owner)});
    }
  }

  /// Under a small force, the penetration is less than the solver's error, and its sign is noise. So comparisons read
  /// it as above 0 for as long as there is a force.
  void keep_touching_under_load(Var penetration, Var force) {
    using core::Op;
    static const core::Expression loaded = core::make_law(2, [](std::span<const core::Term> x) {
      return apply(Op::select, apply(Op::less, x[1].literal(0), x[1]),
                   apply(Op::max, x[0], x[0].literal(least_damped_penetration)), x[0]);
    });
    const Var depth = equations_.apply(loaded, std::array{penetration, force});
    for (core::Relation& relation : graph_.description.jumps.relations) {
      core::Collapsed tested = core::collapse(equations_, relation.argument, core::Constants::as_arguments);
      const auto place = std::ranges::find(tested.arguments, penetration);
      if (place == tested.arguments.end()) continue;
      *place = depth;
      relation.argument = equations_.apply(tested.law, tested.arguments);
    }
  }

  void add(PortId id, const FlatLaw& flat, const core::Switch& each) {
    Port& port = network_.ports[id];
    port.role = Port::Role::switched;
    port.switch_id = graph_.description.switches.add(each);
    network_.flat_laws.emplace(port.switch_id, flat);
  }

  FlattenContext& context_;
  BondGraph& graph_;
  Network& network_;
  Equations& equations_;
  std::size_t written_switches_;
  std::map<PortId, const ContactPort*> contacts_;
  std::map<PortId, std::optional<BandedLaw>> banded_;
  std::map<std::tuple<core::Expression, std::vector<std::optional<double>>, std::size_t>, std::optional<core::DeadBand>>
      bands_;
};

}  // namespace

void switch_flat_laws(FlattenContext& context) {
  const BondGraph& graph = context.graph();
  if (std::ranges::any_of(graph.network.ports, has_own_law) &&
      std::ranges::any_of(graph.description.equations.laws(), [](const auto& law) { return has_pieces(*law); }))
    FlatLawSwitcher(context).run();
}

}  // namespace bondsim::graph

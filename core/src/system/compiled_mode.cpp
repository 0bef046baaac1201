#include "core/src/system/compiled_mode.hpp"

#include <set>

#include "core/src/equations/derivatives.hpp"
#include "core/src/equations/mass_action.hpp"
#include "core/src/support/traversal.hpp"
#include "core/src/system/branches.hpp"
#include "core/src/system/conditioning.hpp"
#include "core/src/system/overflow.hpp"
#include "core/src/system/roots.hpp"
#include "core/src/system/saturation.hpp"
#include "core/src/system/sliding_mode.hpp"

namespace bondsim::core {
namespace {

template <typename Items, typename Member>
void append(std::vector<Var>& targets, const Items& items, Member member) {
  for (const auto& item : items) targets.push_back(std::invoke(member, item));
}

std::vector<Var> undetermined_in(const SortedEquations& sorted, std::span<const Var> roots) {
  if (sorted.equations.unknown_count() == 0) return {};
  std::vector<Var> variables = evaluation_order(sorted.equations, roots);
  std::erase_if(variables, [&](Var variable) {
    return sorted.equations.kind(variable) != Kind::unknown || sorted.block_of(variable) != none<BlockId>;
  });
  return variables;
}

/// Mass action is a polynomial in the amounts. The exponentials and the floors that it was written with are gone.
void drop_features_of_potentials(const Equations& equations, std::vector<StateFeature>& features) {
  const auto holds = [&](Var variable, Op op) {
    // A law that has been rewritten stands for its new form.
    while (equations.kind(variable) == Kind::sum && equations.inputs(variable).size() == 2 &&
           equations.inputs(variable)[0] == Equations::one)
      variable = equations.inputs(variable)[1];
    return equations.kind(variable) == Kind::law && equations.law(equations.law_id(variable)).holds(op);
  };
  std::vector<Var> arguments;
  append(arguments, features, &StateFeature::argument);
  IndexedVector<Var, bool> reads_potential(equations.size(), false);
  for (const Var variable : evaluation_order(equations, arguments)) {
    reads_potential[variable] =
        holds(variable, Op::log) ||
        std::ranges::any_of(equations.inputs(variable), [&](Var input) -> bool { return reads_potential[input]; });
  }
  std::erase_if(features, [&](const StateFeature& feature) {
    return feature.shape == core::Shape::kink ? holds(feature.law, Op::log)
                                              : reads_potential[feature.argument] && holds(feature.law, Op::odd_power);
  });
}

/// Whether a law of the model is more than sums and products.
bool has_curved_law(const Equations& equations) {
  return std::ranges::any_of(equations.laws(), [](const auto& law) {
    return law->has_jump() || std::ranges::any_of(std::array{Op::sqrt, Op::power, Op::abs, Op::min, Op::max, Op::call},
                                                  [&](Op op) { return law->holds(op); });
  });
}

std::vector<RootDomain> root_domains_of(const ModelDescription& description, std::span<const PortRelation> ports) {
  std::vector<Var> values;
  append(values, ports, &PortRelation::value);
  for (const State& state : description.states) {
    if (state.law != none<Var>) values.push_back(state.law);
  }
  return root_domains(description.equations, values);
}

void continue_energies(Equations& equations, const ModelDescription& description, std::span<const RootDomain> domains) {
  std::set<Owner> owners;
  for (const RootDomain& domain : domains) owners.insert(description.equations.owner(domain.law));
  std::map<Owner, Var> states;
  for (const State& state : description.states) {
    if (owners.contains(state.owner)) states.emplace(state.owner, state.value);
  }
  for (const Store& store : description.ledger.stores) {
    if (const auto found = states.find(store.owner); found != states.end())
      continue_energy(equations, store.energy, found->second);
  }
}

}  // namespace

CompiledMode::CompiledMode(const ModelDescription& description, Mode mode)
    : description_(description), mode_(std::move(mode)) {
  sorted_.equations = std::move(mode_.equations);
  mode_.equations = {};
  inline_inverted_relations(sorted_.equations, description.jumps.relations);
  sort();
  find_timing();
  find_features();
}

CompiledMode::CompiledMode(const Structure& structure, Mode mode)
    : description_(structure.description()), mode_(std::move(mode)) {
  sorted_.equations = std::exchange(mode_.equations, {});
  inline_inverted_relations(sorted_.equations, description_.jumps.relations);
  std::vector<StateLaw> storages;
  for (const State& state : description_.states) {
    if (state.law != none<Var>) storages.push_back({state.value, state.law});
  }
  unfloored_amounts_ = compile_mass_action(sorted_.equations, storages);
  has_mass_action_ = std::ranges::any_of(equations().laws(), [](const auto& law) { return law->holds(Op::odd_power); });
  sort();
  if (choose_branches(sorted_, structure)) sort();
  if (has_curved_law(equations())) {
    const std::vector<PortRelation> ports = structure.port_relations();
    const std::vector<RootDomain> domains = root_domains_of(description_, ports);
    if (continue_roots(sorted_, domains)) {
      continue_energies(sorted_.equations, description_, domains);
      sort();
    }
    if (substitute_roots(sorted_)) sort();
  }
  if (avoid_overflow(sorted_.equations)) sort();
  is_regularised_ = regularise_saturations(sorted_, Saturations::shared);
  if (is_regularised_) sort();
  find_timing();
  find_features();
}

CompiledMode::CompiledMode(const CompiledMode& side, Mode mode, std::vector<StateFeature> features)
    : description_(side.description_),
      mode_(std::move(mode)),
      is_regularised_(side.is_regularised_),
      has_mass_action_(side.has_mass_action_),
      unfloored_amounts_(side.unfloored_amounts_) {
  sorted_.equations = std::exchange(mode_.equations, {});
  sort();
  find_timing();
  timing_.features = std::move(features);
}

CompiledMode::CompiledMode(const CompiledMode& other, const std::map<Var, double>& parameters)
    : description_(other.description_),
      mode_(other.mode_),
      sorted_(other.sorted_),
      algebraic_(other.algebraic_),
      undetermined_(other.undetermined_),
      is_regularised_(other.is_regularised_),
      has_mass_action_(other.has_mass_action_),
      unfloored_amounts_(other.unfloored_amounts_) {
  if (!parameters.empty()) sorted_.equations.refill(parameters);
  find_timing();
  timing_.features = other.timing_.features;
}

void CompiledMode::sort() {
  std::vector<Var> roots = every<Var>(description_.equations.size());
  for (const Purpose purpose : {Purpose::rates, Purpose::carried, Purpose::impulses, Purpose::selection_pivots}) {
    append(roots, targets(purpose), std::identity{});
  }
  append(roots, mode_.margins, std::identity{});
  append(roots, mode_.uptakes, &Mode::Uptake::pulse);
  append(roots, mode_.claims, &Mode::Claim::actual);
  if (const Sliding* sliding = mode_.sliding.get()) {
    for (const auto* list :
         {&sliding->margins, &sliding->approaches, &sliding->rest_speeds, &sliding->pushes, &sliding->agreements})
      append(roots, *list, std::identity{});
  }
  sorted_ = sort_into_blocks(std::move(sorted_.equations), roots);
  undetermined_ = undetermined_in(sorted_, roots);
}

void CompiledMode::find_timing() {
  timing_ = {};
  const std::vector<Relation>& relations = description_.jumps.relations;
  if (relations.empty()) return;
  const IndexedVector<Var, Variability> variabilities = variability(equations());
  for (std::size_t i = 0; i < relations.size(); ++i) {
    if (equations().kind(relations[i].discrete) != Kind::discrete) continue;
    if (variabilities[relations[i].argument] == Variability::moving) {
      timing_.state_relations.push_back(i);
    } else {
      timing_.relations.push_back({i, collapse(equations(), relations[i].argument, Constants::as_numbers)});
    }
  }
}

void CompiledMode::find_features() {
  if (description_.jumps.features.empty()) return;
  std::vector<Var> roots = rates();
  for (const Purpose purpose : {Purpose::guards, Purpose::controls}) append(roots, targets(purpose), std::identity{});
  append(roots, description_.ledger.powers, &PowerTerm::power);
  IndexedVector<Var, bool> is_needed(equations().size(), false);
  for (const Var variable : evaluation_order(equations(), roots)) is_needed[variable] = true;
  for (const StateFeature& feature : description_.jumps.features) {
    if (is_needed[feature.law] && !equations().is_constant(feature.argument)) timing_.features.push_back(feature);
  }
  if (has_mass_action_) drop_features_of_potentials(equations(), timing_.features);
}

std::vector<Var> CompiledMode::rates() const {
  std::vector<Var> result;
  append(result, mode_.coordinates, &Coordinate::rate);
  append(result, algebraic_, &Algebraic::residual);
  return result;
}

std::vector<Var> CompiledMode::algebraic_unknowns() const {
  std::vector<Var> result;
  if (sorted_.blocks.empty()) return result;
  for (const Var variable : evaluation_order(equations(), rates())) {
    if (equations().kind(variable) == Kind::unknown) result.push_back(variable);
  }
  return result;
}

std::shared_ptr<const CompiledMode> CompiledMode::dae_form() const {
  const std::vector<Var> unknowns = algebraic_unknowns();
  if (unknowns.empty()) return nullptr;
  auto result = std::make_shared<CompiledMode>(*this, std::map<Var, double>{});
  result->is_regularised_ = regularise_saturations(result->sorted_, Saturations::lone) || is_regularised_;
  for (const Var unknown : unknowns) {
    Equations& changed = result->sorted_.equations;
    changed.set_owner(equations().owner(unknown));
    const Var residual = residual_on_branch(changed, unknown);
    changed.define_given(unknown, Kind::coordinate, result->size());
    result->algebraic_.push_back({unknown, residual});
  }
  result->sort();
  return result;
}

bool CompiledMode::needs_dae_form() const {
  const std::scoped_lock lock(mutex_);
  if (!needs_dae_form_) needs_dae_form_ = has_ill_conditioned_block(sorted_, algebraic_unknowns());
  return *needs_dae_form_;
}

Var CompiledMode::coordinate(std::size_t index) const {
  const std::size_t states = mode_.coordinates.size();
  return index < states ? mode_.coordinates[index].value : algebraic_[index - states].value;
}

std::vector<Var> CompiledMode::targets(Purpose purpose) const {
  const Ledger& ledger = description_.ledger;
  std::vector<Var> result;
  switch (purpose) {
    case Purpose::rates:
      return rates();
    case Purpose::algebraic:
      return algebraic_unknowns();
    case Purpose::states:
      append(result, description_.states, &State::value);
      break;
    case Purpose::carried:
      append(result, mode_.coordinates, &Coordinate::carried);
      break;
    case Purpose::guards:
      append(result, timing_.state_relations, [&](std::size_t i) { return description_.jumps.relations[i].argument; });
      if (mode_.sliding) append(result, mode_.sliding->margins, std::identity{});
      append(result, mode_.margins, std::identity{});
      break;
    case Purpose::controls:
      append(result, description_.switches, &Switch::control);
      append(result, description_.events, &Event::condition);
      break;
    case Purpose::updates:
      append(result, description_.samplers, &Sampler::value);
      for (const Event& event : description_.events) append(result, event.assignments, &Event::Assignment::value);
      break;
    case Purpose::impulses:
      append(result, mode_.impulses, std::identity{});
      append(result, mode_.works, &Mode::Work::energy);
      break;
    case Purpose::ledger:
      append(result, ledger.powers, &PowerTerm::power);
      append(result, ledger.sign_conditions, &SignCondition::value);
      append(result, ledger.reversals, std::identity{});
      append(result, ledger.stores, &Store::energy);
      break;
    case Purpose::energies_before_jump:
      append(result, ledger.stores, [](const Store& store) {
        return store.hidden == none<PowerId> ? Equations::zero : store.energy_before_jump;
      });
      break;
    case Purpose::port_powers:
      append(result, ledger.stores, &Store::port_power);
      append(result, ledger.stores, &Store::exchange);
      break;
    case Purpose::frequencies:
      append(result, description_.jumps.forcing.waves, &Forcing::Wave::frequency);
      break;
    case Purpose::features:
      append(result, timing_.features, &StateFeature::argument);
      break;
    case Purpose::selection_pivots:
      append(result, mode_.selection_pivots, &Mode::SelectionPivot::gain);
      break;
    case Purpose::contacts:
      for (const Contact& contact : ledger.contacts)
        result.insert(result.end(), {contact.penetration, contact.touching});
      break;
    case Purpose::count:
      break;
  }
  return result;
}

std::shared_ptr<const Program> CompiledMode::program(Purpose purpose) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Program>& program = programs_.at(position(purpose));
  if (!program) program = std::make_shared<Program>(sorted_, targets(purpose));
  return program;
}

const JacobianProgram& CompiledMode::jacobian() const {
  const std::scoped_lock lock(mutex_);
  if (!jacobian_) jacobian_ = linearise(rates());
  return *jacobian_;
}

const MarginRates& CompiledMode::margin_rates(std::size_t order) const {
  const std::scoped_lock lock(mutex_);
  std::optional<MarginRates>& rates = margin_rates_.at(order - 1);
  if (rates) return *rates;
  rates.emplace();
  Equations extended = equations();
  TimeDerivative rate(extended);
  for (const Coordinate& coordinate : mode_.coordinates) rate.assume(coordinate.value, coordinate.rate);
  std::vector<Var> sides;
  for (const Mode::Position& each : mode_.positions) append(sides, each.sides, std::identity{});
  std::replace(sides.begin(), sides.end(), none<Var>, Equations::zero);
  for (std::size_t k = 0; k < order; ++k) {
    for (Var& side : sides) side = rate.of(side);
    if (rate.finish()) return *rates;
  }
  const SortedEquations sorted = sort_into_blocks(std::move(extended), sides);
  if (undetermined_in(sorted, sides).empty())
    *rates = {std::make_shared<Program>(sorted, sides), sorted.equations.unknown_count()};
  return *rates;
}

JacobianProgram CompiledMode::linearise(std::span<const Var> rows) const {
  SortedEquations extended = sorted_;
  std::vector<Var> columns(size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = coordinate(i);
  const Linearisation matrix = Lineariser(extended.equations).run(rows, columns, evaluation_order(equations(), rows));
  JacobianProgram result;
  result.size = matrix.size;
  std::vector<Var> values;
  for (const Entry& entry : matrix.entries) {
    result.places.push_back({entry.row, entry.column});
    values.push_back(entry.value);
  }
  result.entries = std::make_shared<Program>(extended, values);
  return result;
}

}  // namespace bondsim::core

#include "solvers/src/sensitivity/differential.hpp"

#include "core/src/equations/tangent.hpp"
#include "core/src/support/traversal.hpp"

namespace bondsim::solvers {
namespace {

using core::Equations;
using core::Kind;
using core::Purpose;
using core::Var;

std::vector<Var> gap_variables(const core::ModelDescription& description, const Equations& equations) {
  std::vector<Var> variables;
  for (const core::Relation& relation : description.jumps.relations) {
    if (equations.kind(relation.discrete) == Kind::discrete) continue;
    std::vector<Var> read{relation.argument};
    std::ranges::copy(equations.inputs(relation.argument), std::back_inserter(read));
    for (const Var unknown : read) {
      if (equations.kind(unknown) != Kind::unknown) continue;
      variables.insert(variables.end(), {relation.argument, unknown, equations.operands(unknown)[0]});
    }
  }
  return variables;
}

std::vector<Var> variables_of(Subject subject, const core::ModelDescription& description,
                              const core::CompiledMode& mode, const std::vector<Output>& columns) {
  std::vector<Var> variables;
  switch (subject) {
    case Subject::rates:
      return mode.targets(Purpose::rates);
    case Subject::states:
      return mode.targets(Purpose::states);
    case Subject::carried:
      return mode.targets(Purpose::carried);
    case Subject::updates:
      return mode.targets(Purpose::updates);
    case Subject::controls:
      return mode.targets(Purpose::controls);
    case Subject::guards:
      for (const core::Relation& relation : description.jumps.relations) variables.push_back(relation.argument);
      variables.insert(variables.end(), mode.mode().margins.begin(), mode.mode().margins.end());
      break;
    case Subject::periods:
      for (const core::Sampler& sampler : description.samplers) variables.push_back(sampler.period);
      break;
    case Subject::initial_states:
      for (const core::State& state : description.states) variables.push_back(state.initial);
      std::replace(variables.begin(), variables.end(), core::none<Var>, Equations::zero);
      break;
    case Subject::initial_discrete:
      for (const core::DiscreteVariable& discrete : description.discrete) variables.push_back(discrete.initial);
      break;
    case Subject::columns:
      for (const Output& column : columns) variables.push_back(column.variable);
      break;
    case Subject::gaps:
      return gap_variables(description, mode.equations());
    case Subject::count:
      break;
  }
  return variables;
}

}  // namespace

Differential::Differential(const core::SystemData& system, std::shared_ptr<const core::CompiledMode> mode,
                           std::span<const Parameter> parameters, const std::vector<Output>& columns)
    : mode_(std::move(mode)), groups_(core::position(Subject::count)) {
  const core::ModelDescription& description = system.description();
  layout_.time = description.discrete.size() + description.jumps.relations.size();
  layout_.parameters = layout_.time + 1;
  layout_.discrete = layout_.parameters + parameters.size();
  layout_.coordinates = layout_.discrete + description.discrete.size();
  layout_.previous = layout_.coordinates + mode_->size();
  layout_.end = layout_.previous + description.states.size();

  std::vector<Var> targets;
  for (const Subject subject : groups_.ids()) {
    groups_[subject].variables = variables_of(subject, description, *mode_, columns);
    targets.insert(targets.end(), groups_[subject].variables.begin(), groups_[subject].variables.end());
  }
  Equations equations = mode_->equations();
  const std::set<Var> set = set_parameters(system);
  const std::vector<Var> tangents = core::add_tangents(
      equations, targets, [&](Var variable) { return seed(equations, variable, parameters); },
      [&](Var parameter) { return set.contains(parameter); }, description.jumps.relations);
  auto next = tangents.begin();
  for (Group& group : groups_) {
    group.tangents.assign(next, next + std::ssize(group.variables));
    next += std::ssize(group.variables);
  }
  extended_ = core::sort_into_blocks(std::move(equations), tangents);
  discrete_.resize(layout_.end);
  guesses_.resize(extended_.equations.unknown_count());
}

Var Differential::seed(Equations& equations, Var variable, std::span<const Parameter> parameters) const {
  const std::size_t index = equations.index(variable);
  const auto within = [&](std::size_t place, std::size_t end) {
    return place < end ? equations.given(Kind::discrete, place) : Equations::zero;
  };
  switch (equations.kind(variable)) {
    case Kind::time:
      return within(layout_.time, layout_.parameters);
    case Kind::discrete:
      return within(layout_.discrete + index, layout_.coordinates);
    case Kind::coordinate:
      return within(layout_.coordinates + index, layout_.previous);
    case Kind::previous:
      return within(layout_.previous + index, layout_.end);
    default:
      const auto found = std::find_if(parameters.begin(), parameters.end(),
                                      [&](const Parameter& parameter) { return parameter.variable == variable; });
      return within(layout_.parameters + static_cast<std::size_t>(found - parameters.begin()), layout_.discrete);
  }
}

std::span<const double> Differential::value(Subject subject, const core::Point& point) {
  Group& group = groups_[subject];
  if (!group.values) group.values.emplace(std::make_shared<core::Program>(mode_->sorted(), group.variables));
  return (*group.values)(point);
}

std::span<const double> Differential::change(Subject subject, const core::Point& point, const Direction& direction) {
  Group& group = groups_[subject];
  if (!group.changes) group.changes.emplace(std::make_shared<core::Program>(extended_, group.tangents));
  const auto place = [&](std::span<const double> values, std::size_t first, std::size_t end) {
    const std::span<double> room = std::span(discrete_).subspan(first, end - first);
    std::fill(std::copy(values.begin(), values.end(), room.begin()), room.end(), 0.0);
  };
  place(point.discrete, 0, layout_.discrete);
  discrete_[layout_.time] = direction.time;
  if (direction.parameter) discrete_[layout_.parameters + *direction.parameter] = 1;
  place(direction.discrete, layout_.discrete, layout_.coordinates);
  place(direction.coordinates, layout_.coordinates, layout_.previous);
  if (subject == Subject::carried) place(direction.previous, layout_.previous, layout_.end);
  std::copy(point.guesses.begin(), point.guesses.end(), guesses_.begin());
  return (*group.changes)({point.time, point.coordinates, discrete_, point.previous, guesses_});
}

core::Owner Differential::caught_in_jump(const core::Point& point) {
  const std::vector<Var>& variables = groups_[Subject::gaps].variables;
  if (variables.empty()) return core::none<core::Owner>;
  const std::span<const double> values = value(Subject::gaps, point);
  for (std::size_t i = 0; i < values.size(); i += 3) {
    // A comparison and a sign jump at 0, and a floor at every whole number.
    const double whole = std::round(values[i]);
    const double rounding = 8 * core::epsilon * (std::abs(values[i + 1]) + std::abs(whole)) + 1e-190;
    if (std::abs(values[i] - whole) <= rounding && std::abs(values[i + 2]) > 1e-9 * std::abs(whole))
      return mode_->equations().owner(variables[i + 1]);
  }
  return core::none<core::Owner>;
}

bool Differential::prepare(const core::Point& point, double gamma) {
  if (mode_->size() == 0) return false;
  if (!matrix_) matrix_.emplace(mode_);
  if (matrix_->gamma() == gamma && mode_->jacobian().is_constant()) return true;
  matrix_->update(point);
  matrix_->remember_slopes();
  return matrix_->factor(gamma);
}

void Differential::correct(const core::Point& point, Direction& direction, std::span<const double> slope) {
  const std::span<const double> rates = change(Subject::rates, point, direction);
  const std::size_t states = mode_->mode().coordinates.size();
  correction_.resize(rates.size());
  for (std::size_t i = 0; i < rates.size(); ++i) {
    correction_[i] = i < states ? matrix_->gamma() * (rates[i] - (slope.empty() ? 0 : slope[i])) : -rates[i];
  }
  matrix_->solve(correction_);
  for (std::size_t i = 0; i < rates.size(); ++i) direction.coordinates[i] += correction_[i];
}

/// A step of no length moves the algebraic coordinates alone.
constexpr double no_length = 1e-100;

void Differential::restore_constraints(const core::Point& point, std::span<double> coordinates) {
  // Newton's method: one round to find the side of a kink, one to solve there, and two for curvature.
  constexpr int rounds = 4;
  const std::size_t states = mode_->mode().coordinates.size();
  for (int round = 0; round < rounds && coordinates.size() > states && prepare(point, no_length); ++round) {
    const std::span<const double> residuals = value(Subject::rates, point);
    correction_.assign(residuals.size(), 0);
    for (std::size_t i = states; i < residuals.size(); ++i) correction_[i] = -residuals[i];
    matrix_->solve(correction_);
    for (std::size_t i = states; i < residuals.size(); ++i) coordinates[i] += correction_[i];
  }
}

void Differential::complete(const core::Point& point, Direction& direction) {
  const std::ptrdiff_t states = std::ssize(mode_->mode().coordinates);
  if (mode_->size() == mode_->mode().coordinates.size()) return;

  Direction solved = direction;
  if (prepare(point, no_length)) {
    correct(point, solved, {});
  } else {
    std::fill(solved.coordinates.begin(), solved.coordinates.end(), core::not_a_number);
  }
  std::copy(solved.coordinates.begin() + states, solved.coordinates.end(), direction.coordinates.begin() + states);
}

}  // namespace bondsim::solvers

#include "core/src/system/sliding_checks.hpp"

#include "core/src/system/gauge.hpp"
#include "core/src/system/sliding_mode.hpp"
#include "core/src/system/surface_candidates.hpp"

namespace bondsim::core {
namespace {

/// The sides may also differ by this many times what the coordinates' errors can make.
constexpr double agreement_in_errors = 10;

/// Whether the argument of the surface `j` is flat somewhere within this many of the coordinates' errors.
bool has_flat_side(Context& context, std::size_t j, std::span<const double> errors, double reach) {
  Evaluator& evaluator = context.evaluator(context.mode().mode().sliding->margins);
  const std::vector<double>& x = context.state().coordinates;
  for (std::size_t trial = 0; trial < rounding_trials; ++trial) {
    for (const double factor : {reach, -reach}) {
      const std::vector<double> moved = moved_by_errors(x, errors, trial, factor);
      const std::span<const double> margins = evaluator(context.at(context.state().time, moved));
      if (margins[2 * j] + margins[2 * j + 1] == 0) return true;
    }
  }
  return false;
}

}  // namespace

bool sides_agree(Context& context, std::span<const double> errors) {
  const std::vector<Var>& agreements = context.mode().mode().sliding->agreements;
  if (agreements.empty()) return true;
  Gauge values(context, agreements, errors);
  for (std::size_t i = 0; i < values.size(); i += 2) {
    const double excess = std::abs(values[i]) - agreement_share * std::abs(values[i + 1]);
    if (excess > 0 && excess > agreement_in_errors * values.error(i)) return false;
  }
  return true;
}

bool has_lost_gain(Context& context, std::span<const double> errors) {
  Gauge margins(context, context.mode().mode().sliding->margins, errors);
  for (std::size_t j = 0; j < context.state().key.surfaces.size(); ++j) {
    if (margins[2 * j] + margins[2 * j + 1] < margins.error(2 * j) + margins.error(2 * j + 1)) return true;
  }
  return false;
}

bool has_drifted(Context& context, std::span<const double> errors) {
  // There an argument may read algebraic coordinates alone, whose errors are not known.
  if (context.state().key.is_dae) return false;
  if (const std::vector<Var>& rest_speeds = context.mode().mode().sliding->rest_speeds; !rest_speeds.empty()) {
    Gauge speeds(context, rest_speeds, errors);
    for (std::size_t j = 0; j < speeds.size(); ++j) {
      if (speeds[j] != 0 && std::abs(speeds[j]) > speeds.error(j)) return true;
    }
  }
  const std::vector<Surface>& surfaces = context.state().key.surfaces;
  const std::vector<Relation>& relations = context.description().jumps.relations;
  std::vector<Var> variables;
  variables.reserve(surfaces.size());
  for (const Surface& surface : surfaces) variables.push_back(relations[surface.changes[0].relation].argument);
  Gauge arguments(context, variables, errors);
  for (std::size_t j = 0; j < surfaces.size(); ++j) {
    const double distance = std::abs(arguments[j] - level_of(relations[surfaces[j].changes[0].relation], arguments[j]));
    // No moment on one side corrects the distance where the sides have the same speed.
    if (surfaces[j].order > 1 || distance == 0) continue;
    const bool is_near = distance <= arguments.error(j);
    if (has_flat_side(context, j, errors, is_near ? 1 : 2 * flat_offset_in_errors + 1) == is_near) return true;
  }
  return false;
}

}  // namespace bondsim::core

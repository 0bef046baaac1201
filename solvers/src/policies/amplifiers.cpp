#include "solvers/src/policies/amplifiers.hpp"

#include <map>
#include <set>

#include "core/src/equations/analysis.hpp"
#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

/// Examining a model costs about as much as compiling it. Past the first size, only mass action is examined, and not
/// for cycles. A linear model can amplify only through a gain that someone wrote, and is examined up to the second.
constexpr std::size_t most_states_for_cycles = 100;
constexpr std::size_t most_linear_states = 12;
/// Enough to meet, all but surely, a point where three given coordinates are 0 and two others are not.
constexpr std::size_t invasion_samples = 192;
constexpr std::size_t sign_samples = 24;
/// Sizes are sampled over this many decades on either side of 1.
constexpr double sampled_decades = 24;
/// A cycle amplifies if its gain is above 1 by this much. That of a reversible reaction is 1, but for rounding.
constexpr double least_excess_gain = 1e-6;
/// Stands for no loss at all, which cannot be a pivot.
constexpr double least_loss = 1e-100;

/// A matrix with no negative entry off its diagonal, by rows.
using Metzler = std::vector<std::map<std::size_t, double>>;

std::vector<bool> reached_from(const Metzler& matrix, std::size_t first) {
  std::vector<bool> is_reached(matrix.size(), false);
  for (std::vector<std::size_t> waiting{first}; !waiting.empty();) {
    const std::size_t row = waiting.back();
    waiting.pop_back();
    if (is_reached[row]) continue;
    is_reached[row] = true;
    for (const auto& [column, entry] : matrix[row]) waiting.push_back(column);
  }
  return is_reached;
}

/// Such a matrix is stable if and only if elimination meets only negative pivots. Gives the rows of the others.
std::vector<std::size_t> unstable_pivots(Metzler matrix) {
  std::vector<std::size_t> unstable;
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    const double pivot = matrix[k][k];
    if (pivot > 0) unstable.push_back(k);
    if (!(pivot < 0)) continue;
    for (std::size_t i = k + 1; i < matrix.size(); ++i) {
      const auto below = matrix[i].find(k);
      if (below == matrix[i].end()) continue;
      for (auto each = matrix[k].upper_bound(k); each != matrix[k].end(); ++each)
        matrix[i][each->first] -= below->second / pivot * each->second;
    }
  }
  return unstable;
}

class InvasionTest {
 public:
  InvasionTest(const core::Context& context, double start, double span)
      : equations_(context.mode().equations()), state_(context.state()), start_(start), span_(span) {
    for (const core::Coordinate& coordinate : context.mode().mode().coordinates) {
      sides_.push_back(state_.coordinates[rates_.size()] < 0 ? -1 : 1);
      rates_.push_back(core::collapse(equations_, coordinate.rate, core::Constants::as_numbers));
    }
    keeps_side_.assign(rates_.size(), true);
    crosses_.assign(rates_.size(), false);
  }

  std::vector<bool> run() {
    find_sides();
    for (std::size_t sample = 0; sample < invasion_samples; ++sample) invade();
    // A cycle through a state that is driven through 0, as a spring's is, grows from no seed.
    std::vector<bool> grows(rates_.size(), false);
    for (const std::vector<std::size_t>& cycle : cycles_) {
      if (std::ranges::any_of(cycle, [&](std::size_t i) -> bool { return crosses_[i]; })) continue;
      for (const std::size_t i : cycle) grows[i] = true;
    }
    return grows;
  }

 private:
  double uniform() { return (std::abs(core::scatter(draws_++)) - 0.25) / 0.75; }
  double any_sign() { return core::scatter(draws_++) < 0 ? -1 : 1; }
  double any_size() { return std::pow(10.0, decades_ * (2 * uniform() - 1)); }

  [[nodiscard]] bool is_state(core::Var variable) const {
    return equations_.kind(variable) == core::Kind::coordinate && equations_.index(variable) < rates_.size();
  }

  void draw_point() {
    decades_ = sampled_decades * std::pow(uniform(), 2);
    x_.clear();
    for (std::size_t i = 0; i < rates_.size(); ++i)
      x_.push_back((keeps_side_[i] ? sides_[i] : any_sign()) * any_size());
    others_ = {{core::Equations::time, start_ + uniform() * span_}};
  }

  std::span<const double> arguments_of(std::size_t row) {
    arguments_.clear();
    for (const core::Var read : rates_[row].arguments) {
      if (!is_state(read) && !others_.contains(read)) {
        const bool is_discrete = equations_.kind(read) == core::Kind::discrete;
        others_[read] = !is_discrete     ? any_sign() * any_size()
                        : any_sign() > 0 ? state_.discrete[equations_.index(read)]
                                         : std::max(any_sign(), 0.0);
      }
      arguments_.push_back(is_state(read) ? x_[equations_.index(read)] : others_[read]);
    }
    return arguments_;
  }

  /// Whether the rate takes a coordinate that is 0 to the other side.
  bool is_leaving(std::size_t row) {
    const std::span<const double> arguments = arguments_of(row);
    const double inflow = sides_[row] * rates_[row].law.value(arguments);
    return inflow < 0 && -inflow > 2 * rates_[row].law.rounding(arguments);
  }

  /// An amount is sampled on its own side of 0 only: a negative one would turn what it consumes into what it makes.
  void find_sides() {
    for (std::size_t calm = 0; calm < sign_samples; ++calm) {
      draw_point();
      for (std::size_t i = 0; i < rates_.size(); ++i) {
        const double kept = std::exchange(x_[i], 0);
        if (keeps_side_[i] && is_leaving(i)) {
          keeps_side_[i] = false;
          calm = 0;
        }
        x_[i] = kept;
      }
    }
  }

  /// The slopes of a rate in the coordinates that are 0.
  std::map<std::size_t, double> slopes_of(std::size_t row) {
    std::map<std::size_t, double> slopes{{row, -least_loss}};
    const std::span<const double> arguments = arguments_of(row);
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (!is_state(rates_[row].arguments[k]) || arguments[k] != 0) continue;
      const std::size_t column = equations_.index(rates_[row].arguments[k]);
      if (column != row && rates_.size() > most_states_for_cycles) continue;
      const auto [partial, is_new] = partials_.try_emplace({row, k});
      if (is_new) partial->second = rates_[row].law.partial(k);
      const double slope = sides_[row] * sides_[column] * partial->second.value(arguments);
      if (!std::isfinite(slope) && column == row) return {};
      if (slope > 0 && slope > 2 * partial->second.rounding(arguments)) slopes[column] = slope;
      if (slope < 0 && column == row) slopes[row] = (1 + least_excess_gain) * slope;
    }
    return slopes;
  }

  void invade() {
    draw_point();
    const double absent_share = uniform();
    for (double& each : x_) each = uniform() < absent_share ? 0 : each;
    Metzler jacobian(rates_.size());
    for (std::size_t i = 0; i < rates_.size(); ++i) {
      if (x_[i] == 0) jacobian[i] = slopes_of(i);
    }
    const bool has_cycles = rates_.size() <= most_states_for_cycles;
    Metzler transposed(rates_.size());
    for (std::size_t i = 0; i < rates_.size(); ++i) {
      if (!has_cycles && jacobian[i][i] > 0) note_growth({i});
      for (const auto& [column, entry] : jacobian[i]) transposed[column][i] = entry;
    }
    if (!has_cycles) return;
    for (const std::size_t pivot : unstable_pivots(jacobian)) {
      const std::vector<bool> feeds = reached_from(jacobian, pivot);
      const std::vector<bool> is_fed = reached_from(transposed, pivot);
      std::vector<std::size_t> cycle;
      for (std::size_t i = 0; i < rates_.size(); ++i) {
        if (feeds[i] && is_fed[i]) cycle.push_back(i);
      }
      note_growth(std::move(cycle));
    }
  }

  void note_growth(std::vector<std::size_t> cycle) {
    for (const std::size_t row : cycle) crosses_[row] = crosses_[row] || is_leaving(row);
    cycles_.insert(std::move(cycle));
  }

  const core::Equations& equations_;
  const core::ModelState& state_;
  double start_;
  double span_;
  std::vector<core::Collapsed> rates_;
  std::map<std::pair<std::size_t, std::size_t>, core::Expression> partials_;  ///< By rate and argument.
  std::vector<double> sides_;
  std::vector<bool> keeps_side_;
  std::set<std::vector<std::size_t>> cycles_;  ///< The states of each unstable one.
  std::vector<bool> crosses_;                  ///< Where it grows, something else may drive it through 0.

  std::uint64_t draws_ = 0;
  double decades_ = 0;
  std::vector<double> x_;
  std::map<core::Var, double> others_;
  std::vector<double> arguments_;
};

}  // namespace

std::vector<core::StateId> find_amplifiers(const core::Context& context, double start, double span) {
  const core::CompiledMode& mode = context.mode();
  const std::vector<core::Coordinate>& coordinates = mode.mode().coordinates;
  const bool is_linear = mode.program(core::Purpose::rates)->is_linear;
  if (coordinates.size() > (is_linear ? most_linear_states : most_states_for_cycles) && !mode.has_mass_action())
    return {};
  const std::vector<bool> grows = InvasionTest(context, start, span).run();
  std::vector<core::StateId> states;
  for (std::size_t i = 0; i < grows.size(); ++i) {
    if (grows[i]) states.push_back(coordinates[i].state);
  }
  return states;
}

}  // namespace bondsim::solvers

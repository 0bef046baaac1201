#include "solvers/src/runge_kutta/radau_factors.hpp"

#include <optional>

#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

/// Rows are in different units, so each is measured by its largest entry. A pivot is then at least this share of the
/// largest in its column, and is kept until a multiplier is above this. The factors only steer an iteration, so they
/// may lose some digits.
constexpr double least_pivot_share = 0.01;
constexpr double largest_multiplier = 1e5;
constexpr std::size_t most_plans = 4;

/// target −= a b, for four complex numbers each.
[[gnu::always_inline]] inline void subtract_product(StageValues& target, const StageValues& a, const StageValues& b) {
  const Quad real = halves(a)[0] * halves(b)[0] - halves(a)[1] * halves(b)[1];
  const Quad imaginary = halves(a)[0] * halves(b)[1] + halves(a)[1] * halves(b)[0];
  halves(target)[0] -= real;
  halves(target)[1] -= imaginary;
}

[[gnu::always_inline]] inline void multiply_by(StageValues& a, const StageValues& b) {
  const Quad real = halves(a)[0] * halves(b)[0] - halves(a)[1] * halves(b)[1];
  halves(a)[1] = halves(a)[0] * halves(b)[1] + halves(a)[1] * halves(b)[0];
  halves(a)[0] = real;
}

/// Eliminates in place. False if a pivot is 0 or huge, or too small beside an entry below it.
template <typename Plan>
BONDSIM_VECTORISED bool eliminate_shifted(const Plan& plan, StageValues* factors, const double* row_sizes) {
  const auto* updated = plan.updated.data();
  const auto* lines = plan.lines.data();
  for (const auto pivot : plan.pivots) {
    Quad* reciprocal = halves(factors[pivot.at]);
    const Quad scale = 1 / (reciprocal[0] * reciprocal[0] + reciprocal[1] * reciprocal[1]);
    // Far up an exponential the square overflows, and a reciprocal of 0 would make any iterate look solved.
    if (!(scale[0] + scale[1] + scale[2] + scale[3] < core::infinity &&
          std::min({scale[0], scale[1], scale[2], scale[3]}) > 0))
      return false;
    reciprocal[0] *= scale;
    reciprocal[1] *= -scale;
    for (std::size_t below = pivot.at + 1; below < pivot.right; ++below) {
      multiply_by(factors[below], factors[pivot.at]);
      const StageValues multiplier = factors[below];
      // The shifts are alike in size, so the real one speaks for all.
      if (!(std::abs(multiplier[0]) * row_sizes[pivot.row] <= largest_multiplier * row_sizes[lines[below]]))
        return false;
      for (std::size_t right = pivot.right; right < pivot.end; ++right)
        subtract_product(factors[*updated++], multiplier, factors[right]);
    }
  }
  return true;
}

/// Leaves each unknown in the row of its pivot.
template <typename Plan>
BONDSIM_VECTORISED void substitute_shifted(const Plan& plan, const StageValues* factors, StageValues* work) {
  const auto* lines = plan.lines.data();
  for (const auto pivot : plan.pivots) {
    for (std::size_t below = pivot.at + 1; below < pivot.right; ++below)
      subtract_product(work[lines[below]], factors[below], work[pivot.row]);
  }
  for (std::size_t k = plan.pivots.size(); k-- > 0;) {
    const auto pivot = plan.pivots[k];
    for (std::size_t right = pivot.right; right < pivot.end; ++right)
      subtract_product(work[pivot.row], factors[right], work[lines[right]]);
    multiply_by(work[pivot.row], factors[pivot.at]);
  }
}

}  // namespace

/// Chooses pivots by Markowitz's rule, the least fill among those that are large enough, on the matrix of the real
/// shift. The algebraic columns go first: their faint slopes would be lost beside what eliminating a state adds.
class RadauFactors::Planner {
 public:
  Planner(const RadauFactors& owner, std::span<const double> jacobian, double shift)
      : owner_(owner), cell_at_(owner.size_ * owner.size_, absent), rows_(owner.size_), columns_(owner.size_) {
    const auto add = [&](Index row, Index column, double value) {
      plan_.sources.push_back(cell(row, column));
      values_[plan_.sources.back()] += value / owner.row_sizes_[row];
    };
    for (std::size_t i = 0; i < jacobian.size(); ++i) add(owner.places_[i].row, owner.places_[i].column, -jacobian[i]);
    for (Index i = 0; i < owner.states_; ++i) add(i, i, shift);
    for (Index i = 0; i < owner.size_; ++i) open_.push_back(i);
  }

  /// None if the matrix is singular.
  std::optional<Plan> run() {
    while (!open_.empty()) {
      const std::optional<core::Lu::Place> pivot = choose();
      if (!pivot) return std::nullopt;
      eliminate(pivot->row, pivot->column);
    }
    std::vector<Index> entry_of(stored_.size());
    for (Index entry = 0; entry < stored_.size(); ++entry) entry_of[stored_[entry]] = entry;
    for (std::vector<Index>* cells : {&plan_.sources, &plan_.updated}) {
      for (Index& each : *cells) each = entry_of[each];
    }
    std::vector<Index> row_of(owner_.size_);
    for (const Pivot& pivot : plan_.pivots) row_of[pivot.column] = pivot.row;
    for (const Pivot& pivot : plan_.pivots) {
      for (Index right = pivot.right; right < pivot.end; ++right) plan_.lines[right] = row_of[plan_.lines[right]];
    }
    return std::move(plan_);
  }

 private:
  static constexpr Index absent = ~Index{0};

  /// The number of an entry, which fills in if it is new.
  Index cell(Index row, Index column) {
    Index& found = cell_at_[row * owner_.size_ + column];
    if (found != absent) return found;
    rows_[row].push_back(column);
    columns_[column].push_back(row);
    values_.push_back(0);
    return found = static_cast<Index>(values_.size() - 1);
  }

  [[nodiscard]] std::optional<core::Lu::Place> choose() const {
    std::optional<core::Lu::Place> best;
    double least_cost = core::infinity;
    for (const Index column : open_) {
      if (column < owner_.states_ && open_.back() >= owner_.states_) continue;
      const auto size_at = [&](Index row) { return std::abs(values_[cell_at_[row * owner_.size_ + column]]); };
      double largest = 0;
      for (const Index row : columns_[column]) largest = std::max(largest, size_at(row));
      for (const Index row : columns_[column]) {
        const double share = size_at(row) / largest;
        const double cost = static_cast<double>((rows_[row].size() - 1) * (columns_[column].size() - 1)) - share / 2;
        if (!(share >= least_pivot_share && cost < least_cost)) continue;
        least_cost = cost;
        best = {row, column};
      }
    }
    return best;
  }

  void eliminate(Index row, Index column) {
    const auto store = [&](Index i, Index j, Index line) {
      stored_.push_back(cell(i, j));
      plan_.lines.push_back(line);
    };
    const auto count = [&] { return static_cast<Index>(stored_.size()); };
    Pivot pivot{row, column, count(), 0, 0};
    store(row, column, row);
    std::erase(open_, column);
    std::erase(rows_[row], column);
    std::erase(columns_[column], row);
    for (const Index i : columns_[column]) {
      store(i, column, i);
      std::erase(rows_[i], column);
    }
    pivot.right = count();
    for (const Index j : rows_[row]) {
      store(row, j, j);
      std::erase(columns_[j], row);
    }
    pivot.end = count();
    for (Index below = pivot.at + 1; below < pivot.right; ++below) {
      const double multiplier = values_[stored_[below]] / values_[stored_[pivot.at]];
      for (Index right = pivot.right; right < pivot.end; ++right) {
        plan_.updated.push_back(cell(plan_.lines[below], plan_.lines[right]));
        values_[plan_.updated.back()] -= multiplier * values_[stored_[right]];
      }
    }
    plan_.pivots.push_back(pivot);
  }

  const RadauFactors& owner_;
  Plan plan_;
  std::vector<Index> cell_at_;
  std::vector<double> values_;               ///< Of each cell.
  std::vector<Index> stored_;                ///< The cell of each entry of the factors.
  std::vector<std::vector<Index>> rows_;     ///< The open columns in which each has a cell.
  std::vector<std::vector<Index>> columns_;  ///< The open rows, likewise.
  std::vector<Index> open_;                  ///< The columns without a pivot, in order.
};

bool RadauFactors::factor(std::span<const double> jacobian, const StageValues& shifts) {
  for (std::size_t i = 0; i < size_; ++i) row_sizes_[i] = i < states_ ? shifts[0] : 0;
  for (std::size_t i = 0; i < jacobian.size(); ++i) {
    double& size = row_sizes_[places_[i].row];
    size = std::max(size, std::abs(jacobian[i]));
  }
  for (auto plan = plans_.begin(); plan != plans_.end(); ++plan) {
    if (!follow(*plan, jacobian, shifts)) continue;
    std::rotate(plans_.begin(), plan, plan + 1);
    return true;
  }
  std::optional<Plan> plan = Planner(*this, jacobian, shifts[0]).run();
  if (!plan) return false;
  if (plans_.size() == most_plans) plans_.pop_back();
  return follow(*plans_.insert(plans_.begin(), std::move(*plan)), jacobian, shifts);
}

bool RadauFactors::follow(const Plan& plan, std::span<const double> jacobian, const StageValues& shifts) {
  factors_.assign(plan.lines.size(), {});
  for (std::size_t i = 0; i < states_; ++i) factors_[plan.sources[jacobian.size() + i]] = shifts;
  for (std::size_t i = 0; i < jacobian.size(); ++i) halves(factors_[plan.sources[i]])[0] -= jacobian[i];
  return eliminate_shifted(plan, factors_.data(), row_sizes_.data());
}

void RadauFactors::solve(std::span<StageValues> b) {
  std::fill(std::copy(b.begin(), b.end(), work_.begin()), work_.end(), StageValues{});
  substitute_shifted(plans_.front(), factors_.data(), work_.data());
  for (const Pivot& pivot : plans_.front().pivots) {
    if (pivot.column < b.size()) b[pivot.column] = work_[pivot.row];
  }
}

void RadauFactors::solve_real(std::span<double> b) {
  const Plan& plan = plans_.front();
  real_work_.resize(size_);
  std::fill(std::copy(b.begin(), b.end(), real_work_.begin()), real_work_.end(), 0.0);
  for (const Pivot& pivot : plan.pivots) {
    const double known = real_work_[pivot.row];
    for (std::size_t below = pivot.at + 1; below < pivot.right; ++below)
      real_work_[plan.lines[below]] -= factors_[below][0] * known;
  }
  for (std::size_t k = size_; k-- > 0;) {
    const Pivot& pivot = plan.pivots[k];
    double sum = real_work_[pivot.row];
    for (std::size_t right = pivot.right; right < pivot.end; ++right)
      sum -= factors_[right][0] * real_work_[plan.lines[right]];
    real_work_[pivot.row] = sum * factors_[pivot.at][0];
    if (pivot.column < b.size()) b[pivot.column] = real_work_[pivot.row];
  }
}

}  // namespace bondsim::solvers

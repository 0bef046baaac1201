#pragma once

#include <cstdint>
#include <vector>

#include "core/src/program/lu.hpp"
#include "solvers/src/runge_kutta/radau_tableau.hpp"

namespace bondsim::solvers {

/// The LU factors of σ M − J for four complex shifts σ at once, where M is 1 in the rows of the states and 0 in the
/// rest. The four share their pivots, so one list of operations serves all, each on a vector of four. The list follows
/// the sparse pattern, and is made again when a pivot has become too small.
class RadauFactors {
 public:
  /// `places` are those of J, and must outlive this.
  RadauFactors(std::size_t size, std::size_t states, std::span<const core::Lu::Place> places)
      : size_(size), states_(states), places_(places), work_(size), row_sizes_(size) {}

  /// Takes a value of J for each place. False if a matrix is singular.
  [[nodiscard]] bool factor(std::span<const double> jacobian, const StageValues& shifts);
  /// Replaces b by the solutions. Rows that b lacks count as 0.
  void solve(std::span<StageValues> b);
  /// The same for the first shift alone, which must be real.
  void solve_real(std::span<double> b);

 private:
  using Index = std::uint32_t;

  /// The entries of the factors are stored pivot by pivot: its reciprocal, those below it, then those to its right.
  struct Pivot {
    Index row;
    Index column;
    Index at;
    Index right;
    Index end;
  };
  /// One choice of pivots, and the operations that follow from it.
  struct Plan {
    std::vector<Pivot> pivots;
    std::vector<Index> lines;    ///< Each entry's row; to the right of a pivot, the row of its column's pivot.
    std::vector<Index> sources;  ///< The entry of each place of J, and then of each shift.
    std::vector<Index> updated;  ///< The entry that each multiply-and-subtract changes.
  };
  class Planner;

  bool follow(const Plan& plan, std::span<const double> jacobian, const StageValues& shifts);

  std::size_t size_;
  std::size_t states_;
  std::span<const core::Lu::Place> places_;
  std::vector<Plan> plans_;  ///< That of the factors, then earlier ones: diodes come back to the same states.
  std::vector<StageValues> factors_;
  std::vector<StageValues> work_;
  std::vector<double> real_work_;
  std::vector<double> row_sizes_;
};

}  // namespace bondsim::solvers

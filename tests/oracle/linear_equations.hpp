#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tests/oracle/number.hpp"

namespace bondsim::oracle {

/// The coefficients of a sum of variables.
using Row = std::vector<Number>;

/// Homogeneous equations `row · variables = 0`, kept solved by dense Gauss–Jordan elimination.
///
/// The variables come in consecutive groups, and each equation is solved for a variable of the earliest group that
/// is left in it. A variable therefore depends only on free variables of its own group and of later ones.
class LinearEquations {
 public:
  explicit LinearEquations(std::vector<std::size_t> group_sizes);

  /// A row of zeros, one for each variable.
  [[nodiscard]] Row blank_row() const { return Row(solved_.size()); }
  /// Adds an equation. Returns whether it says anything new.
  bool add(Row equation);

  [[nodiscard]] bool is_free(std::size_t variable) const { return !solved_[variable]; }
  /// The variable as a sum of the free variables.
  [[nodiscard]] Row solution(std::size_t variable) const;
  /// Whether the variable depends on a free one of the first group.
  [[nodiscard]] bool is_open(std::size_t variable) const;

 private:
  [[nodiscard]] std::optional<std::size_t> choose_pivot(const Row& equation) const;

  std::vector<std::size_t> group_sizes_;
  std::vector<std::optional<Row>> solved_;  // By variable: its equation, in which it has the coefficient 1.
};

}  // namespace bondsim::oracle

#include "tests/oracle/linear_equations.hpp"

#include <numeric>
#include <utility>

namespace bondsim::oracle {
namespace {

void eliminate(std::size_t variable, const Row& its_equation, Row& target) {
  const Number factor = target[variable];
  if (factor.is_zero()) return;
  for (std::size_t i = 0; i < target.size(); ++i) {
    if (!its_equation[i].is_zero()) target[i] = target[i] - factor * its_equation[i];
  }
}

}  // namespace

LinearEquations::LinearEquations(std::vector<std::size_t> group_sizes)
    : group_sizes_(std::move(group_sizes)), solved_(std::reduce(group_sizes_.begin(), group_sizes_.end())) {}

bool LinearEquations::add(Row equation) {
  for (std::size_t variable = 0; variable < solved_.size(); ++variable) {
    if (solved_[variable]) eliminate(variable, *solved_[variable], equation);
  }
  const std::optional<std::size_t> pivot = choose_pivot(equation);
  if (!pivot) return false;

  const Number scale = equation[*pivot].inverse();
  for (Number& coefficient : equation) {
    if (!coefficient.is_zero()) coefficient = coefficient * scale;
  }
  for (std::optional<Row>& other : solved_) {
    if (other) eliminate(*pivot, equation, *other);
  }
  solved_[*pivot] = std::move(equation);
  return true;
}

Row LinearEquations::solution(std::size_t variable) const {
  Row sum = blank_row();
  sum[variable] = Number(1);
  if (solved_[variable]) eliminate(variable, *solved_[variable], sum);
  return sum;
}

bool LinearEquations::is_open(std::size_t variable) const {
  const Row sum = solution(variable);
  for (std::size_t i = 0; i < group_sizes_.front(); ++i) {
    if (!sum[i].is_zero()) return true;
  }
  return false;
}

std::optional<std::size_t> LinearEquations::choose_pivot(const Row& equation) const {
  std::size_t variable = 0;
  for (const std::size_t size : group_sizes_) {
    std::optional<std::size_t> largest;
    for (const std::size_t end = variable + size; variable < end; ++variable) {
      if (equation[variable].is_zero()) continue;
      if (!largest || magnitude(equation[variable].value()) > magnitude(equation[*largest].value())) largest = variable;
    }
    if (largest) return largest;
  }
  return std::nullopt;
}

}  // namespace bondsim::oracle

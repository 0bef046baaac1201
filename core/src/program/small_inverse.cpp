#include "core/src/program/small_inverse.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/support/numbers.hpp"

namespace bondsim::core {
namespace {

/// An inverse is dense. Beyond this size, sparse factors cost less.
constexpr std::size_t largest_inverted = 16;
/// The rounding of the entries comes back in the solution this many times over, which is about the 1e-14 at which
/// refinement ends. Refinement does better on a worse matrix, as its residuals come from the laws and not the entries.
constexpr double worst_inverted_condition = 100;
/// Of the power iteration for the condition. Each gives an upper bound.
constexpr int condition_rounds = 4;
/// Each entry of A X − I is within this many roundings of its terms, or else pivoting has lost the small entries of X.
constexpr double inverse_roundings = 4;

/// Bounds the spectral radius of |A⁻¹| |A|, which no scaling of rows or columns changes.
double condition_in_best_units(std::size_t size, std::span<const Lu::Place> places, std::span<const double> entries,
                               std::span<const double> inverse) {
  std::vector<double> x(size, 1.0);
  std::vector<double> y(size);
  double bound = 0;
  for (int round = 0; round < condition_rounds; ++round) {
    std::fill(y.begin(), y.end(), 0.0);
    for (std::size_t k = 0; k < places.size(); ++k) y[places[k].row] += std::abs(entries[k]) * x[places[k].column];
    bound = 0;
    for (std::size_t i = 0; i < size; ++i) {
      double next = 0;
      for (std::size_t j = 0; j < size; ++j) next += std::abs(inverse[i * size + j]) * y[j];
      if (!std::isfinite(next)) return infinity;
      bound = std::max(bound, next / std::exchange(x[i], next));
    }
  }
  return bound;
}

}  // namespace

std::optional<std::vector<double>> small_inverse(std::size_t size, std::span<const Lu::Place> places,
                                                 std::span<const double> entries) {
  if (size > largest_inverted) return std::nullopt;
  const std::unique_ptr<Lu> lu = Lu::create(size, places);
  if (!lu->factor(entries)) return std::nullopt;
  std::vector<double> inverse(size * size);
  std::vector<long double> residual(size);
  std::vector<double> magnitude(size);
  std::vector<double> correction(size);
  for (std::size_t column = 0; column < size; ++column) {
    // A solve from 0, a refinement in extended precision, and a last residual to check.
    for (int solves = 0; solves <= 2; ++solves) {
      for (std::size_t i = 0; i < size; ++i) residual[i] = magnitude[i] = i == column ? 1 : 0;
      for (std::size_t k = 0; k < places.size() && solves > 0; ++k) {
        const double x = inverse[places[k].column * size + column];
        residual[places[k].row] -= static_cast<long double>(entries[k]) * x;
        magnitude[places[k].row] += std::abs(entries[k] * x);
      }
      std::transform(residual.begin(), residual.end(), correction.begin(),
                     [](long double each) { return static_cast<double>(each); });
      if (solves == 2) break;
      lu->solve(correction);
      for (std::size_t i = 0; i < size; ++i) inverse[i * size + column] += correction[i];
    }
    for (std::size_t i = 0; i < size; ++i) {
      if (!(std::abs(correction[i]) <= inverse_roundings * epsilon * magnitude[i])) return std::nullopt;
    }
  }
  if (condition_in_best_units(size, places, entries, inverse) > worst_inverted_condition) return std::nullopt;
  return inverse;
}

}  // namespace bondsim::core

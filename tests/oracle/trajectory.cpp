#include "tests/oracle/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace bondsim::oracle {
namespace {

constexpr double largest_stiffness = 1e12;
constexpr double longest_ringing = 20;

/// A without the sources.
Matrix unforced(const StateSpace& space) {
  Matrix a = space.a;
  a.resize(space.order);
  for (Vector& row : a) row.resize(space.order);
  return a;
}

Series evaluate(const Probe& probe, const std::vector<Vector>& rows, const std::vector<Vector>& samples) {
  Series series;
  for (const Vector& x : rows) series.rows.push_back(static_cast<double>(dot(probe.weights, x)));
  for (const Vector& x : samples) {
    series.peak = std::max(series.peak, std::abs(static_cast<double>(dot(probe.weights, x))));
  }
  for (std::size_t i = 0; i < probe.weights.size(); ++i) {
    Wide peak = 0;
    for (const Vector& x : samples) peak = std::max(peak, magnitude(x[i]));
    series.terms += static_cast<double>(magnitude(probe.weights[i]) * peak);
  }
  return series;
}

}  // namespace

std::vector<Series> propagate(const LinearGraph& graph, const StateSpace& space) {
  const std::vector<Matrix> exponentials =
      doubling_exponentials(space.a, Number(graph.stop).value() / (2 * row_intervals));
  const Matrix& half_interval = exponentials.back();

  std::vector<Vector> samples;
  const auto sample_transient = [&](const Vector& x) {
    samples.push_back(x);
    for (const Matrix& exponential : exponentials) samples.push_back(exponential * x);
  };

  std::vector<Vector> rows{space.initial};
  sample_transient(space.initial);
  for (std::size_t row = 0; row < row_intervals; ++row) {
    Vector midway = half_interval * rows.back();
    if (row == last_row_before_step) {
      for (std::size_t i = 0; i < midway.size(); ++i) midway[i] += space.jump[i];
      sample_transient(midway);
    }
    rows.push_back(half_interval * midway);
    samples.push_back(rows.back());
  }

  std::vector<Series> all;
  for (const Probe& probe : space.probes) all.push_back(evaluate(probe, rows, samples));
  return all;
}

double stiffness(const LinearGraph& graph, const StateSpace& space) {
  return norm(unforced(space)) * static_cast<double>(Number(graph.stop).value());
}

double tractable_span(const StateSpace& space, double wanted) {
  const Matrix a = unforced(space);
  const double span = norm(a) * wanted > largest_stiffness ? largest_stiffness / norm(a) : wanted;
  const std::vector<Matrix> exponentials = doubling_exponentials(a, span);
  double time = std::ldexp(span, 1 - static_cast<int>(exponentials.size()));
  for (const Matrix& exponential : exponentials) {
    // |λt·exp(λt)| stays under 1 for a mode that decays, and counts the radians of one that rings.
    if (norm(a * exponential) * time > longest_ringing) return time / 2;
    time *= 2;
  }
  return span;
}

}  // namespace bondsim::oracle

#include "solvers/src/runge_kutta/radau_tableau.hpp"

#include <numbers>

#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

using LongComplex = std::complex<long double>;
using LongMatrix = std::vector<std::vector<LongComplex>>;

/// The Legendre polynomial of this degree on [0, 1].
template <typename Number>
Number shifted_legendre(std::size_t degree, Number x) {
  Number before = 0;
  Number value = 1;
  for (std::size_t k = 0; k < degree; ++k) {
    const auto n = static_cast<long double>(k);
    const Number next = ((2 * n + 1) * (x + x - 1.0L) * value - n * before) / (n + 1);
    before = value;
    value = next;
  }
  return value;
}

/// All roots of a polynomial with the leading coefficient 1, by Weierstrass's simultaneous iteration.
template <typename Polynomial>
std::vector<LongComplex> monic_roots(std::size_t degree, long double radius, const Polynomial& polynomial) {
  constexpr int most_rounds = 100;
  constexpr long double last_correction = 1e-11L;  // The next would be its square.
  std::vector<LongComplex> roots;
  for (std::size_t k = 0; k < degree; ++k)
    roots.push_back(std::polar(radius, (2 * std::numbers::pi_v<long double> * static_cast<long double>(k) + 1) /
                                           static_cast<long double>(degree)));
  bool is_done = false;
  for (int round = 0; round < most_rounds && !is_done; ++round) {
    is_done = true;
    for (LongComplex& root : roots) {
      LongComplex product = 1;
      for (const LongComplex& other : roots) product *= &other == &root ? 1 : root - other;
      const LongComplex correction = polynomial(root) / product;
      root -= correction;
      is_done = is_done && std::norm(correction) < last_correction * last_correction;
    }
  }
  return roots;
}

/// By Gauss–Jordan elimination.
LongMatrix inverted(LongMatrix matrix) {
  const std::size_t size = matrix.size();
  LongMatrix inverse(size, std::vector<LongComplex>(size));
  for (std::size_t k = 0; k < size; ++k) inverse[k][k] = 1;
  for (std::size_t k = 0; k < size; ++k) {
    std::size_t best = k;
    for (std::size_t i = k; i < size; ++i) best = std::norm(matrix[i][k]) > std::norm(matrix[best][k]) ? i : best;
    std::swap(matrix[k], matrix[best]);
    std::swap(inverse[k], inverse[best]);
    const LongComplex reciprocal = 1.0L / matrix[k][k];
    for (LongMatrix* side : {&matrix, &inverse}) {
      for (LongComplex& entry : (*side)[k]) entry *= reciprocal;
    }
    for (std::size_t i = 0; i < size; ++i) {
      const LongComplex multiplier = i == k ? 0 : matrix[i][k];
      for (std::size_t j = 0; j < size; ++j) {
        matrix[i][j] -= multiplier * matrix[k][j];
        inverse[i][j] -= multiplier * inverse[k][j];
      }
    }
  }
  return inverse;
}

void find_radau_nodes(RadauTableau& tableau) {
  const std::size_t s = tableau.stages;
  long double leading = 1;  // (2s)! / s!²
  for (std::size_t k = 1; k <= s; ++k) leading *= static_cast<long double>(s + k) / static_cast<long double>(k);
  std::vector<double>& nodes = tableau.rule.nodes = {0};
  for (const LongComplex root : monic_roots(
           s, 1, [&](LongComplex x) { return (shifted_legendre(s, x) - shifted_legendre(s - 1, x)) / leading; }))
    nodes.push_back(static_cast<double>(root.real()));
  std::ranges::sort(nodes);
  nodes.back() = 1;
  double widest = 0;
  for (std::size_t j = 0; j < s; ++j) {
    double product = 1;
    for (const double node : nodes) product *= node == nodes[j + 1] ? 1 : nodes[j + 1] - node;
    tableau.nodes[j] = nodes[j + 1];
    tableau.basis_scales[j] = 1 / product;
    if (nodes[j + 1] - nodes[j] > widest) tableau.probe = (nodes[j] + nodes[j + 1]) / 2;
    widest = std::max(widest, nodes[j + 1] - nodes[j]);
  }
}

/// The eigenvalues of A⁻¹ are the poles of the stability function, which is Padé's (s − 1, s) approximant to exp.
std::vector<LongComplex> radau_eigenvalues(std::size_t s) {
  const auto stages = static_cast<long double>(s);
  std::vector<LongComplex> values = monic_roots(s, 2 * stages, [&](LongComplex z) {
    LongComplex sum = 1;
    long double coefficient = 1;
    for (long double j = stages; j > 0; --j) sum = sum * z + (coefficient *= -j * (2 * stages - j) / (stages - j + 1));
    return sum;
  });
  std::ranges::sort(values, {}, [](LongComplex value) { return value.imag(); });
  values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(s / 2));
  values[0].imag(0);
  return values;
}

/// An eigenvector holds the stages of a polynomial u with u(0) = 0, for which u′ − λ u is 0 at the nodes. So u is the
/// sum of M⁽ᵏ⁾ / λᵏ, where M has the nodes for its roots.
std::vector<LongComplex> radau_eigenvector(const RadauTableau& tableau, LongComplex eigenvalue) {
  std::vector<LongComplex> vector;
  for (std::size_t i = 0; i < tableau.stages; ++i) {
    std::vector<long double> taylor(tableau.stages + 1);  // Of M, about this node.
    taylor[0] = 1;
    for (std::size_t j = 0; j < tableau.stages; ++j) {
      for (std::size_t k = taylor.size(); k-- > 0;)
        taylor[k] = taylor[k] * (tableau.nodes[i] - tableau.nodes[j]) + (k > 0 ? taylor[k - 1] : 0);
    }
    LongComplex sum = 0;
    for (std::size_t k = tableau.stages; k > 0; --k) sum = (sum + taylor[k]) * static_cast<long double>(k) / eigenvalue;
    vector.push_back(sum);
  }
  return vector;
}

void diagonalise_radau(RadauTableau& tableau) {
  const std::size_t s = tableau.stages;
  const std::vector<LongComplex> values = radau_eigenvalues(s);
  tableau.eigenvalues.fill(static_cast<double>(values[0].real()));
  // The stages are the sum of Re(v w) over the systems, each with its eigenvector v and its unknown w.
  LongMatrix columns(s);
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < values.size(); ++k) {
    tableau.eigenvalues[k] = std::complex<double>(values[k]);
    const std::vector<LongComplex> vector = radau_eigenvector(tableau, values[k]);
    for (std::size_t i = 0; i < s; ++i) {
      columns[i].emplace_back(vector[i].real());
      if (k > 0) columns[i].emplace_back(-vector[i].imag());
    }
    places.push_back(k);
    if (k > 0) places.push_back(k + RadauTableau::systems);
  }
  const LongMatrix inverse = inverted(columns);
  for (std::size_t i = 0; i < s; ++i) {
    for (std::size_t k = 0; k < s; ++k) {
      tableau.from_systems[places[k]][i] = static_cast<double>(columns[i][k].real());
      tableau.to_systems[i][places[k]] = static_cast<double>(inverse[k][i].real());
    }
  }
}

void find_stage_weights(StageRule& rule) {
  const std::size_t s = rule.nodes.size() - 1;
  LongMatrix values(s + 1);
  for (std::size_t i = 0; i <= s; ++i) {
    for (std::size_t degree = 0; degree <= s; ++degree)
      values[i].emplace_back(shifted_legendre<long double>(degree, rule.nodes[i]));
  }
  const LongMatrix coefficients = inverted(values);
  for (std::size_t i = 0; i <= s; ++i) {
    const auto of = [&](std::size_t degree) { return static_cast<double>(coefficients[degree][i].real()); };
    // The mean says nothing about the decay, so 3 stages make do with three coefficients.
    rule.weights.push_back(s > 3 ? std::array{of(0), of(s), of(s - 1), of(s - 2), of(s - 3)}
                                 : std::array{of(0), of(3), 0.0, of(2), of(1)});
  }
}

RadauTableau computed_tableau(std::size_t stages) {
  RadauTableau tableau;
  tableau.stages = stages;
  find_radau_nodes(tableau);
  for (std::size_t i = 0; i < stages; ++i) {
    const StageValues row = tableau.slope_basis(tableau.nodes[i]);
    for (std::size_t j = 0; j < stages; ++j) tableau.slopes[j][i] = row[j];
  }
  tableau.start_slope = tableau.slope_basis(0);
  tableau.probe_value = tableau.basis(tableau.probe);
  tableau.probe_slope = tableau.slope_basis(tableau.probe);
  diagonalise_radau(tableau);
  find_stage_weights(tableau.rule);
  return tableau;
}

template <std::size_t Stages>
const RadauTableau& cached_tableau() {
  static const RadauTableau tableau = computed_tableau(Stages);
  return tableau;
}

}  // namespace

BONDSIM_VECTORISED void map_stages(const StageMatrix& matrix, std::span<const StageValues> in,
                                   std::span<StageValues> out) {
  for (std::size_t i = 0; i < in.size(); ++i) {
    Quad low{};
    Quad high{};
    for (std::size_t j = 0; j < matrix.size(); ++j) {
      low += halves(matrix[j])[0] * in[i][j];
      high += halves(matrix[j])[1] * in[i][j];
    }
    halves(out[i])[0] = low;
    halves(out[i])[1] = high;
  }
}

const RadauTableau& RadauTableau::of(std::size_t stages) {
  return stages == 3 ? cached_tableau<3>() : stages == 5 ? cached_tableau<5>() : cached_tableau<most_stages>();
}

StageValues RadauTableau::basis(double share) const {
  StageValues weights{};
  double before = share;
  for (std::size_t j = 0; j < stages; before *= share - nodes[j++]) weights[j] = basis_scales[j] * before;
  double after = 1;
  for (std::size_t j = stages; j-- > 0; after *= share - nodes[j]) weights[j] *= after;
  return weights;
}

StageValues RadauTableau::slope_basis(double share) const {
  // The product rule, on the factors before each node's own and on those after it.
  StageValues before{};
  StageValues weights{};
  double value = share;
  double slope = 1;
  for (std::size_t j = 0; j < stages; ++j) {
    before[j] = value;
    weights[j] = slope;
    slope = slope * (share - nodes[j]) + value;
    value *= share - nodes[j];
  }
  value = 1;
  slope = 0;
  for (std::size_t j = stages; j-- > 0;) {
    weights[j] = basis_scales[j] * (weights[j] * value + before[j] * slope);
    slope = slope * (share - nodes[j]) + value;
    value *= share - nodes[j];
  }
  return weights;
}

}  // namespace bondsim::solvers

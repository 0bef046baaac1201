#include "solvers/src/linear/response.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "solvers/src/linear/dense.hpp"
#include "solvers/src/linear/sparse.hpp"

namespace bondsim {
namespace solvers {
namespace {

using Complex = std::complex<double>;

/// About the largest magnitude of an eigenvalue of the map `apply`, by the power method.
template <typename Apply>
double growth_rate(std::size_t size, const Apply& apply) {
  constexpr int rounds = 24;
  std::vector<Real> x = arbitrary_vector(size);
  Real logarithm = 0;
  for (int round = -rounds; round < rounds; ++round) {
    x = apply(x);
    Real largest = 0;
    for (const Real value : x) largest = std::max(largest, std::abs(value));
    if (!(largest > 0 && std::isfinite(largest))) return 0;
    for (Real& value : x) value /= largest;
    if (round >= 0) logarithm += std::log(largest);
  }
  return static_cast<double>(std::exp(logarithm / rounds));
}

/// About the least and the largest magnitude of a pole; the least is no less than `floor` times the largest.
std::pair<double, double> estimate_pole_range(const Sparse& a, double floor) {
  const std::size_t size = rows_of(a);
  std::vector<Coefficient> entries = coefficients_of(a);
  const double largest = growth_rate(size, [&](const std::vector<Real>& x) {
    std::vector<Real> y(size);
    add_product(entries, x, y);
    return y;
  });
  if (largest == 0) return {1, 1};
  for (std::size_t i = 0; i < size; ++i) entries.push_back({i, i, -floor * largest});
  SparseSolver shifted(size, std::move(entries));
  const double inverse =
      shifted.factor() ? growth_rate(size, [&](const std::vector<Real>& x) { return shifted.solve(x); }) : 0;
  return {std::clamp(inverse > 0 ? 1 / inverse : 0, floor * largest, largest), largest};
}

/// iω − A as a real matrix, with each real part next to its imaginary part. The entries for ω come first.
std::vector<Coefficient> doubled(const Sparse& a) {
  std::vector<Coefficient> entries;
  for (std::size_t i = 0; i < 2 * rows_of(a); ++i) entries.push_back({i, i ^ 1U, 0});
  for (const auto& [row, column, value] : coefficients_of(a))
    entries.insert(entries.end(), {{2 * row, 2 * column, -value}, {2 * row + 1, 2 * column + 1, -value}});
  return entries;
}

class Response {
 public:
  explicit Response(const StateSpace& system)
      : states_(rows_of(system.a)),
        outputs_(system.d.rows()),
        inputs_(system.d.cols()),
        solver_(2 * states_, doubled(system.a)),
        b_(coefficients_of(system.b)),
        c_(coefficients_of(system.c)),
        d_{coefficients_of(system.d)} {
    for (Coefficient& entry : b_) entry.row *= 2;
    for (const Sparse& matrix : system.d_derivatives) d_.push_back(coefficients_of(matrix));
  }

  Eigen::MatrixXcd at(double frequency) {
    for (std::size_t i = 0; i < 2 * states_; ++i) solver_.coefficients()[i].value = i % 2 == 0 ? -frequency : frequency;
    if (!solver_.factor())
      return Eigen::MatrixXcd::Constant(outputs_, inputs_, {core::not_a_number, core::not_a_number});
    Eigen::MatrixXcd result(outputs_, inputs_);
    for (Eigen::Index input = 0; input < inputs_; ++input) {
      const std::vector<Real> x = solver_.solve(dense_column(b_, 2 * states_, static_cast<std::size_t>(input)));
      std::vector<std::complex<Real>> y(static_cast<std::size_t>(outputs_));
      for (const auto& [row, column, value] : c_) y[row] += value * std::complex(x[2 * column], x[2 * column + 1]);
      std::complex<Real> power = 1;
      for (const std::vector<Coefficient>& matrix : d_) {
        const std::vector<Real> direct = dense_column(matrix, y.size(), static_cast<std::size_t>(input));
        for (std::size_t row = 0; row < y.size(); ++row) y[row] += direct[row] * power;
        power *= std::complex<Real>(0, frequency);
      }
      for (Eigen::Index row = 0; row < outputs_; ++row) result(row, input) = Complex(y[static_cast<std::size_t>(row)]);
    }
    return result;
  }

 private:
  std::size_t states_;
  Eigen::Index outputs_;
  Eigen::Index inputs_;
  SparseSolver solver_;
  std::vector<Coefficient> b_;
  std::vector<Coefficient> c_;
  std::vector<std::vector<Coefficient>> d_;  ///< D, D₁, …
};

/// The poles and zeros in the upper half-plane, but for those at 0.
std::vector<Complex> corners_of(const LinearAnalysis& analysis) {
  std::vector<Complex> corners = analysis.poles.value_or(std::vector<Complex>());
  for (std::size_t row = 0; analysis.transfer && row < analysis.transfer->size(); ++row) {
    for (const TransferFunction& each : (*analysis.transfer)[row])
      corners.insert(corners.end(), each.zeros.begin(), each.zeros.end());
  }
  std::erase_if(corners, [](Complex root) { return root.imag() < 0 || root == 0.0; });
  return corners;
}

}  // namespace

std::optional<Eigen::MatrixXd> static_gain(const StateSpace& system) {
  const std::size_t states = rows_of(system.a);
  const std::size_t outputs = rows_of(system.d);
  const std::vector<SparseSolver> solvers =
      factor_variants(states, [&](std::size_t variant) { return coefficients_of(system.a, variant); });
  if (solvers.empty()) return std::nullopt;
  Variants<std::vector<Coefficient>> b;
  Variants<std::vector<Coefficient>> c;
  for (std::size_t variant = 0; variant < variant_count; ++variant) {
    b.at(variant) = coefficients_of(system.b, variant, 1);
    c.at(variant) = coefficients_of(system.c, variant, 2);
  }
  const std::vector<Coefficient> d = coefficients_of(system.d);
  Eigen::MatrixXd gain(system.d.rows(), system.d.cols());
  for (std::size_t input = 0; input < columns_of(system.d); ++input) {
    Variants<std::vector<Real>> y;
    for (std::size_t variant = 0; variant < variant_count; ++variant) {
      std::vector<Real> x = solvers[variant].solve(dense_column(b.at(variant), states, input));
      for (Real& value : x) value = -value;
      add_product(c.at(variant), x, y.at(variant) = dense_column(d, outputs, input));
    }
    for (std::size_t row = 0; row < outputs; ++row) {
      gain(static_cast<Eigen::Index>(row), static_cast<Eigen::Index>(input)) =
          is_noise([&](std::size_t variant) { return y.at(variant)[row]; }) ? 0 : static_cast<double>(y[0][row]);
    }
  }
  return gain;
}

double response_difference(const StateSpace& first, const StateSpace& second) {
  const std::size_t inputs = columns_of(first.d);
  if (inputs == 0) return 0;
  std::vector<Coefficient> weights;
  for (const Real weight : arbitrary_vector(inputs)) weights.push_back({weights.size(), 0, weight});
  const Sparse mixture = sparse_from(inputs, 1, weights);
  // Far below the fastest pole, the rounding of A itself shows.
  const auto [lowest, highest] = estimate_pole_range(first.a, 1e-6);
  std::vector<double> frequencies;
  for (const double share : {0.0, 0.3, 0.7, 1.0})
    frequencies.push_back(0.873 * lowest * std::pow(highest / lowest, share));
  const auto respond = [&](const StateSpace& system) {
    return frequency_response({system.a, product_of(system.b, mixture), system.c, product_of(system.d, mixture)},
                              frequencies);
  };
  const std::vector<Eigen::MatrixXcd> own = respond(first);
  const std::vector<Eigen::MatrixXcd> other = respond(second);
  std::vector<double> sizes(rows_of(first.d));
  std::vector<double> differences(sizes.size());
  for (std::size_t k = 0; k < frequencies.size(); ++k) {
    for (std::size_t row = 0; row < sizes.size(); ++row) {
      const Complex value = own[k](static_cast<Eigen::Index>(row));
      const double difference = std::abs(value - other[k](static_cast<Eigen::Index>(row)));
      if (std::isnan(difference)) return core::infinity;
      sizes[row] = std::max(sizes[row], std::abs(value));
      differences[row] = std::max(differences[row], difference);
    }
  }
  // An output that does not respond, such as the current into ground, has only rounding to compare.
  const double floor = 1e-4 * *std::max_element(sizes.begin(), sizes.end());
  double worst = 0;
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    if (differences[row] > 0) worst = std::max(worst, differences[row] / std::max(sizes[row], floor));
  }
  return worst;
}

}  // namespace solvers

std::vector<double> bode_frequencies(const StateSpace& system, const LinearAnalysis& analysis) {
  solvers::require_consistent(system);
  const std::vector<std::complex<double>> corners = solvers::corners_of(analysis);
  auto [lowest, highest] =
      corners.empty() ? solvers::estimate_pole_range(system.a, 1e-12) : std::pair{core::infinity, 0.0};
  for (const std::complex<double> corner : corners) {
    lowest = std::min(lowest, std::abs(corner));
    highest = std::max(highest, std::abs(corner));
  }
  const auto first = static_cast<int>(std::floor(std::log10(lowest) + 1e-9)) - 1;
  const auto last = static_cast<int>(std::ceil(std::log10(highest) - 1e-9)) + 1;
  const int per_decade = std::clamp((analysis.poles ? 300 : 60) / (last - first), 10, 50);
  std::vector<double> frequencies;
  for (int step = first * per_decade; step <= last * per_decade; ++step)
    frequencies.push_back(std::pow(10.0, static_cast<double>(step) / per_decade));

  constexpr std::size_t most_points = 2000;
  for (const std::complex<double> corner : corners) {
    const double centre = std::abs(corner);
    const double damping = std::abs(corner.real()) / centre;
    if (damping > 0.1) continue;
    // Without damping there is no value at the centre.
    if (damping == 0) std::erase_if(frequencies, [&](double each) { return std::abs(each / centre - 1) < 1e-6; });
    if (frequencies.size() > most_points) continue;
    if (damping > 0) frequencies.push_back(centre);
    for (const double widths : {-3.0, -1.0, 1.0, 3.0})
      frequencies.push_back(centre * (1 + widths * (damping > 0 ? damping : 1e-3)));
  }
  std::sort(frequencies.begin(), frequencies.end());
  const auto are_same = [](double a, double b) { return b - a <= 1e-12 * b; };
  frequencies.erase(std::unique(frequencies.begin(), frequencies.end(), are_same), frequencies.end());
  return frequencies;
}

std::vector<Eigen::MatrixXcd> frequency_response(const StateSpace& system, std::span<const double> frequencies) {
  solvers::require_consistent(system);
  const double count = static_cast<double>(system.d.rows()) * static_cast<double>(system.d.cols()) *
                       static_cast<double>(frequencies.size());
  if (count > solvers::most_entries) {
    throw Error(Finding{.code = Code::limit,
                        .message = "the frequency response would have " + core::number_text(count) +
                                   " values, and the limit is " + core::number_text(solvers::most_entries) +
                                   "; choose fewer inputs, outputs or frequencies"});
  }
  solvers::Response response(system);
  std::vector<Eigen::MatrixXcd> result;
  for (const double frequency : frequencies) result.push_back(response.at(frequency));
  return result;
}

}  // namespace bondsim

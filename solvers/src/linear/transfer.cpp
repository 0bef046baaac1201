// While y = c x has no direct term, holding y at 0 fixes one state, and y' takes its place as the output of the rest.
// Once there is a direct term d, the zeros are the eigenvalues of A − b c / d.
#include "solvers/src/linear/dense.hpp"

namespace bondsim {
namespace solvers {
namespace {

using Eigen::Index;

/// [A b; c d], for one input and one output.
using Pencil = Variants<Dense>;

/// With k derivatives of the input in the output, u, u', … become states and the k-th is the input. That divides
/// the transfer function by sᵏ, and leaves its numerator as it is.
Pencil pencil_of(const StateSpace& system, const BalancedSystem& balanced, Index output, Index input) {
  std::vector<double> direct{system.d.coeff(output, input)};
  for (const auto& matrix : system.d_derivatives) direct.push_back(matrix.coeff(output, input));
  while (direct.size() > 1 && direct.back() == 0) direct.pop_back();
  const Index states = system.a.rows();
  const Index last = states + std::ssize(direct) - 1;
  Pencil pencil;
  for (std::size_t variant = 0; variant < variant_count; ++variant) {
    Dense& matrix = pencil.at(variant) = Dense::Zero(last + 1, last + 1);
    matrix.topLeftCorner(states, states) = balanced.a.at(variant);
    for (Index i = 0; i < states; ++i) {
      matrix(i, states) = balanced.b.at(variant)(i, input);
      matrix(last, i) = balanced.c.at(variant)(output, i);
    }
    for (Index i = states; i <= last; ++i) {
      if (i < last) matrix(i, i + 1) = 1;
      matrix(last, i) = varied(direct[static_cast<std::size_t>(i - states)], variant, ~static_cast<std::size_t>(i));
    }
  }
  return pencil;
}

/// Takes out the state `pivot`, which y = 0 fixes. The new output is y' / c(pivot).
Dense deflated(const Dense& pencil, Index pivot, std::size_t variant) {
  const Index last = pencil.rows() - 1;
  DenseVector ratios = pencil.row(last).transpose() / pencil(last, pivot);
  ratios[last] = 0;
  for (Index j = 0; j < last; ++j) ratios[j] = varied(ratios[j], variant, ~static_cast<std::size_t>(last * last + j));
  Dense result = Dense::Zero(last, last);
  for (Index j = 0; j <= last; ++j) {
    if (j == pivot) continue;
    const Index column = j < pivot ? j : j - 1;
    for (Index i = 0; i < last; ++i) {
      const Real entry = pencil(i, j) - pencil(i, pivot) * ratios[j];
      if (i != pivot) result(i < pivot ? i : i - 1, column) = entry;
      result(last - 1, column) += ratios[i] * entry;
    }
  }
  return result;
}

struct Numerator {
  Real gain = 1;
  Roots zeros{};
};

Numerator numerator_of(Pencil pencil) {
  Numerator result;
  Index last = pencil[0].rows() - 1;
  for (; is_noise([&](std::size_t variant) { return pencil.at(variant)(last, last); }); --last) {
    Variants<DenseVector> c;
    for (std::size_t variant = 0; variant < variant_count; ++variant)
      c.at(variant) = pencil.at(variant).row(last).head(last).transpose();
    const std::optional<Index> pivot = pivot_of(c);
    if (!pivot) return {.gain = 0};
    result.gain *= c[0][*pivot];
    for (std::size_t variant = 0; variant < variant_count; ++variant)
      pencil.at(variant) = deflated(pencil.at(variant), *pivot, variant);
  }
  result.gain *= pencil[0](last, last);
  for (Dense& matrix : pencil) {
    Dense held(last, last);
    for (Index j = 0; j < last; ++j) {
      for (Index i = 0; i < last; ++i)
        held(i, j) = matrix(i, j) - matrix(i, last) * matrix(last, j) / matrix(last, last);
    }
    matrix = std::move(held);
  }
  result.zeros = eigenvalues(pencil);
  return result;
}

/// gain · Π(s − root), highest power first. Pairs are multiplied out first, so that nothing is complex.
std::vector<Real> polynomial(Real gain, const Roots& roots) {
  std::vector<Real> result{gain};
  for (const std::complex<Real> root : roots) {
    if (root.imag() < 0) continue;
    const bool is_pair = root.imag() > 0;
    result.resize(result.size() + (is_pair ? 2 : 1));
    for (std::size_t i = result.size() - 1; i > 0; --i) {
      result[i] -= (is_pair ? 2 : 1) * root.real() * result[i - 1];
      if (is_pair && i > 1) result[i] += std::norm(root) * result[i - 2];
    }
  }
  return result;
}

bool fits_double(Real value) { return value == 0 || std::isnormal(static_cast<double>(value)); }

TransferFunction transfer_function(Real gain, const Roots& zeros, const Roots& poles) {
  TransferFunction result{fits_double(gain) ? static_cast<double>(gain) : core::not_a_number,
                          {zeros.begin(), zeros.end()},
                          {poles.begin(), poles.end()}};
  const std::vector<Real> numerator = polynomial(gain, zeros);
  const std::vector<Real> denominator = polynomial(1, poles);
  if (std::all_of(numerator.begin(), numerator.end(), fits_double) &&
      std::all_of(denominator.begin(), denominator.end(), fits_double)) {
    result.numerator.assign(numerator.begin(), numerator.end());
    result.denominator.assign(denominator.begin(), denominator.end());
  }
  return result;
}

double limit_at_zero(const Numerator& numerator, const Roots& poles) {
  const auto at_origin = [](const Roots& roots) { return std::count(roots.begin(), roots.end(), Real(0)); };
  const auto product = [](const Roots& roots) {
    std::complex<Real> result = 1;
    for (const std::complex<Real> root : roots) result *= root == Real(0) ? Real(1) : -root;
    return result.real();
  };
  const auto integrators = at_origin(poles) - at_origin(numerator.zeros);
  if (numerator.gain == 0 || integrators < 0) return 0;
  const auto rest = static_cast<double>(numerator.gain * product(numerator.zeros) / product(poles));
  return integrators > 0 ? std::copysign(core::infinity, rest) : rest;
}

}  // namespace

ChannelResult channel_of(const StateSpace& system, const BalancedSystem& balanced, const Roots& poles, Index output,
                         Index input) {
  const Numerator numerator = numerator_of(pencil_of(system, balanced, output, input));
  return {transfer_function(numerator.gain, numerator.zeros, poles), limit_at_zero(numerator, poles)};
}

}  // namespace solvers

TransferFunction cancel_common_roots(const TransferFunction& transfer) {
  if (transfer.gain == 0) return solvers::transfer_function(0, {}, {});
  solvers::Roots zeros;
  solvers::Roots poles(transfer.poles.begin(), transfer.poles.end());
  for (const std::complex<solvers::Real> zero : transfer.zeros) {
    const auto same = std::find_if(poles.begin(), poles.end(), [&](std::complex<solvers::Real> pole) {
      return (pole.imag() <=> 0) == (zero.imag() <=> 0) && std::abs(pole - zero) <= 1e-9L * std::abs(pole);
    });
    if (same == poles.end()) {
      zeros.push_back(zero);
    } else {
      poles.erase(same);
    }
  }
  return solvers::transfer_function(transfer.gain, zeros, poles);
}

}  // namespace bondsim

// The only file with Eigen's dense decompositions, which are slow to compile.
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "core/src/support/traversal.hpp"
#include "solvers/src/linear/dense.hpp"

namespace bondsim::solvers {
namespace {

using Eigen::Index;
using Root = std::complex<Real>;
enum class Place : std::uint32_t {};

void sort_roots(Roots& roots) {
  const auto rank = [](Root root) { return std::tuple{std::norm(root), root.real(), -root.imag()}; };
  std::sort(roots.begin(), roots.end(), [&](Root a, Root b) { return rank(a) < rank(b); });
}

/// Each is right to the rounding of the largest.
Roots by_schur_form(const Dense& matrix) {
  // The QR iteration can circle on a spectrum that is symmetric about 0, as a lossless one is.
  for (const Real shift : {Real(0), matrix.cwiseAbs().maxCoeff() / 7}) {
    Dense shifted = matrix;
    shifted.diagonal().array() += shift;
    const Eigen::RealSchur<Dense> schur(shifted, false);
    if (schur.info() != Eigen::Success) continue;
    const Dense& t = schur.matrixT();
    Roots roots;
    for (Index i = 0; i < t.rows(); ++i) {
      if (i + 1 == t.rows() || t(i + 1, i) == 0) {
        roots.emplace_back(t(i, i) - shift);
        continue;
      }
      const Real half = (t(i, i) - t(i + 1, i + 1)) / 2;
      const Root upper(t(i + 1, i + 1) + half - shift, std::sqrt(std::abs(half * half + t(i + 1, i) * t(i, i + 1))));
      roots.insert(roots.end(), {upper, std::conj(upper)});
      ++i;
    }
    sort_roots(roots);
    return roots;
  }
  throw Error(
      Finding{.code = Code::solver_failure, .message = "the iteration for the poles and zeros did not converge"});
}

/// Where they span many decades, the small ones come from the inverse, whose large ones they are.
Roots spectrum_of(Dense matrix) {
  balance(matrix);
  Roots roots = by_schur_form(matrix);
  if (std::abs(roots.front()) >= 1e-5L * std::abs(roots.back())) return roots;
  Dense inverse = Eigen::PartialPivLU<Dense>(matrix).inverse();
  if (!inverse.allFinite()) return roots;
  balance(inverse);
  const Roots reciprocals = by_schur_form(inverse);
  // Beside the geometric mean, at which a model in round numbers has a pole.
  const Real border = 0.873L * std::sqrt(std::abs(reciprocals.back()) / std::abs(roots.back()));
  Roots merged;
  for (const Root reciprocal : reciprocals) {
    if (std::abs(reciprocal) > border) merged.push_back(std::conj(reciprocal) / std::norm(reciprocal));
  }
  merged.insert(merged.end(), roots.begin() + std::ssize(merged), roots.end());
  const auto count = [&](Real sign) {
    return std::count_if(merged.begin(), merged.end(), [&](Root root) { return sign * root.imag() > 0; });
  };
  return count(1) == count(-1) ? merged : roots;
}

Root without_noise(Root root, Real error) {
  const Real size = std::abs(root);
  // The variants' spread is only a sample of the error. The ill-defined copies of a multiple root get less room.
  const Real room = error * (error < 1e-6L * size ? 30 : 4);
  if (size <= room) return 0;
  // A double root may have split into a pair. Moving the copies of a higher one would spoil their product.
  const bool is_real = std::abs(root.imag()) <= std::min(room, 1e-7L * size);
  return {std::abs(root.real()) <= room ? 0 : root.real(), is_real ? 0 : root.imag()};
}

void add_roots_of_block(const Variants<Dense>& matrix, std::span<const Place> places, Roots& roots) {
  const auto size = std::ssize(places);
  const auto at = [&](Index i) { return static_cast<Index>(places[static_cast<std::size_t>(i)]); };
  Variants<Dense> blocks;
  for (std::size_t variant = 0; variant < variant_count; ++variant) {
    Dense& block = blocks.at(variant) = Dense(size, size);
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i < size; ++i) block(i, j) = matrix.at(variant)(at(i), at(j));
    }
  }
  blocks = without_null_space(std::move(blocks));
  if (blocks[0].rows() == 0) return;
  Variants<Roots> spectra;
  std::transform(blocks.begin(), blocks.end(), spectra.begin(), spectrum_of);
  for (const Root root : spectra[0]) {
    Real error = core::epsilon * std::abs(root);
    for (const Roots& other : spectra) {
      Real nearest = std::numeric_limits<Real>::infinity();
      for (const Root candidate : other) nearest = std::min(nearest, std::norm(candidate - root));
      error = std::max(error, std::sqrt(nearest));
    }
    roots.push_back(without_noise(root, error));
  }
}

}  // namespace

// States that act on each other only one way have their own eigenvalues, so an integrator's is exactly 0.
Roots eigenvalues(const Variants<Dense>& matrix) {
  const auto size = static_cast<std::size_t>(matrix[0].rows());
  const core::Groups<Place, Place> links(size, [&](const auto& add) {
    for (Index j = 0; j < matrix[0].cols(); ++j) {
      for (Index i = 0; i < matrix[0].rows(); ++i) {
        if (std::any_of(matrix.begin(), matrix.end(), [&](const Dense& each) { return each(i, j) != 0; }))
          add(static_cast<Place>(i), static_cast<Place>(j));
      }
    }
  });
  const std::vector<Place> all = core::every<Place>(size);
  const auto blocks = core::cycles<Place>(size, all, [&](Place place) { return links[place]; });
  Roots roots;
  for (const core::CycleId block : blocks.ids()) add_roots_of_block(matrix, blocks[block], roots);
  roots.resize(size);
  sort_roots(roots);
  return roots;
}

}  // namespace bondsim::solvers

#pragma once

#include <array>
#include <complex>
#include <span>

#include "solvers/src/methods/stage_rule.hpp"

namespace bondsim::solvers {

/// One coordinate's value in each stage, padded with zeros. After the transformation, it is the real parts in the four
/// systems, and then their imaginary parts.
struct alignas(64) StageValues : std::array<double, 8> {};
/// Four numbers that one instruction works on, where the processor can.
using Quad [[gnu::vector_size(32), gnu::may_alias]] = double;
inline Quad* halves(StageValues& values) { return reinterpret_cast<Quad*>(values.data()); }
inline const Quad* halves(const StageValues& values) { return reinterpret_cast<const Quad*>(values.data()); }
/// A linear map of StageValues, by columns.
using StageMatrix = std::array<StageValues, 8>;

/// out = matrix · in, for each coordinate.
void map_stages(const StageMatrix& matrix, std::span<const StageValues> in, std::span<StageValues> out);

/// Radau IIA with s stages, of order 2s − 1: collocation at the zeros of P_s − P_{s−1}. Its matrix A is used as
/// A⁻¹ = T Λ T⁻¹, where Λ has one real eigenvalue, and conjugate pairs of which one each is solved for.
struct RadauTableau {
  static constexpr std::size_t systems = 4;
  static constexpr std::size_t least_stages = 3;
  static constexpr std::size_t most_stages = 2 * systems - 1;

  /// For 3, 5 or 7 stages.
  static const RadauTableau& of(std::size_t stages);

  /// The weights of the stages in the polynomial that is 0 at the start, at this share of the step.
  [[nodiscard]] StageValues basis(double share) const;
  /// The same for its derivative by that share.
  [[nodiscard]] StageValues slope_basis(double share) const;

  std::size_t stages = 0;
  StageValues nodes{};
  StageValues basis_scales{};  ///< 1 / (c_j Π (c_j − c_k))
  StageMatrix slopes{};        ///< A⁻¹, which gives the polynomial's derivative at the stages.
  StageMatrix to_systems{};    ///< T⁻¹
  StageMatrix from_systems{};  ///< T
  /// The real one is first, and also fills the systems that are not needed.
  std::array<std::complex<double>, systems> eigenvalues{};
  StageValues start_slope{};  ///< slope_basis(0)
  double probe = 0;           ///< The share of the step that is furthest from all nodes.
  StageValues probe_value{};  ///< basis(probe)
  StageValues probe_slope{};  ///< slope_basis(probe)
  StageRule rule;
};

}  // namespace bondsim::solvers

#pragma once

#include "solvers/src/stepping/tolerances.hpp"
#include "solvers/src/sundials/integrator.hpp"

namespace bondsim::solvers {

/// In a stiff system, an error in x that is well within tolerance can make f(x), and so a flow through a small
/// resistance, wrong by any amount; and the algebraic coordinates of a DAE are under no error control at all.
/// Newton's iteration for an implicit step puts an interpolated x where f(x) is the interpolant's slope.
class Corrector {
 public:
  Corrector(core::Machine& machine, Tolerances& tolerances) : machine_(machine), tolerances_(tolerances) {}

  /// Call this before each step of an implicit method.
  void begin_step(Integrator& integrator, double origin);
  /// The coordinates within that step. Valid until the next call.
  std::span<const double> at(double clock);

 private:
  /// Puts the next correction in place, and gives its size in tolerances; infinity if there is none.
  double find_correction(core::NewtonMatrix& matrix, double gamma, bool refresh);
  void correct_states();
  void correct_all();

  core::Machine& machine_;
  Tolerances& tolerances_;
  Integrator* integrator_ = nullptr;
  double origin_ = 0;
  double clock_ = core::not_a_number;
  double defect_ = 0;  ///< The size of what the last correction was solved from.
  std::vector<double> step_start_;
  std::vector<double> interpolated_;
  std::vector<double> slope_;
  std::vector<double> corrected_;
  std::vector<double> best_;
  std::vector<double> correction_;
  std::vector<double> weights_;
  std::shared_ptr<const core::CompiledMode> mode_;
  std::optional<core::NewtonMatrix> fresh_matrix_;
};

}  // namespace bondsim::solvers

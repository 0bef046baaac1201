#pragma once

#include "core/src/system/context.hpp"

namespace bondsim::core {

/// The matrix of an implicit step in one mode: I − γ ∂f/∂x in the rows of the states, and the plain derivatives in
/// those of algebraic coordinates. Loops and long sums keep their own rows, so it is sparse where ∂f/∂x is not.
class NewtonMatrix {
 public:
  explicit NewtonMatrix(std::shared_ptr<const CompiledMode> mode);

  /// Evaluates the derivatives. One that is not finite, as that of sqrt at 0, counts as 0.
  void update(const Point& point);
  /// Says that the derivatives belong to a point on the trajectory, and not just to a trial.
  void remember_slopes();
  [[nodiscard]] bool factor(double gamma);
  /// Replaces b, which has an entry for each coordinate, by the solution.
  void solve(std::span<double> b);

  /// Those of the last update(), for each place of the mode's Jacobian.
  [[nodiscard]] std::span<const double> derivatives() const { return derivatives_; }
  /// With mass action, the rows whose solution is exactly 0, as b is 0 in them and in all that they read. Pivoting
  /// would leave rounding there, which is enough to start an autocatalysis.
  [[nodiscard]] std::vector<std::size_t> rows_at_zero(std::span<const double> b) const;

  /// That of the last factors; 0 if there are none.
  [[nodiscard]] double gamma() const { return gamma_; }

 private:
  /// An entry outside the rows of the states.
  struct Slope {
    std::uint32_t entry;
    double steepest = 0;
  };

  std::shared_ptr<const CompiledMode> mode_;
  const JacobianProgram& jacobian_;
  Evaluator evaluator_;
  std::vector<double> derivatives_;
  std::vector<Slope> algebraic_;
  std::vector<double> entries_;
  std::vector<double> extended_;
  std::unique_ptr<Lu> lu_;
  double gamma_ = 0;
};

}  // namespace bondsim::core

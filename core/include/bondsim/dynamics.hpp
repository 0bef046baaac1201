#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <memory>
#include <string>
#include <vector>

#include "bondsim/system.hpp"

namespace bondsim {

/// A System as the ODE x' = f(t, x), for an integrator of your own. Algebraic loops are solved inside f, and
/// comparisons are evaluated at the point given. It owns scratch memory: use one for each thread.
///
/// x holds the independent `q` and `p` and the integrated signals. A state that carries dependent storages is the
/// charge or momentum of the whole group, and its name ends in "*".
///
/// Every function throws Error where a law cannot be solved at (t, x). A model with ideal switches, friction,
/// events or sampled signals is no ODE, and the constructor refuses it.
class Dynamics {
 public:
  using Vector = Eigen::VectorXd;
  using State = Eigen::Ref<const Eigen::VectorXd>;

  /// Throws Error if the system is no ODE.
  explicit Dynamics(const System& system);
  Dynamics(Dynamics&& other) noexcept;
  Dynamics& operator=(Dynamics&& other) noexcept;
  Dynamics(const Dynamics&) = delete;
  Dynamics& operator=(const Dynamics&) = delete;
  ~Dynamics();

  /// The name of each entry of x, such as "spring.q".
  [[nodiscard]] std::vector<std::string> state_names() const;
  /// The model's `start`.
  [[nodiscard]] double initial_time() const;
  /// x at that time.
  [[nodiscard]] Vector initial_state() const;

  /// Writes f(t, x) into `rates`, which has the size of x.
  void rhs(double t, const State& x, Eigen::Ref<Vector> rates);
  /// ∂f/∂x, from exact derivatives.
  Eigen::SparseMatrix<double> jacobian(double t, const State& x);

  /// The stored energy H.
  double energy(double t, const State& x);
  /// ∂H/∂x.
  Vector energy_gradient(double t, const State& x);
  /// uᵀy: the net power that crosses the boundary inwards.
  double supplied_power(double t, const State& x);
  /// Φ: the power dissipated.
  double dissipated_power(double t, const State& x);

  /// The value of any variable at (t, x).
  double get(Variable variable, double t, const State& x);
  /// Sets an input signal for all later calls.
  void set(Input input, double value);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace bondsim

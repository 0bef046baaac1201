#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>

#include "bondsim/report.hpp"
#include "bondsim/system.hpp"

namespace bondsim {

/// Runs the tests of check() on the steps of any integrator. States are ordered as in Dynamics, and it refuses
/// the same models.
class Auditor {
 public:
  using State = Eigen::Ref<const Eigen::VectorXd>;
  /// Writes the state at a time within the step.
  using Interpolant = std::function<void(double time, Eigen::Ref<Eigen::VectorXd> state)>;

  /// Starts at (time, state). `tolerance` is the largest relative residual that passes.
  Auditor(const System& system, double time, const State& state, double tolerance = 1e-5);
  Auditor(Auditor&& other) noexcept;
  Auditor& operator=(Auditor&& other) noexcept;
  Auditor(const Auditor&) = delete;
  Auditor& operator=(const Auditor&) = delete;
  ~Auditor();

  /// Books a step that ends at (time, state). With no interpolant, it takes the cubic through both ends whose
  /// slopes are the model's.
  void step(double time, const State& state, const Interpolant& interpolant = {});
  /// Holds an input signal at `value` from the end of the last step on.
  void set(Input input, double value);
  /// The audit of the steps so far.
  [[nodiscard]] Report report() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace bondsim

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "solvers/src/methods/stage_rule.hpp"
#include "solvers/src/policies/step_window.hpp"

namespace bondsim::solvers {

/// A method that advances an InitialValueProblem in one mode: Runge–Kutta, Adams, BDF, IDA or the discrete gradient.
/// All that it keeps is scratch, which restart() builds again from the problem's context.
class StepMethod {
 public:
  enum class Outcome : std::uint8_t {
    stepped,
    error_test_failed,
    iteration_failed,
    needs_restart,  ///< The step cannot be judged, as those before it were far longer. That is no failure.
  };

  /// Times are `origin` plus a clock. A transient late in a run thus has all the digits that it would have at t = 0.
  struct Result {
    Outcome outcome = Outcome::stepped;
    double origin = 0;
    double from = 0;
    double to = 0;
    bool has_arrived = false;  ///< At the stop.
    StepReport report{};
    bool is_long = false;  ///< See Step::is_long.
  };

  StepMethod() = default;
  StepMethod(const StepMethod&) = delete;
  StepMethod(StepMethod&&) = delete;
  StepMethod& operator=(const StepMethod&) = delete;
  StepMethod& operator=(StepMethod&&) = delete;
  virtual ~StepMethod() = default;

  /// Starts afresh from the context. A `first_step` of 0 is left to the method.
  virtual void restart(double first_step) = 0;
  /// Takes one step, of at most `longest` if the method chooses its own, which ends at the time `stop` at the latest.
  /// An exception of the problem's comes out here.
  virtual Result step(double stop, double longest) = 0;
  /// The coordinates at a clock within the last step. Valid until the next call. Throws Error if there are none.
  virtual std::span<const double> dense_output(double clock) = 0;
  /// The same, where the run goes on from. Short of the step's end, a restart follows.
  virtual std::span<const double> accept(double clock) { return dense_output(clock); }

  /// The work of each of the ledger's powers in the accepted step, if the method has its own.
  virtual std::optional<std::span<const double>> works() { return std::nullopt; }
  /// The quadrature rule of the last step's stages, if it has any and runs between these clocks. dense_output() costs
  /// nothing at its nodes.
  [[nodiscard]] virtual const StageRule* stage_rule(double /*from*/, double /*to*/) const { return nullptr; }
  /// Before this time, the method ends a step only for a jump, and not for a breakpoint.
  [[nodiscard]] virtual double earliest_breakpoint(double now) const { return now; }

  /// What the policies ask of a method that chooses its steps by an error estimate.
  class ErrorControl {
   public:
    /// The end of the last step as the method has it, before any projection.
    [[nodiscard]] virtual std::span<const double> end_point() const = 0;
    /// The method's own polynomial, or its derivative, within the last step. Valid until the next call.
    virtual std::span<const double> interpolate(double clock, bool derivative) = 0;
    /// Whether the end point solves the algebraic equations, to within the error test.
    virtual bool is_end_consistent() = 0;
    /// Each coordinate's last error estimate, over what was allowed.
    virtual std::vector<double> weighted_errors() = 0;
    /// Turns errors of the rates and residuals into those of the coordinates that they cause in a step of this length.
    virtual void respond(double length, std::span<double> errors) = 0;

   protected:
    ~ErrorControl() = default;
  };
  /// Null for a method with fixed steps.
  virtual ErrorControl* error_control() { return nullptr; }
};

}  // namespace bondsim::solvers

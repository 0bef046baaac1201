#pragma once

#include <functional>
#include <map>

#include "solvers/src/audit/ledger_values.hpp"

namespace bondsim::solvers {

/// The dissipation test: no dissipated or converted power, and no sign condition, may be negative. A value counts only
/// if it is negative by far more than the solver's error could explain.
class SignTest {
 public:
  struct Violation {
    double first_time = 0;
    double worst = 0;  ///< The lowest value.
    double worst_time = 0;
    double released = 0;  ///< The energy given out since the first time.
  };
  /// By index among the ledger's powers, or among its sign conditions.
  using Violations = std::map<std::size_t, Violation>;
  /// Gives how far the solver's error moves each value at the point that is tested. It is called only when needed.
  using Uncertainty = std::function<LedgerValues()>;

  explicit SignTest(const core::Ledger& ledger);

  void test(double time, const LedgerValues& values, const Uncertainty& uncertainty);
  /// Whether a value is further below zero than the noise that was last measured.
  [[nodiscard]] bool is_suspect(const LedgerValues& values) const;
  /// Tests the works that a method has computed for a step, which may differ in sign from the powers at its ends.
  void test_works(std::span<const double> works, double noise, double end_time, double length);
  /// Adds a step to each violation's `released`: a power's work, or a condition's value at the end times the length.
  void add_released(std::span<const double> works, std::span<const double> sign_conditions, double length);

  [[nodiscard]] const Violations& power_violations() const { return powers_.violations; }
  [[nodiscard]] const Violations& condition_violations() const { return conditions_.violations; }

 private:
  struct Group {
    std::vector<double> is_tested;  ///< 1 or 0, as a factor, so that the search for negative values vectorises.
    std::vector<double> noise;      ///< How negative each value may be, as last measured.
    Violations violations;
  };

  void test_group(Group& group, double time, std::span<const double> values, const Uncertainty& uncertainty);
  void set_noise(const LedgerValues& uncertainty);

  Group powers_;
  Group conditions_;
  std::size_t noise_age_ = 0;  ///< The points tested since the noise was measured.
};

}  // namespace bondsim::solvers

#include "solvers/src/audit/sign_test.hpp"

#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

/// A value is a violation if it is below zero by more than this many times its uncertainty. The uncertainty is sampled,
/// and comes from the solver's local error, which the global error exceeds. The size of the margin is empirical.
constexpr double uncertainty_margin = 20;
/// To save evaluations, a measured noise excuses values at this many further points. Only a new one can convict.
constexpr std::size_t max_noise_age = 20;

BONDSIM_VECTORISED std::size_t count_negative(const double* values, const double* is_tested, std::size_t count) {
  std::size_t negative = 0;
  for (std::size_t i = 0; i < count; ++i) negative += values[i] * is_tested[i] < 0 ? 1U : 0U;
  return negative;
}

void record(SignTest::Violations& violations, std::size_t index, double value, double time) {
  SignTest::Violation& violation = violations.try_emplace(index, SignTest::Violation{.first_time = time}).first->second;
  if (value >= violation.worst) return;
  violation.worst = value;
  violation.worst_time = time;
}

}  // namespace

SignTest::SignTest(const core::Ledger& ledger) {
  using Booking = core::PowerTerm::Booking;
  for (const core::PowerTerm& term : ledger.powers) {
    const bool is_absorbed = term.booking == Booking::dissipated || term.booking == Booking::converted;
    powers_.is_tested.push_back(term.is_tested && is_absorbed ? 1 : 0);
  }
  powers_.noise.resize(ledger.powers.size());
  conditions_.is_tested.resize(ledger.sign_conditions.size(), 1);
  conditions_.noise.resize(ledger.sign_conditions.size());
}

void SignTest::set_noise(const LedgerValues& uncertainty) {
  const auto set = [](std::vector<double>& noise, std::span<const double> errors) {
    core::invariant(errors.size() == noise.size(), "each tested value has an uncertainty");
    for (std::size_t i = 0; i < noise.size(); ++i) noise[i] = uncertainty_margin * errors[i];
  };
  set(powers_.noise, uncertainty.powers);
  set(conditions_.noise, uncertainty.sign_conditions);
  noise_age_ = 0;
}

void SignTest::test_group(Group& group, double time, std::span<const double> values, const Uncertainty& uncertainty) {
  core::invariant(values.size() == group.is_tested.size(), "the sign test is given the values of its own ledger");
  if (values.empty() || count_negative(values.data(), group.is_tested.data(), values.size()) == 0) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(values[i] * group.is_tested[i] < 0)) continue;
    if (!group.violations.contains(i)) {
      if (noise_age_ > max_noise_age || (noise_age_ > 0 && -values[i] > group.noise[i])) set_noise(uncertainty());
      if (-values[i] <= group.noise[i]) continue;
    }
    record(group.violations, i, values[i], time);
  }
}

void SignTest::test(double time, const LedgerValues& values, const Uncertainty& uncertainty) {
  ++noise_age_;
  test_group(powers_, time, values.powers, uncertainty);
  test_group(conditions_, time, values.sign_conditions, uncertainty);
}

bool SignTest::is_suspect(const LedgerValues& values) const {
  const auto has_negative = [](const Group& group, std::span<const double> tested) {
    for (std::size_t i = 0; i < tested.size(); ++i) {
      if (tested[i] * group.is_tested[i] < -group.noise[i]) return true;
    }
    return false;
  };
  return has_negative(powers_, values.powers) || has_negative(conditions_, values.sign_conditions);
}

void SignTest::test_works(std::span<const double> works, double noise, double end_time, double length) {
  core::invariant(works.size() == powers_.is_tested.size(), "a method gives a work for each power of the ledger");
  for (std::size_t i = 0; i < works.size(); ++i) {
    if (works[i] * powers_.is_tested[i] < -noise)
      record(powers_.violations, i, works[i] / length, end_time - length / 2);
  }
}

void SignTest::add_released(std::span<const double> works, std::span<const double> sign_conditions, double length) {
  for (auto& [i, violation] : powers_.violations) violation.released -= std::min(works[i], 0.0);
  for (auto& [i, violation] : conditions_.violations) violation.released -= std::min(length * sign_conditions[i], 0.0);
}

}  // namespace bondsim::solvers

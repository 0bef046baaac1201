#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "bondsim/sweep.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/numbers.hpp"
#include "core/src/support/rounding.hpp"
#include "solvers/src/sweep/random.hpp"

// Sums of products are written as fma(), which leaves the compiler no choice in how they round.

namespace bondsim {
namespace {

using Range = Variation::Range;
using List = Variation::List;
using Normal = Variation::Normal;
using Uniform = Variation::Uniform;

constexpr std::size_t most_rows = 1'000'000'000'000;

// Each gives what is wrong, or null.
const char* fault_of(const Range& range) {
  if (range.count == 0 || (range.count == 1 && range.from != range.to)) return "a range needs 2 values or more";
  const double largest_sum = (std::abs(range.from) + std::abs(range.to)) * static_cast<double>(range.count);
  return std::isfinite(largest_sum) ? nullptr : "the ends of a range must be finite";
}

const char* fault_of(const List& list) {
  if (list.empty()) return "the list is empty";
  return std::ranges::all_of(list, [](double x) { return std::isfinite(x); }) ? nullptr : "the values must be finite";
}

const char* fault_of(const Normal& normal) {
  if (normal.deviation < 0) return "a standard deviation cannot be negative";
  return std::isfinite(normal.mean + normal.deviation) ? nullptr : "the mean and the deviation must be finite";
}

const char* fault_of(const Uniform& uniform) {
  if (uniform.low > uniform.high) return "the lower bound comes first";
  return std::isfinite(uniform.high - uniform.low) ? nullptr : "the bounds must be finite";
}

/// The length of each variation's axis; the samples are that of the last distribution.
std::vector<std::size_t> axes_of(const SweepPlan& plan) {
  std::vector<std::size_t> lengths(plan.variations.size(), 1);
  std::size_t* of_samples = nullptr;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const Variation& variation = plan.variations[i];
    if (const auto* range = std::get_if<Range>(&variation.values)) lengths[i] = range->count;
    if (const auto* list = std::get_if<List>(&variation.values)) lengths[i] = list->size();
    if (variation.is_random()) of_samples = &lengths[i];
  }
  if (of_samples != nullptr) *of_samples = plan.samples;
  return lengths;
}

/// 0.3 for 0.30000000000000004: a short decimal, where one lies within the rounding error.
double tidied(double value, double error) {
  if (std::abs(value) <= error) return 0;
  const double decimal = core::rounded(value, 12);
  return std::abs(decimal - value) <= error ? decimal : value;
}

double value_at(const Range& range, std::size_t place) {
  if (place == 0) return range.from;
  if (place + 1 == range.count) return range.to;
  const auto intervals = static_cast<double>(range.count - 1);
  const auto behind = static_cast<double>(place);
  const auto weighted = [&](double from, double to) {
    return std::fma(from, intervals - behind, to * behind) / intervals;
  };
  return tidied(weighted(range.from, range.to), 2 * core::epsilon * weighted(std::abs(range.from), std::abs(range.to)));
}

double value_of(const Variation& variation, std::size_t place, solvers::RandomStream random) {
  if (const auto* range = std::get_if<Range>(&variation.values)) return value_at(*range, place);
  if (const auto* list = std::get_if<List>(&variation.values)) return (*list)[place];
  if (const auto* normal = std::get_if<Normal>(&variation.values))
    return std::fma(normal->deviation, random.normal(), normal->mean);
  const auto& uniform = std::get<Uniform>(variation.values);
  return std::fma(uniform.high - uniform.low, random.uniform(), uniform.low);
}

}  // namespace

bool Variation::is_random() const {
  return std::holds_alternative<Normal>(values) || std::holds_alternative<Uniform>(values);
}

std::size_t count_rows(const SweepPlan& plan) {
  std::set<std::string_view> names;
  for (const Variation& variation : plan.variations) {
    const char* fault = std::visit([](const auto& values) { return fault_of(values); }, variation.values);
    if (variation.is_random() && plan.samples == 0) fault = "a distribution needs 1 sample or more";
    if (!names.insert(variation.parameter).second) fault = "it is varied twice";
    if (fault != nullptr)
      throw Error(Finding{.message = "cannot vary " + core::in_quotes(variation.parameter) + ": " + fault});
  }
  std::size_t rows = 1;
  for (const std::size_t length : axes_of(plan)) {
    if (length > most_rows / rows)
      throw Error(Finding{.code = Code::limit, .message = "a sweep can have at most 1e12 runs; take fewer values"});
    rows *= length;
  }
  return rows;
}

std::vector<double> parameters_of_row(const SweepPlan& plan, std::size_t row) {
  const std::vector<std::size_t> lengths = axes_of(plan);
  std::vector<double> values(lengths.size());
  std::size_t rest = row;
  std::size_t left = values.size();
  for (; left > 0 && lengths[left - 1] > 0; --left) {
    const std::size_t i = left - 1;
    values[i] = value_of(plan.variations[i], rest % lengths[i], {plan.seed, row, i});
    rest /= lengths[i];
  }
  if (rest > 0 || left > 0) throw Error(Finding{.message = "the sweep has no row " + std::to_string(row)});
  return values;
}

}  // namespace bondsim

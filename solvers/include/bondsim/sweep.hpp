#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bondsim/simulation.hpp"

namespace bondsim {

/// The values that one parameter takes in a sweep, in SI units.
struct Variation {
  /// `count` evenly spaced values, both ends included.
  struct Range {
    double from = 0;
    double to = 0;
    std::size_t count = 0;
  };
  /// These values, in this order.
  using List = std::vector<double>;
  /// A normal distribution, by its standard deviation. It is not cut off at 0.
  struct Normal {
    double mean = 0;
    double deviation = 0;
  };
  /// A uniform distribution.
  struct Uniform {
    double low = 0;
    double high = 0;
  };

  std::string parameter;
  std::variant<Range, List, Normal, Uniform> values;

  /// Whether its values are drawn from a distribution.
  [[nodiscard]] bool is_random() const;
};

/// The runs of a sweep: every combination of the ranges and lists, the last changing fastest. The distributions count
/// together as one list of `samples` entries, in the place of the last of them, and are drawn anew for every row.
struct SweepPlan {
  std::vector<Variation> variations{};
  std::size_t samples = 100;  ///< It has no effect without a distribution.
  std::uint64_t seed = 0;     ///< Selects the random numbers.
};

/// The number of runs. Throws Error if a variation is unsound, or if there are more than 10¹² runs.
std::size_t count_rows(const SweepPlan& plan);

/// Each variation's value in a row, counted from 0. It is the same on every platform. Throws Error past the last row.
std::vector<double> parameters_of_row(const SweepPlan& plan, std::size_t row);

/// The result of one run.
struct SweepRow {
  std::size_t number = 0;            ///< Counted from 0.
  std::vector<double> parameters{};  ///< One for each variation.
  /// At the end of the run. NaN where there is no verdict, or where these parameters leave the model without it.
  std::vector<double> outputs{};
  std::optional<Verdict> verdict{};  ///< That of check(); none where check() throws Error.
  double relative_residual = 0;      ///< NaN where there is no verdict.
  std::vector<Finding> findings{};   ///< The report's, or the Error's.
};

/// What sweep() reports, and how it shares out the work.
struct SweepOptions {
  Options run{};                       ///< For each run; its callbacks are not used.
  std::vector<std::string> outputs{};  ///< Names for System::variable(); if empty, the system's outputs.
  std::size_t threads = 0;             ///< 0 takes all the cores that the process may use.
  std::size_t first_row = 0;           ///< The rows before it are left out.
  /// If set, only the rows that it accepts are run, as for one of several processes. Any thread may call it.
  std::function<bool(std::size_t row)> selection{};
  /// Called at least 20 times a second, after the rows that were ready. Returning false ends the sweep with an Error
  /// whose code is `interrupted`.
  std::function<bool()> progress{};
};

/// Does check() for each row of the plan, and gives the rows to `sink` in order. They do not depend on the number of
/// threads, and memory does not grow with their number. `sink` and `progress` are called on the caller's thread.
/// A run that fails is a row; an unknown name or an unsound plan or option throws Error before the first run.
void sweep(const System& system, const SweepPlan& plan, const std::function<void(const SweepRow&)>& sink,
           const SweepOptions& options = {});

}  // namespace bondsim

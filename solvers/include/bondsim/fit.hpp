#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bondsim/data.hpp"
#include "bondsim/simulation.hpp"

namespace bondsim {

/// One column of the data, beside the output or variable of its name.
struct ComparedColumn {
  Output output{};
  Curve measured{};                ///< By rising time, without the empty cells.
  std::vector<double> modelled{};  ///< At the same times.
  std::size_t empty_cells = 0;     ///< The rows that have no value in this column.
  double rms = 0;                  ///< Of modelled − measured, in the column's unit.
  double spread = 0;  ///< The standard deviation of the measured values; their size if they are all the same.
};

/// How far a model is from data (docs/fitting.md).
struct Comparison {
  std::vector<ComparedColumn> columns{};
  /// That of the one column; with several, that of all the differences, each over its column's spread.
  double rms = 0;
  std::vector<Finding> warnings{};  ///< `unused-column` and `poor-fit`.
};

/// Simulates to the data's times. Of the options, `stop` leaves out later rows, and `points` has no effect.
/// Throws Error if no column matches, or if the solver cannot go on.
Comparison compare(const System& system, const Data& data, const Options& options = {});

/// One fitted parameter, in SI units.
struct Estimate {
  std::string name{};
  std::string unit{};  ///< Empty where the model does not show it.
  double initial = 0;  ///< Where the search began.
  double value = 0;    ///< Where it ended.
  /// The root of its entry of s² (JᵀJ)⁻¹. None if the data do not determine it, or leave no degree of freedom.
  std::optional<double> standard_error{};
};

/// The result of fit().
struct Fit {
  System system;                       ///< With the estimated values.
  std::vector<Estimate> parameters{};  ///< In the order asked for.
  Comparison comparison{};             ///< Of `system` with the data.
  std::vector<Finding> warnings{};     ///< `unidentifiable`.
  std::size_t runs = 0;                ///< The simulations that the search took.
};

/// Finds the values of the parameters, near the system's own, at which compare() gives the least `rms`. Those that are
/// positive stay so. Throws Error as compare() and simulate_sensitivities() do, and if the search does not converge.
Fit fit(const System& system, const Data& data, const std::vector<std::string>& parameters,
        const Options& options = {});

}  // namespace bondsim

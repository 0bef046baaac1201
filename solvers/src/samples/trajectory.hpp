#pragma once

#include "solvers/src/samples/readings.hpp"
#include "solvers/src/stepping/run_settings.hpp"

namespace bondsim::solvers {

/// Sampled states, matched to a model.
struct Trajectory {
  /// Throws Error if the data do not give the model's states over time. They must outlive it.
  Trajectory(System model, const Data& data, Options options);

  System system;
  core::ColumnFinder columns;
  std::vector<double> times;
  Readings readings;
  std::vector<std::size_t> rows;  ///< Those that are audited, at rising times.
  RunSettings settings;

  [[nodiscard]] const core::Structure& structure() const { return system.data()->structure(); }
  [[nodiscard]] const core::Outline& outline() const { return system.data()->outline(); }
  /// A finding at a row of the data.
  [[nodiscard]] Finding finding(Severity severity, Code code, std::size_t row, std::string message,
                                std::vector<std::string> elements = {}) const;
};

}  // namespace bondsim::solvers

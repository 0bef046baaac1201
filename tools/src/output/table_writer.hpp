#pragma once

#include <span>

#include "bondsim/report.hpp"

namespace bondsim::cli {

/// Streams the rows of a simulation in one format.
class TableWriter {
 public:
  TableWriter() = default;
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  virtual ~TableWriter() = default;

  virtual void row(double time, std::span<const double> values) = 0;
  /// Ends the table of a complete run.
  virtual void close(const SolverSummary& solver, std::span<const Finding> warnings) = 0;
  /// Ends the table of a run that could not go on.
  virtual void close(const Error& error) = 0;
};

}  // namespace bondsim::cli

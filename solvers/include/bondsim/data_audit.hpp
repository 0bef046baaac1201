#pragma once

#include <map>
#include <optional>
#include <string>

#include "bondsim/data.hpp"
#include "bondsim/report.hpp"
#include "bondsim/simulation.hpp"

// Audits of what another program computed; docs/data.md explains both. They throw Error for data that they cannot use.
namespace bondsim {

/// Audits sampled states against a model. The data hold `t` and, for each storage, its state ("mass.p"), its
/// co-variable ("mass.f") or an output that gives it. The model is integrated from each row to the next, so the
/// residual is the energy by which the rows miss it, with no error of sampling in it.
/// The tolerance is 0.02 unless the options give one. Rows after their `stop` are left out.
Report check_trajectory(const System& system, const Data& data, const Options& options = {});

/// How audit_channels() reads and judges the data.
struct ChannelOptions {
  /// The column of a channel that has another name: {"kinetic", "ALLKE"}.
  std::map<std::string, std::string> columns{};
  std::optional<double> tolerance{};  ///< Of the peak total energy; 0.02 if unset.
  bool history = false;               ///< Whether the Report keeps curves.
};

/// Audits the cumulative energies that a solver wrote over `t`, with no model: stored (`kinetic`, `internal`,
/// `contact`), in (`external_work`, `heat_in`), out (`heat_out`) and dissipated (`friction`, `damping`, `plastic`,
/// `hourglass`). Any may be missing.
Report audit_channels(const Data& data, const ChannelOptions& options = {});

}  // namespace bondsim

#pragma once

#include "bondsim/report.hpp"
#include "tools/src/output/json_stream.hpp"

// The result of an audit in JSON; docs/commands.md lists the keys.
namespace bondsim::cli {

/// `system` is null for a report that has no model. A brief one leaves out the bonds and the elements.
void write_report_json(Destination& destination, const Report& report, const System* system, bool is_brief);

Json solver_json(const SolverSummary& solver);

}  // namespace bondsim::cli

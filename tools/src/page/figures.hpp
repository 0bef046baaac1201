#pragma once

#include <string>

#include "bondsim/report.hpp"

// The pictures of a report. Each is empty if the report has nothing for it.
namespace bondsim::cli::page {

/// Or a note that says why there is none.
std::string graph_figure(const System& system, const Report& report);

std::string ledger_figure(const Report& report);
std::string residual_figure(const Report& report);
std::string outputs_figure(const Report& report, const System* system);

}  // namespace bondsim::cli::page

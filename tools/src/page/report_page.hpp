#pragma once

#include <string>

#include "bondsim/report.hpp"

namespace bondsim::cli::page {

/// A report as one HTML page that loads nothing and runs no script. Its size does not grow with the model or the run.
/// `system` is null for a report that has no model.
std::string report_page(const std::string& title, const Report& report, const System* system);

}  // namespace bondsim::cli::page

#pragma once

#include <string>
#include <string_view>

#include "bondsim/report.hpp"

namespace bondsim::cli {

/// The report for a reader, in at most 40 lines at any size of model, with the verdict last.
std::string report_text(std::string_view title, const Report& report);

}  // namespace bondsim::cli

#pragma once

#include <string>

#include "bondsim/report.hpp"

namespace bondsim::cli::page {

/// Where the energy went: the elements that matter most, sums of the rest, and the totals.
std::string ledger_table(const Report& report);

}  // namespace bondsim::cli::page

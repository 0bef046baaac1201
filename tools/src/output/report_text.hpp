#pragma once

#include <string>
#include <string_view>

#include "bondsim/report.hpp"

namespace bondsim::cli {

inline constexpr std::string_view estimated_stop_notice =
    "the stop time was estimated from the model's time constants; choose one with --stop";

/// The report for a reader, in at most 40 lines at any size of model, with the verdict last.
std::string report_text(std::string_view title, const Report& report);

/// "1 step", "2 steps".
std::string counted(std::size_t count, std::string_view noun);
/// The verdict, and how many errors and warnings there are.
std::string verdict_text(const Report& report);
std::string_view meaning_of(Passivity passivity);
std::string contact_text(const std::string& name, const ContactSummary& contact);
std::string span_text(const SolverSummary& solver);
/// The method, the span and the work of a run, on one line.
std::string solver_text(const SolverSummary& solver);

}  // namespace bondsim::cli

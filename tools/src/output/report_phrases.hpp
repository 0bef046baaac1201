#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bondsim/report.hpp"

// What the text of a report, its page and the log say in the same words.
namespace bondsim::cli {

inline constexpr std::string_view estimated_stop_notice =
    "the stop time was estimated from the model's time constants; choose one with --stop";

/// "1 step", "2 steps".
std::string counted(std::size_t count, std::string_view noun);
/// The verdict, and how many errors and warnings there are.
std::string verdict_text(const Report& report);
std::string_view meaning_of(Passivity passivity);
/// The method, the span and the work of a run, on one line.
std::string solver_text(const SolverSummary& solver);
/// The number and the span of a file's rows.
std::string samples_text(const SolverSummary& solver);
/// The share of damping in the dissipated energy; empty if there is none.
std::string damping_text(const Report& report);

/// The elements that are contacts, the deepest first.
std::vector<const ElementLedger*> contacts_by_depth(std::span<const ElementLedger> elements);
std::string contact_text(const ElementLedger& element);

}  // namespace bondsim::cli

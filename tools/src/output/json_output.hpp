#pragma once

#include <memory>
#include <span>
#include <string>

#include "bondsim/report.hpp"
#include "tools/src/output/destination.hpp"
#include "tools/src/output/table_writer.hpp"
#include "tools/src/process/failure.hpp"

// Each result as one JSON object; docs/commands.md lists the keys.
namespace bondsim::cli {

/// The text in quotes, escaped.
std::string json_string(std::string_view text);
/// The start of any member of the top-level object but its first.
std::string next_key(std::string_view key);
/// The member `findings`, to follow another.
std::string findings_member(std::span<const Finding> findings);

void write_json(Destination& destination, const Report& report, std::span<const BondCausality> bonds);
/// Without the bonds and the elements.
void write_brief_json(Destination& destination, const Report& report);

std::unique_ptr<TableWriter> json_table(Destination& destination, std::span<const Output> columns);

std::string error_json(const Error& error);
std::string error_json(const ProgramError& error);

}  // namespace bondsim::cli

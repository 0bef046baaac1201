#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tools/src/output/destination.hpp"
#include "tools/src/output/table_writer.hpp"

namespace bondsim::cli {

/// A name as a cell that stays text.
std::string header_cell(std::string_view name);

std::unique_ptr<TableWriter> csv_table(Destination& destination, std::span<const Output> columns);

}  // namespace bondsim::cli

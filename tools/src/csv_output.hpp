#pragma once

#include <memory>
#include <span>

#include "tools/src/destination.hpp"
#include "tools/src/table_writer.hpp"

namespace bondsim::cli {

std::unique_ptr<TableWriter> csv_table(Destination& destination, std::span<const Output> columns);

}  // namespace bondsim::cli

#pragma once

#include <span>

#include "bondsim/library.hpp"
#include "tools/src/output/destination.hpp"

// What `library` writes.
namespace bondsim::cli {

/// A line for each component, under the name of its part.
std::string library_overview(std::span<const LibraryComponent> components);
std::string component_details(const LibraryComponent& component);
void write_library_json(Destination& destination, std::span<const LibraryComponent> components);

}  // namespace bondsim::cli

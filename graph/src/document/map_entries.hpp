#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/src/document/document.hpp"

namespace bondsim::graph {

/// The finding for a key that a map already holds. `section` is the key under which that map stands.
Finding repeated_key(std::string_view section, std::string_view key, Location place, Location first_place);

/// Turns the alternating keys and values of a map, as written, into those that it means: `<<` is replaced by the
/// entries that it merges, and a key that is repeated or is no scalar is reported and left out.
std::vector<Node::Index> resolve_entries(const Document& document, std::span<const Node::Index> written,
                                         std::string_view section, const std::function<void(Finding)>& report);

}  // namespace bondsim::graph

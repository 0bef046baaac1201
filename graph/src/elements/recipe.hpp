#pragma once

#include "graph/src/flatten/domains.hpp"

namespace bondsim::graph {

class Site;

/// Builds one copy of an element.
using Builder = std::function<void(Site&)>;

/// How to make the copies of one element.
struct Recipe {
  Builder build;  ///< Empty if its description has a fault.
  std::vector<DomainClaim> domains;
};

}  // namespace bondsim::graph

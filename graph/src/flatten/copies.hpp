#pragma once

#include "graph/src/flatten/instances.hpp"

// Writing out `repeat`s and components.
namespace bondsim::graph {

struct Census {
  std::size_t entries = 0;
  std::size_t bonds = 0;
};

/// Makes the instances, counts the rest without writing it out, and refuses a model past the limits.
Census take_census(Workshop& shop, Instances& instances, const Section& top);

/// Calls visit(section) for each copy of each section, with the scope set, in the same order every time.
void for_each_copy(Workshop& shop, const Section& top, const std::function<void(const Section&)>& visit);

/// Calls visit(use, instance) for each instance in turn, in the scope where it is used.
void for_each_instance(Workshop& shop, const Section& top, const std::function<void(const Use&, InstanceId)>& visit);

}  // namespace bondsim::graph

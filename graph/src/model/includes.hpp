#pragma once

#include <memory>

#include "graph/src/model/model_data.hpp"

namespace bondsim::graph {

/// The model with every file that it includes, however indirectly, read into its document once. Throws Error.
std::shared_ptr<const ModelData> with_includes(std::shared_ptr<const ModelData> model);

}  // namespace bondsim::graph

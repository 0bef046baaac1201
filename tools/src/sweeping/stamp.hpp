#pragma once

#include <string>

#include "bondsim/model.hpp"
#include "bondsim/sweep.hpp"

namespace bondsim::cli {

/// Digests of all that decides a sweep's rows, as one line: "model=… grid=… seed=… settings=… header=… version=…".
/// `head` names the columns.
std::string stamp_of(const Model& model, const System& system, const SweepPlan& plan, const Options& options,
                     const std::string& head);

/// What two stamps differ in, for a message: "model and seed".
std::string difference_between(const std::string& stamp, const std::string& other);

}  // namespace bondsim::cli

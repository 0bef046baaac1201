#pragma once

#include "bondsim/fit.hpp"
#include "tools/src/output/destination.hpp"

// What `fit` writes; docs/fitting.md lists the keys.
namespace bondsim::cli {

struct FitResult {
  std::string title;
  Fit fit;
  std::optional<Comparison> validation;
  std::vector<Finding> warnings;
};

std::string fit_text(const FitResult& result);
void write_fit_json(Destination& destination, const FitResult& result);
/// The data as points, over the fitted model, which is simulated again with these options.
std::string fit_plot(const FitResult& result, const Options& options);

}  // namespace bondsim::cli

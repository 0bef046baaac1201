#pragma once

#include "bondsim/fit.hpp"

// What `fit` writes; docs/fitting.md lists the keys.
namespace bondsim::cli {

struct FitResult {
  std::string title;
  Fit fit;
  std::optional<Comparison> validation;
  std::vector<Finding> warnings;
};

std::string fit_text(const FitResult& result);
std::string fit_json(const FitResult& result);
/// The data as points, over the fitted model, which is simulated again with these options.
std::string fit_plot(const FitResult& result, Options options);

}  // namespace bondsim::cli

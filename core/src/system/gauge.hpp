#pragma once

#include "core/src/support/rounding_error.hpp"
#include "core/src/system/context.hpp"

namespace bondsim::core {

/// `x` moved by `factor` times one trial's perturbation.
inline std::vector<double> moved_by_errors(std::span<const double> x, std::span<const double> errors, std::size_t trial,
                                           double factor) {
  std::vector<double> moved = perturbed(x, errors, trial);
  for (std::size_t i = 0; i < x.size(); ++i) moved[i] = x[i] + factor * (moved[i] - x[i]);
  return moved;
}

/// Variables at a context's point, with how far the coordinates' errors move them.
class Gauge {
 public:
  Gauge(Context& context, const std::vector<Var>& variables, std::span<const double> errors)
      : context_(context), evaluator_(context.evaluator(variables)), errors_(errors) {
    const std::span<const double> exact = evaluator_(context.here());
    values_.assign(exact.begin(), exact.end());
  }

  double operator[](std::size_t i) const { return values_[i]; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  double error(std::size_t i) {
    if (changes_.empty()) {
      changes_ = propagated_error(values_, context_.state().coordinates, errors_, [&](std::span<const double> x) {
        return evaluator_(context_.at(context_.state().time * (1 + input_rounding), x));
      });
    }
    return changes_[i];
  }

 private:
  Context& context_;
  Evaluator& evaluator_;
  std::span<const double> errors_;
  std::vector<double> values_;
  std::vector<double> changes_;
};

}  // namespace bondsim::core

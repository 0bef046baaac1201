#pragma once

#include <map>

#include "core/src/system/context.hpp"
#include "core/src/system/kinks.hpp"
#include "solvers/src/stepping/step.hpp"

namespace bondsim::solvers {

/// Finds the kinks of event indicators or of margins within a step. `abs(x - c) - w` is negative only around its kink,
/// which no bend between samples need show. But `x - c` is smooth and changes sign there, so that is what this follows.
class KinkLocator {
 public:
  /// `targets` gives the variables whose kinks count.
  KinkLocator(core::Context& context, std::function<std::vector<core::Var>(const core::CompiledMode&)> targets)
      : context_(context), targets_(std::move(targets)) {}

  /// Whether there are any in the context's mode.
  [[nodiscard]] bool has_kinks() { return in_mode().arguments.has_value(); }
  /// Appends rising clocks between `from` and `to`, such that no kink lies between two neighbours.
  void find(const Step& step, double from, double to, std::vector<double>& clocks);

 private:
  struct InMode {
    std::vector<std::vector<double>> levels;
    std::optional<core::Evaluator> arguments;
    std::vector<double> noise;  ///< A change of an argument below this is rounding.
  };
  struct Sample {
    double clock = 0;
    std::vector<double> values;
  };
  struct Passage {
    std::size_t kink;
    double level;
  };

  InMode& in_mode();
  [[nodiscard]] Sample take(double clock);
  /// A level that an argument passes from one sample to the other.
  [[nodiscard]] std::optional<Passage> passage(const Sample& left, const Sample& right) const;
  /// Whether an argument bends so much that it might pass a level and come back.
  [[nodiscard]] bool is_coarse(const Sample& left, const Sample& middle, const Sample& right) const;
  void narrow(Passage passed, Sample& before, Sample& after);
  void divide(Sample left, const Sample& right, std::vector<double>& clocks);

  core::Context& context_;
  std::function<std::vector<core::Var>(const core::CompiledMode&)> targets_;
  std::map<std::shared_ptr<const core::CompiledMode>, InMode> modes_;
  std::vector<double> guesses_;  ///< A copy, so that the run's own stay as they are.

  // Of the present search.
  const Step* step_ = nullptr;
  InMode* kinks_ = nullptr;
  double precision_ = 0;
  std::size_t samples_ = 0;
  std::size_t divisions_ = 0;
};

}  // namespace bondsim::solvers

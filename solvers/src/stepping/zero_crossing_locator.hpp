#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace bondsim::solvers {

/// Finds where, within a step, an event indicator first becomes negative. Comparing signs at the ends of the step, as
/// SUNDIALS does, misses two crossings in one step. So it samples the dense output until each indicator is close to a
/// straight line between samples, and then narrows the first bracket by the Illinois method.
class ZeroCrossingLocator {
 public:
  struct Indicators {
    std::function<void(double clock, std::vector<double>& values)> at;
    /// An indicator has crossed once it is below minus its band. Those past the end have none.
    std::span<const double> bands{};
    /// The indicators from this one on are only seen at their band, and then located at 0 if they came from above it.
    std::size_t first_located_at_zero = 0;
    /// Appends the clocks of the indicators' kinks in a stretch, rising. Each is sampled.
    std::function<void(double from, double to, std::vector<double>& clocks)> kinks{};
    /// The bands of the indicators before `first_located_at_zero` are no hysteresis, so they too are located at 0.
    bool locates_all_at_zero = false;
  };
  struct Crossing {
    double clock;  ///< Just past it.
    std::vector<std::size_t> indicators;
  };

  /// `stride` is the length of the next stretch to be sampled, and must outlive this. It grows slowly, or it could leap
  /// over whole periods of sin(angle), whose angle the solver follows in steps of any length.
  explicit ZeroCrossingLocator(double& stride) : stride_(stride) {}
  /// The stride to begin a run of this span with.
  static double first_stride(double span);

  /// The indicators where the search stands. Set them after each jump; a search moves them on.
  std::vector<double>& values() { return start_.values; }
  /// Searches a step that begins where the search stands.
  std::optional<Crossing> first_crossing(double from, double to, const Indicators& indicators);

 private:
  struct Sample {
    double clock = 0;
    std::vector<double> values;
  };
  /// Dividing a stretch this often reaches the rounding of its clock.
  static constexpr std::size_t max_depth = 40;

  void take(Sample& sample, double clock);
  [[nodiscard]] double level(std::size_t i) const { return i < indicators_->bands.size() ? -indicators_->bands[i] : 0; }
  [[nodiscard]] bool has_crossed(const Sample& sample) const;
  /// Above 1 where some indicator bends so much that it might cross between the samples.
  [[nodiscard]] double coarseness(const Sample& left, const Sample& middle, const Sample& right) const;
  bool scan(const Sample& left, const Sample& right, std::size_t depth);
  Crossing locate(double step);

  double& stride_;
  const Indicators* indicators_ = nullptr;
  std::size_t divisions_ = 0;
  std::vector<double> stops_;  ///< The kinks in the present stretch, and its end.
  Sample start_;
  Sample end_;
  Sample before_;
  Sample after_;
  std::array<Sample, max_depth + 1> middles_;
};

}  // namespace bondsim::solvers

#pragma once

#include "core/src/system/context.hpp"

namespace bondsim::solvers {

/// The error allowed in each coordinate. No one absolute tolerance suits both picocoulombs and megajoules, so unless
/// the user gives one, it comes from the state's own history, and needs no units:
///
///     allowed = min(rtol (|x| + peak / 100),  10 rtol range + offset_accuracy |x|) + floor
///
/// The second term serves a state that moves little beside an offset, as an absolute temperature does. The floor lets a
/// state start from 0. The solver's error test is the usual one, a root mean square with the weights 1 / allowed.
/// A state that can amplify itself is allowed no more than rtol |x|, however small it is.
///
/// It is a plain value, and part of the RunState.
class ErrorScales {
 public:
  /// For a run of this `span`, from where the context is.
  ErrorScales(const core::Context& context, double rtol, std::optional<double> atol, double span);

  [[nodiscard]] double rtol() const { return rtol_; }
  /// It takes full effect with the next refresh().
  void set_rtol(double rtol) { rtol_ = rtol; }

  /// Call this whenever the mode or the coordinates have jumped.
  void follow_mode(const core::Context& context);
  /// Takes note of an accepted point, and gives the reciprocals of the errors allowed there.
  void weights(std::span<const double> x, std::span<double> out);
  /// Brings the peaks and the floors up to date with the points since the last time.
  void refresh(double time);
  /// The same after many steps: peaks that are long past may now count for less.
  void review(const core::ModelState& state);

  /// The errors allowed at these coordinates; one for each state's.
  [[nodiscard]] std::vector<double> allowed(std::span<const double> x) const;
  /// The same, with what the errors of a larger past have left behind.
  [[nodiscard]] std::vector<double> uncertainty(std::span<const double> x) const;

  struct Speed {
    double value = 0;            ///< In 1/s.
    bool is_established = true;  ///< Its coordinate's range has outgrown its floor.
  };
  /// The largest of these rates over its coordinate's range so far. `with_noise` also counts floors that noise has
  /// raised.
  [[nodiscard]] Speed relative_speed(std::span<const double> rates, bool with_noise) const;

  /// Whether some states have had no motion to take a scale from.
  [[nodiscard]] bool lacks_scale() const { return lacks_scale_; }
  /// Says that each coordinate is about to move this far.
  void expect(std::span<const double> sizes, double time);

  /// Raises the floors by a decade, in case rounding in the linear algebra reaches them. False once they may rise no
  /// more.
  bool loosen(double time);
  /// Takes one such decade back. False if there is none.
  bool tighten(double time);
  /// Makes the steps this many times more accurate than allowed() says, as far as rounding lets them.
  void refine(double factor) { refinement_ = factor; }
  /// Gives the states that amplify themselves the usual floor for a few steps, as an inflow that sets in may be too
  /// sudden for anything less. False if that changes nothing.
  bool release_amplifiers();
  /// No coordinate need be more accurate than this, which is what rounding does to it in a step.
  void accept_noise(std::span<const double> noise, double time);
  /// Whether that is most of the error allowed in some coordinate.
  [[nodiscard]] bool is_set_by_noise(std::span<const double> x) const;

  /// The formula above, without the floor.
  struct Rule {
    double rtol;
    double of_peak;
    double of_range;
    double of_offset;

    [[nodiscard]] double allowed(double size, double peak, double range) const {
      const double plain = rtol * size + of_peak * peak;
      const double beside_offset = of_range * range + of_offset * size;
      return plain < beside_offset ? plain : beside_offset;
    }
  };

  /// The range at the last refresh plus the recent one: a cheap bound, at most twice the true range.
  [[nodiscard]] double range(std::size_t i) const { return ranges_[i] + highest_[i] - lowest_[i]; }

 private:
  /// The history of one state, through all modes.
  struct Scale {
    double root_capacity;
    core::IslandId island;
    bool is_signal;
    double lowest = core::infinity;
    double highest = -core::infinity;
    double faded_peak = 0;
    double expected = 0;
    double noise = 0;
    bool is_amplifier = false;
  };

  /// States that junctions join, so that their energies are comparable. Levels are square roots of energies.
  struct Island {
    double members = 0;
    double level = 0;
    double highest_level = 0;
  };

  [[nodiscard]] Rule rule() const;
  void weigh_amplifiers(std::span<const double> x, std::span<double> out);
  void fade(std::span<const double> x);

  double rtol_;
  std::optional<double> atol_;
  double start_;
  double span_;
  double opening_ends_;
  double faded_at_ = -core::infinity;
  double slack_ = 1;  ///< The factor by which loosen() has raised the floors.
  double refinement_ = 1;
  bool lacks_scale_ = true;
  std::vector<core::ModeKey> examined_;  ///< For amplifiers.
  bool holds_amplifier_ = false;         ///< The last weights held one to less than its usual error.
  int released_steps_ = 0;
  core::IndexedVector<core::StateId, Scale> scales_;
  core::IndexedVector<core::IslandId, Island> islands_;

  // By coordinate of the present mode, as arrays that weights() can vectorise over.
  std::vector<core::StateId> states_;
  std::vector<std::size_t> amplifiers_;
  std::vector<double> lowest_;  ///< Since the peaks last faded.
  std::vector<double> highest_;
  std::vector<double> peaks_;
  std::vector<double> ranges_;
  std::vector<double> floors_;
  std::vector<double> quiet_floors_;  ///< Without noise.
  std::vector<double> algebraic_peaks_;
};

}  // namespace bondsim::solvers

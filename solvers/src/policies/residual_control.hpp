#pragma once

namespace bondsim::solvers {

/// The rtol for a residual that `rtol` would leave at `excess` times what is allowed. It is a power of ten.
double rtol_for_excess(double rtol, double excess);

/// Foresees from its drift whether the residual of a run will end above its goal, while there is time to prevent that.
class ResidualControl {
 public:
  ResidualControl(double start, double stop) : time_(start), stop_(stop) {}

  /// Takes the residual so far, over the goal. Gives the drift that is to come, over the room that is left; 0 if there
  /// is none left. Above 1, the caller must lower rtol, and the drift is measured anew.
  double review(double time, double residual);

 private:
  double time_;
  double stop_;
  double residual_ = 0;
  double drift_ = 0;  ///< Between the last two reviews.
};

}  // namespace bondsim::solvers

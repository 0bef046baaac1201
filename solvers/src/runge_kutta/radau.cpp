#include "solvers/src/runge_kutta/radau.hpp"

#include "core/src/support/invariant.hpp"
#include "solvers/src/methods/amounts.hpp"
#include "solvers/src/methods/dense_output_projection.hpp"
#include "solvers/src/runge_kutta/radau_factors.hpp"

namespace bondsim::solvers {
namespace {

// Sizes are in tolerances. Where no source is given, a value is empirical.

/// Pivots are chosen in a dense table, so no mode may have more rows than this.
constexpr std::size_t most_radau_rows = 2000;

/// The estimate is of order s, like the dense output, whose error is about a fifth of it. The end of a step is of order
/// 2s − 1. So the estimate may be this large.
constexpr double allowed_estimate = 10;
/// Between the stages, a stiff state's error is the damped defect itself, and not a fifth of it. So it counts more.
constexpr double probe_weight = 3;
/// The iteration ends once the error that it leaves is below this. That is the error which adds up over a run.
constexpr double iteration_accuracy = 0.1;
/// A contraction that was measured counts as no faster than this: one coordinate may be slower than the norm shows.
constexpr double least_trusted_contraction = 0.01;
constexpr int most_radau_iterations = 10;
/// An algebraic coordinate is accurate only to this share of its travel in a step.
constexpr double algebraic_travel_share = 1e-6;
/// A step was not solved if a new Jacobian moves its end by more than this.
constexpr double largest_end_move = 10;

/// The Jacobian is kept while the iteration contracts this fast, and so are the factors while the step would grow by
/// less than this. Both are RADAU5's.
constexpr double keeping_contraction = 0.001;
constexpr double least_step_gain = 1.2;
/// The steps grow no further, and the order goes down, at the first contraction. At the lowest order, a step is
/// strained above the second.
constexpr double aimed_contraction = 0.2;
constexpr double straining_contraction = 0.1;
/// The order goes up below this contraction, once the steps grow by less than this. It also goes down where something
/// else than the error cuts the steps, and leaves it below this share. It changes at most once in this many steps.
constexpr double raising_contraction = 0.02;
constexpr double raising_gain = 1.5;
constexpr double idle_error = 1e-3;
constexpr int steps_per_order = 4;

/// The next step aims at this share of the length that would just pass, within these factors of the last. The larger
/// bound holds where the prediction needed no second iteration.
constexpr double radau_safety = 0.9;
constexpr double least_radau_gain = 0.1;
constexpr double most_radau_gain = 4;
constexpr double easy_radau_gain = 10;
constexpr double repeated_cut = 0.2;
/// A smaller error says nothing about a trend. This share of a larger one still counts in the next step.
constexpr double least_telling_error = 0.01;
constexpr double remembered_error = 0.5;
/// The safety and the bound for a step that is cut until it is straight.
constexpr double chord_safety = 0.5;
constexpr double least_chord_gain = 1e-4;
/// The move to the chord is damped this often. Fewer times would leave enough to reverse the flow of a stiff state.
constexpr int chord_dampings = 3;
/// The last polynomial predicts a step that is up to this many times as long. Beyond, its tangent does.
constexpr double longest_extrapolation = 5;
/// A first step moves no state by more than this share of its size, and is at most this share of the longest.
constexpr double opening_move = 0.01;
/// A step fails after this many trials, as a first step may be too long by many decades; after this many whose
/// iteration did not converge; or below this share of the clock, which is a few dozen roundings.
constexpr std::size_t most_radau_trials = 60;
constexpr std::size_t most_unconverged = 12;
constexpr double least_radau_step = 1e-14;

double stage_sum(const StageValues& weights, const StageValues& values) {
  const Quad sum = halves(weights)[0] * halves(values)[0] + halves(weights)[1] * halves(values)[1];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

double largest_stage(const StageValues& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// The polynomial of one step: u(from + τ (to − from)) = start + Σ basis_j(τ) stages_j.
struct Collocation {
  const RadauTableau* tableau = nullptr;
  double from = 0;
  double to = 0;
  std::vector<double> start;
  std::vector<StageValues> stages;

  [[nodiscard]] double length() const { return to - from; }
  void value(const StageValues& weights, std::span<double> out) const {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = start[i] + stage_sum(weights, stages[i]);
  }
  void stage(std::size_t j, std::span<double> out) const {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = start[i] + stages[i][j];
  }
};

/// After Hairer and Wanner's RADAU. With M as in RadauFactors, a step solves M u′ = f(u) at the stages by simplified
/// Newton iteration, which the transformation splits into one real system and up to three complex ones.
class Radau final : public StepMethod, public ImplicitInterpolant {
 public:
  explicit Radau(InitialValueProblem& problem)
      : problem_(problem),
        mode_(problem.context().mode_handle()),
        size_(mode_->size()),
        states_(mode_->mode().coordinates.size()),
        is_linear_(mode_->jacobian().is_constant()),
        amounts_(*mode_),
        matrix_(mode_),
        factors_(mode_->jacobian().size, states_, mode_->jacobian().places),
        projection_(*this, problem),
        rates_(size_),
        corrections_(size_) {
    for (std::vector<double>* each :
         {&end_, &end_rates_, &start_rates_, &weights_, &step_weights_, &errors_, &x_, &f_, &output_, &trial_.start})
      each->resize(size_);
    trial_.stages.resize(size_);
    taken_ = trial_;
  }

  void restart(double first_step) override {
    const core::Context& context = problem_.context();
    core::invariant(context.mode_handle() == mode_, "a method runs in the mode that it was made for");
    end_ = context.state().coordinates;
    origin_ = context.state().time;
    amounts_.find(context.state());
    taken_.tableau = nullptr;
    taken_.from = taken_.to = 0;
    next_length_ = first_step > 0 ? first_step : opening_length_;
    opens_with_chord_ = !mode_->timing().state_relations.empty() || !context.description().switches.empty();
    steps_at_order_ = 0;
    last_error_ = 0;
    keeps_jacobian_ = keeps_jacobian_ && is_linear_;
    has_end_rates_ = false;
  }

  Result step(double stop, double longest) override {
    const double from = clock();
    const double target = stop - origin_;
    // Rounding may leave the time short of a stop that the clock has reached.
    if (target <= from) return {.origin = origin_, .from = from, .to = from, .has_arrived = true};
    projection_.begin_step();
    problem_.scales().weights(end_, weights_);
    if (!has_end_rates_ && !problem_.rates(origin_ + from, end_, end_rates_)) return {Outcome::iteration_failed};
    start_rates_.swap(end_rates_);
    has_end_rates_ = false;
    trial_.start = end_;
    trial_.from = from;
    if (next_length_ == 0) next_length_ = estimate_opening(std::min(longest, target));

    StepReport report;
    while (true) {
      const double wanted = std::min(next_length_, longest);
      // Two even steps are better than a long one and a sliver.
      trial_.to = from + wanted >= target ? target : from + std::min(wanted, (target - from) / 2);
      trial_.tableau = &RadauTableau::of(next_stages_);
      const Outcome outcome = attempt(report.rejections > 0);
      if (outcome == Outcome::stepped) break;
      report.unconverged += outcome == Outcome::iteration_failed ? 1 : 0;
      if (++report.rejections > most_radau_trials || report.unconverged > most_unconverged ||
          next_length_ <= least_radau_step * from) {
        opening_length_ = 0;
        return {outcome};
      }
    }
    std::swap(taken_, trial_);
    taken_.stage(taken_.tableau->stages - 1, end_);
    if (size_ > states_) matrix_.remember_slopes();
    if (!mode_->unfloored_amounts().empty()) problem_.require_amounts(origin_ + clock(), end_);
    if (from == 0 && !opens_with_chord_) opening_length_ = next_length_;
    report.length = taken_.length();
    report.order = static_cast<int>(2 * taken_.tableau->stages - 1);
    // The length of a first step is a guess.
    if (from == 0) report.rejections = report.unconverged = 0;
    report.is_strained = report.rejections > 1 || (taken_.tableau->stages == RadauTableau::least_stages &&
                                                   (report.rejections > 0 || contraction_ > straining_contraction));
    return {.origin = origin_,
            .from = from,
            .to = clock(),
            .has_arrived = clock() >= target,
            .report = report,
            .is_long = true};
  }

  std::span<const double> dense_output(double at) override {
    if (at == clock() && is_end_settled_) return end_;
    const StageRule& rule = taken_.tableau->rule;
    std::size_t node = 0;
    while (node + 1 < rule.nodes.size() && rule.clock(node, taken_.from, taken_.to) != at) ++node;
    if (node > 0 && node + 1 < rule.nodes.size() && !is_chord(taken_)) {
      taken_.stage(node - 1, output_);
    } else {
      const std::span<const double> projected = projection_.refined_at(at);
      std::copy(projected.begin(), projected.end(), output_.begin());
    }
    amounts_.constrain(output_);
    return output_;
  }

  [[nodiscard]] const StageRule* stage_rule(double from, double to) const override {
    return taken_.tableau != nullptr && !is_chord(taken_) && from == taken_.from && to == taken_.to
               ? &taken_.tableau->rule
               : nullptr;
  }

  StepMethod::ErrorControl* error_control() override { return this; }
  [[nodiscard]] std::span<const double> end_point() const override { return end_; }
  bool is_end_consistent() override { return is_end_settled_ || projection_.is_end_consistent(); }
  std::vector<double> weighted_errors() override { return errors_; }
  [[nodiscard]] double origin() const override { return origin_; }
  [[nodiscard]] double clock() const override { return taken_.to; }
  [[nodiscard]] double gamma() const override { return gamma_; }

  std::span<const double> interpolate(double at, bool derivative) override {
    const double share = (at - taken_.from) / taken_.length();
    if (derivative) {
      const StageValues weights = taken_.tableau->slope_basis(share);
      for (std::size_t i = 0; i < size_; ++i) x_[i] = stage_sum(weights, taken_.stages[i]) / taken_.length();
    } else {
      taken_.value(taken_.tableau->basis(share), x_);
    }
    return x_;
  }

  void solve(std::span<double> b) override {
    for (std::size_t i = 0; i < size_; ++i) b[i] *= i < states_ ? 1 / gamma_ : -1;
    solve_real(b);
  }

  void respond(double length, std::span<double> errors) override {
    if (gamma_ != 0 && core::all_finite(errors)) return solve_real(errors);
    for (double& error : errors.first(states_)) error *= length;
  }

 private:
  [[nodiscard]] bool is_chord(const Collocation& step) const { return opens_with_chord_ && step.from == 0; }

  [[nodiscard]] double estimate_opening(double longest) const {
    double speed = 0;
    for (std::size_t i = 0; i < states_; ++i)
      speed = std::max(speed, std::abs(start_rates_[i]) * weights_[i] * problem_.scales().rtol());
    return opening_move * std::min(longest, 1 / speed);
  }

  /// Tries the step `trial_`, and sets the length and the order of the next trial either way.
  Outcome attempt(bool is_retry) {
    predict();
    const bool is_solved = prepare_factors() && iterate();
    const double error = is_solved ? estimate_error() : 0;
    keeps_jacobian_ = is_linear_;
    if (!(error <= 1)) {
      // A second miss shows that the error does not shrink at its order, as at a kink or a fast transient.
      next_length_ = trial_.length() * (is_retry || std::isnan(error) ? repeated_cut : gain_for(error));
      return Outcome::error_test_failed;
    }
    if (!is_solved || !settle_end()) {
      next_length_ = trial_.length() * (is_retry && trial_.from == 0 ? least_radau_gain : 0.5);
      if (is_retry) change_order(false);
      return Outcome::iteration_failed;
    }
    if (is_chord(trial_)) return straighten() ? Outcome::stepped : Outcome::error_test_failed;
    keeps_jacobian_ = is_linear_ || contraction_ <= keeping_contraction;
    plan_next(error, is_retry);
    return Outcome::stepped;
  }

  /// A speed that sets off as t² starts the wrong way on a polynomial with the least error, and so fires an event. This
  /// makes the trial its own chord if that is within the tolerance, and otherwise shortens the next.
  bool straighten() {
    const RadauTableau& tableau = *trial_.tableau;
    double bend = 0;
    for (std::size_t i = 0; i < states_; ++i) {
      for (std::size_t j = 0; j < tableau.stages; ++j)
        bend = std::max(bend, std::abs(way_to_chord(i, j)) * step_weights_[i]);
    }
    if (bend <= 1) move_to_chord();
    opening_length_ =
        trial_.length() * std::clamp(chord_safety / std::sqrt(bend), least_chord_gain, 1 / least_chord_gain);
    next_length_ = bend <= 1 ? easy_radau_gain * trial_.length() : opening_length_;
    return bend <= 1;
  }

  [[nodiscard]] double way_to_chord(std::size_t i, std::size_t stage) const {
    return trial_.tableau->nodes[stage] * trial_.stages[i][trial_.tableau->stages - 1] - trial_.stages[i][stage];
  }

  /// Only the slow modes move. In a stiff one, an error within the tolerance can be far larger than its whole flow.
  void move_to_chord() {
    for (std::size_t j = 0; j + 1 < trial_.tableau->stages; ++j) {
      for (std::size_t i = 0; i < states_; ++i) f_[i] = way_to_chord(i, j);
      for (int round = 0; round < chord_dampings; ++round) {
        std::ranges::fill(std::span(f_).subspan(states_), 0.0);
        solve(f_);
      }
      if (!core::all_finite(f_)) return;
      for (std::size_t i = 0; i < size_; ++i) trial_.stages[i][j] += f_[i];
    }
  }

  [[nodiscard]] double exponent() const { return -1 / static_cast<double>(trial_.tableau->stages + 1); }
  [[nodiscard]] double gain_for(double error) const {
    return std::clamp(radau_safety * std::pow(error, exponent()), least_radau_gain,
                      iterations_ == 1 ? easy_radau_gain : most_radau_gain);
  }

  /// Chooses the length and the order that follow an accepted trial.
  void plan_next(double error, bool is_retry) {
    const double length = trial_.length();
    double gain = gain_for(error);
    if (last_error_ > 0 && taken_.tableau == trial_.tableau) {
      const double growth = length / taken_.length();
      // Gustafsson's predictive control, for an error constant that keeps growing.
      if (error > least_telling_error) gain *= std::min(1.0, growth * std::pow(error / last_error_, exponent()));
      // In an oscillation, one estimate may be small by chance.
      if (last_error_ > least_telling_error) gain = std::min(gain, gain_for(remembered_error * last_error_) / growth);
      gain = std::max(gain, least_radau_gain);
    }
    last_error_ = std::max(error, least_telling_error);
    // The contraction grows about as the step does.
    gain = std::min(gain, is_retry ? 1 : std::max(1.0, aimed_contraction / contraction_));
    const bool was_cut = length < next_length_ / least_step_gain;
    if (keeps_jacobian_ && gain >= 1 && gain < least_step_gain) gain = 1;
    next_length_ = gain > 1 && was_cut ? std::max(next_length_, gain * length) : gain * length;
    if (++steps_at_order_ < steps_per_order) return;
    if (contraction_ >= aimed_contraction || (was_cut && error < idle_error)) {
      change_order(false);
    } else if (contraction_ <= raising_contraction && !was_cut && gain < raising_gain && !is_retry) {
      change_order(true);
    }
  }

  void change_order(bool is_up) {
    next_stages_ =
        std::clamp(is_up ? next_stages_ + 2 : next_stages_ - 2, RadauTableau::least_stages, RadauTableau::most_stages);
    steps_at_order_ = 0;
  }

  /// The first iterate of the stages.
  void predict() {
    const RadauTableau& tableau = *trial_.tableau;
    if (taken_.tableau == nullptr) {
      std::ranges::fill(trial_.stages, StageValues{});
      return;
    }
    const double ratio = trial_.length() / taken_.length();
    const std::size_t last = taken_.tableau->stages - 1;
    StageMatrix extension{};
    for (std::size_t i = 0; i < tableau.stages; ++i) {
      const double ahead = ratio * tableau.nodes[i];
      if (ratio > longest_extrapolation) {
        for (std::size_t j = 0; j <= last; ++j) extension[j][i] = ahead * taken_.tableau->slopes[j][last];
        continue;
      }
      const StageValues weights = taken_.tableau->basis(1 + ahead);
      for (std::size_t j = 0; j <= last; ++j) extension[j][i] = weights[j];
      extension[last][i] -= 1;
    }
    map_stages(extension, taken_.stages, trial_.stages);
  }

  /// A new Jacobian is taken in the middle of the predicted step, which is nearest to all stages.
  bool prepare_factors() {
    if (keeps_jacobian_) {
      const double gamma = trial_.length() / trial_.tableau->eigenvalues[0].real();
      // The clock rounds the length of a step that was kept.
      constexpr double same_length = 1e-9;
      return (std::abs(gamma - gamma_) <= same_length * gamma && factored_ == trial_.tableau) || factor();
    }
    const std::size_t middle = trial_.tableau->stages / 2;
    trial_.stage(middle, x_);
    problem_.linearise(origin_ + trial_.from + trial_.tableau->nodes[middle] * trial_.length(), x_, matrix_);
    return factor();
  }

  bool factor() {
    StageValues shifts{};
    for (std::size_t k = 0; k < RadauTableau::systems; ++k) {
      shifts[k] = trial_.tableau->eigenvalues[k].real() / trial_.length();
      shifts[k + RadauTableau::systems] = trial_.tableau->eigenvalues[k].imag() / trial_.length();
    }
    factored_ = trial_.tableau;
    gamma_ = factors_.factor(matrix_.derivatives(), shifts) ? 1 / shifts[0] : 0;
    return gamma_ != 0;
  }

  void solve_real(std::span<double> b) {
    if (!mode_->has_mass_action()) return factors_.solve_real(b);
    const std::vector<std::size_t> zeros = matrix_.rows_at_zero(b);
    factors_.solve_real(b);
    for (const std::size_t row : zeros) b[row] = 0;
  }

  /// One correction of the stages, which stays in `corrections_`. False if a rate is not finite.
  bool correct() {
    const RadauTableau& tableau = *trial_.tableau;
    std::ranges::fill(rates_, StageValues{});
    for (std::size_t j = 0; j < tableau.stages; ++j) {
      trial_.stage(j, x_);
      if (!problem_.rates(origin_ + tableau.rule.clock(j + 1, trial_.from, trial_.to), x_, f_)) return false;
      for (std::size_t i = 0; i < size_; ++i) rates_[i][j] = f_[i];
    }
    // The residual is formed before the transformation, so that the condition of T costs the solution no digits.
    map_stages(tableau.slopes, std::span(trial_.stages).first(states_), corrections_);
    const double per_time = 1 / trial_.length();
    for (std::size_t i = 0; i < states_; ++i) {
      for (std::size_t j = 0; j < rates_[i].size(); ++j) rates_[i][j] -= per_time * corrections_[i][j];
    }
    map_stages(tableau.to_systems, rates_, corrections_);
    factors_.solve(corrections_);
    map_stages(tableau.from_systems, corrections_, corrections_);
    if (mode_->has_mass_action()) {
      std::ranges::transform(rates_, f_.begin(), largest_stage);
      for (const std::size_t row : matrix_.rows_at_zero(f_)) corrections_[row] = {};
    }
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < corrections_[i].size(); ++j) trial_.stages[i][j] += corrections_[i][j];
    }
    return true;
  }

  /// The tolerances of the step's start also grow with the travel, or a step from a zero would be held to far less.
  void weigh_step() {
    const double rtol = problem_.scales().rtol();
    for (std::size_t i = 0; i < size_; ++i)
      step_weights_[i] = weights_[i] / (1 + weights_[i] * (i < states_ ? rtol : algebraic_travel_share) *
                                                largest_stage(trial_.stages[i]));
  }

  /// The root mean square of the last correction.
  [[nodiscard]] double correction_size() const {
    double sum = 0;
    for (std::size_t i = 0; i < size_; ++i)
      sum += step_weights_[i] * step_weights_[i] * stage_sum(corrections_[i], corrections_[i]);
    return std::sqrt(sum / static_cast<double>(trial_.tableau->stages * std::max<std::size_t>(size_, 1)));
  }

  /// Solves for the stages, and says whether that has converged.
  bool iterate() {
    contraction_ = 0;
    double last_size = 0;
    for (iterations_ = 1; iterations_ <= most_radau_iterations && correct(); ++iterations_) {
      // Each time, as an iterate that has been thrown far out would excuse any error.
      weigh_step();
      const double size = correction_size();
      if (!std::isfinite(size)) return false;
      if (is_linear_ || (iterations_ == 1 && size <= iteration_accuracy)) return true;
      const double ratio = size / std::exchange(last_size, size);
      if (iterations_ == 1) continue;
      // Corrections that no longer shrink within the tolerance are rounding. settle_end() has the last word.
      if (ratio >= 0.5 && size <= iteration_accuracy) return true;
      contraction_ = iterations_ == 2 ? ratio : std::sqrt(ratio * contraction_);
      if (std::max(ratio, contraction_) >= 1) return false;
      const double rate = std::max({contraction_, ratio, least_trusted_contraction});
      const double left = size * rate / (1 - rate);
      if (left <= iteration_accuracy) return true;
      if (iterations_ > 2 && left * std::pow(contraction_, most_radau_iterations - iterations_) > iteration_accuracy)
        break;
    }
    return false;
  }

  [[nodiscard]] double in_tolerances(std::span<const double> values) const {
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      sum += (values[i] * step_weights_[i]) * (values[i] * step_weights_[i]);
    return values.empty() ? 0 : std::sqrt(sum / static_cast<double>(values.size()));
  }

  /// Turns the rates at a point of the polynomial into the defect f − M u′, given the weights of u′ there.
  void subtract_slope(const StageValues& slope, std::span<double> rates) const {
    const double per_time = 1 / trial_.length();
    for (std::size_t i = 0; i < states_; ++i) rates[i] -= per_time * stage_sum(slope, trial_.stages[i]);
  }

  /// The error over what is allowed. RADAU5's estimate is the defect at the start, damped by (M / γ − J)⁻¹. That misses
  /// how far a stiff state's polynomial strays between the stages, so the defect is also taken there.
  double estimate_error() {
    const RadauTableau& tableau = *trial_.tableau;
    double largest = -1;
    const auto weigh_defect = [&](const StageValues& slope, double factor) {
      subtract_slope(slope, f_);
      solve_real(f_);
      const double error = factor * in_tolerances(std::span(f_).first(states_)) / allowed_estimate;
      if (error <= largest) return;
      largest = error;
      for (std::size_t i = 0; i < states_; ++i) errors_[i] = f_[i] * step_weights_[i];
    };
    f_ = start_rates_;
    weigh_defect(tableau.start_slope, 1);
    if (!(largest <= 1)) return largest;
    trial_.value(tableau.probe_value, x_);
    if (!problem_.rates(origin_ + trial_.from + tableau.probe * trial_.length(), x_, f_)) return core::infinity;
    weigh_defect(tableau.probe_slope, probe_weight);
    return largest;
  }

  /// Finds the rates at the end of the trial, and their defect in `f_`. False if they are not finite.
  bool evaluate_end() {
    const std::size_t last = trial_.tableau->stages - 1;
    for (std::size_t i = 0; i < size_; ++i) f_[i] = trial_.stages[i][last];
    if (!amounts_.constrain(trial_.start, f_, step_weights_)) return false;
    for (std::size_t i = 0; i < size_; ++i) trial_.stages[i][last] = f_[i];
    trial_.stage(last, x_);
    if (!problem_.rates(origin_ + trial_.to, x_, end_rates_)) return false;
    f_ = end_rates_;
    StageValues slope{};
    for (std::size_t j = 0; j <= last; ++j) slope[j] = trial_.tableau->slopes[j][last];
    subtract_slope(slope, f_);
    is_end_settled_ = gamma_ * in_tolerances(std::span(f_).first(states_)) <= 1;
    return true;
  }

  /// A Jacobian that is too steep makes every correction small, as after a diode has turned off. So unless the rates at
  /// the end are the polynomial's anyway, the end is corrected with a Jacobian of its own. False if that moves it far.
  bool settle_end() {
    if (!evaluate_end()) return false;
    if (!is_end_settled_ || size_ > states_) {
      if (!is_linear_) {
        problem_.linearise(origin_ + trial_.to, x_, matrix_);
        if (!factor()) return false;
      }
      solve_real(f_);
      if (!(in_tolerances(f_) <= largest_end_move)) return false;
      for (std::size_t i = 0; i < size_; ++i) trial_.stages[i][trial_.tableau->stages - 1] += f_[i];
      if (!evaluate_end()) return false;
    }
    return has_end_rates_ = true;
  }

  InitialValueProblem& problem_;
  std::shared_ptr<const core::CompiledMode> mode_;
  std::size_t size_;
  std::size_t states_;
  bool is_linear_;
  Amounts amounts_;
  core::NewtonMatrix matrix_;  ///< For its derivatives alone.
  RadauFactors factors_;
  const RadauTableau* factored_ = nullptr;
  double gamma_ = 0;
  bool keeps_jacobian_ = false;
  DenseOutputProjection projection_;

  double origin_ = 0;
  Collocation taken_;  ///< The last step. It has no tableau before the first.
  Collocation trial_;
  std::vector<double> end_;
  std::vector<double> start_rates_;
  std::vector<double> end_rates_;
  bool has_end_rates_ = false;
  bool is_end_settled_ = false;  ///< It needs no projection.

  double next_length_ = 0;
  std::size_t next_stages_ = RadauTableau::least_stages + 2;
  double opening_length_ = 0;  ///< What the first step after the last restart proposed. Jumps tend to repeat.
  bool opens_with_chord_ = false;
  int steps_at_order_ = 0;
  double last_error_ = 0;
  double contraction_ = 0;
  int iterations_ = 0;

  std::vector<double> weights_;       ///< At the start of the step.
  std::vector<double> step_weights_;  ///< With its travel.
  std::vector<double> errors_;
  std::vector<StageValues> rates_;
  std::vector<StageValues> corrections_;
  std::vector<double> x_;
  std::vector<double> f_;
  std::vector<double> output_;
};

}  // namespace

std::unique_ptr<StepMethod> make_radau(InitialValueProblem& problem) {
  if (problem.context().mode().jacobian().size > most_radau_rows) {
    throw Error(Finding{.code = Code::limit,
                        .message = "the method radau takes up to " + std::to_string(most_radau_rows) +
                                   " unknowns, and this model has more; choose auto, bdf or ida"});
  }
  return std::make_unique<Radau>(problem);
}

}  // namespace bondsim::solvers

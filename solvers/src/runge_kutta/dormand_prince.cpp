#include "solvers/src/runge_kutta/dormand_prince.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/support/invariant.hpp"
#include "solvers/src/methods/amounts.hpp"
#include "solvers/src/policies/time_scales.hpp"
#include "solvers/src/runge_kutta/tableaus.hpp"

namespace bondsim::solvers {
namespace {

/// The next step aims at this share of the length that would just pass, and changes by a factor within these bounds.
constexpr double step_safety = 0.8;
constexpr double most_step_growth = 10;
constexpr double most_step_cut = 0.1;
/// The same bound for a step that is cut until it is straight.
constexpr double most_chord_cut = 1e-4;
/// The very first step changes the states by this share of their sizes, and covers at most this share of the way.
constexpr double opening_change = 0.01;
constexpr double opening_share_of_way = 1e-3;
/// The method has failed after this many trials of one step, or with a step that moves the clock by only a few dozen
/// roundings.
constexpr std::size_t most_trials_of_step = 60;
constexpr double least_step_of_clock = 1e-14;

/// On x' = λ x, the estimate of order 4 is this many times the geometric mean of those of orders 5 and 3.
constexpr double fourth_order_over_mean = 3.5;
/// At any usual tolerance, the steps of order 8 can be this many times as long as those of order 5.
constexpr double high_order_gain = 3;
/// The stages of order 5 are twice as far apart, so its steps stay within this share of the limit.
constexpr double low_order_share_of_limit = 0.5;

/// Across a kink, the estimates can be a thousand times too small, and at the edge of stability they miss the error of
/// the dense output. Both cause rejections, so for this many steps after one, and at the start, the defect is tested
/// too.
constexpr std::size_t wary_steps = 50;
/// A mode that has died away spoils the dense output even with no rejection, so it is also tested above this h ρ.
constexpr double trusted_strain = 1.5;
/// The error of a smooth dense output is about this share of its defect times the step.
constexpr double error_over_defect = 0.15;

/// A step is rough if its error is above this share both of the tolerance and of the estimate of order 3. On a smooth
/// motion that estimate is hundreds of times the error; noise makes them alike.
constexpr double rough_error = 0.03;

/// Σ Table[Row][j] k[j] for one coordinate, written out and without the zeros. `k` has a row of `size` for each stage.
template <const auto& Table, std::size_t Row, std::size_t Count = Table[Row].size()>
[[gnu::always_inline]] inline double stage_sum(const double* k, std::size_t size) {
  if constexpr (Count == 0) {
    return -0.0;  // Adding this is exact, so it compiles to nothing.
  } else if constexpr (Table[Row][Count - 1] == 0) {
    return stage_sum<Table, Row, Count - 1>(k, size);
  } else {
    return stage_sum<Table, Row, Count - 1>(k, size) + Table[Row][Count - 1] * k[(Count - 1) * size];
  }
}

/// The factor for a step whose error, in tolerances, goes with this power of its length.
double step_factor(double error, int power) {
  if (!(error > 0)) return error == 0 ? core::infinity : most_step_cut;
  const double root = power == Dop853::order ? std::sqrt(std::sqrt(std::sqrt(error))) : std::pow(error, 1.0 / power);
  return std::max(step_safety / root, most_step_cut);
}

bool is_kinked(const core::StateFeature& feature) {
  return feature.shape == core::Shape::kink || feature.shape == core::Shape::corners;
}

class DormandPrince final : public StepMethod, public StepMethod::ErrorControl {
 public:
  explicit DormandPrince(InitialValueProblem& problem)
      : problem_(problem),
        context_(problem.context()),
        mode_(context_.mode_handle()),
        size_(mode_->size()),
        has_kinks_(std::ranges::any_of(mode_->timing().features, is_kinked)),
        has_indicators_(!mode_->timing().state_relations.empty() || !context_.description().switches.empty()),
        may_have_amounts_(!context_.evaluator(core::Purpose::rates).is_linear()),
        k_(Dop853::nodes.size() * size_),
        polynomial_((cubic_terms + Dop853::dense.size()) * size_) {
    for (std::vector<double>* each : {&start_, &end_, &stage_, &slope_, &output_, &weights_, &step_weights_, &errors_})
      each->resize(size_);
  }

  void restart(double first_step) override {
    core::invariant(context_.mode_handle() == mode_, "a method runs in the mode that it was made for");
    end_ = context_.state().coordinates;
    origin_ = context_.state().time;
    from_ = clock_ = 0;
    end_stage_ = 0;
    has_found_amounts_ = false;
    if (may_have_amounts_) restarted_at_ = end_;
    if (first_step > 0) limit_reach(first_step);
  }

  Result step(double stop, double longest) override {
    const double target = stop - origin_;
    // Rounding may leave the time short of a stop that the clock has reached.
    if (target <= clock_) return {.origin = origin_, .from = clock_, .to = clock_, .has_arrived = true};
    if (!begin_step()) return {Outcome::iteration_failed};
    const double way = target - from_;
    if (reach_ == 0) reach_ = opening_step(std::min(way, longest));
    for (std::size_t trials = 0, rejections = 0; trials < most_trials_of_step; ++trials) {
      const bool is_low_order = way <= std::min(low_order_reach_, low_order_share_of_limit * longest);
      const double allowed = is_low_order ? way : std::min(reach_, longest);
      if (allowed < way && allowed <= least_step_of_clock * from_) break;
      // Two equal steps are more accurate than a full one and a sliver.
      const double to = way <= allowed ? target : from_ + std::min(allowed, way / 2);
      length_ = to - from_;
      if (!(is_low_order ? attempt<Dopri5>(rejections > 0) : attempt<Dop853>(rejections > 0))) {
        ++rejections;
        wariness_ = wary_steps;
        calm_steps_ = 0;
      } else if (!sets_off() || fit_chord()) {
        return finish_step(to, to >= target,
                           {length_, is_low_order ? Dopri5::order : Dop853::order, rejections, 0, is_rough_});
      }
      std::ranges::copy(guesses_, context_.here().guesses.begin());
    }
    limit_reach(0);
    return {Outcome::error_test_failed};
  }

  std::span<const double> dense_output(double clock) override {
    if (clock == clock_) return end_;
    interpolate(clock, false);
    if (has_turned_negative(output_)) amounts().constrain(output_);
    return output_;
  }

  StepMethod::ErrorControl* error_control() override { return this; }
  [[nodiscard]] std::span<const double> end_point() const override { return end_; }
  bool is_end_consistent() override { return true; }
  std::vector<double> weighted_errors() override { return errors_; }
  void respond(double length, std::span<double> errors) override {
    for (double& error : errors) error *= length;
  }

  std::span<const double> interpolate(double clock, bool derivative) override {
    if (terms_ == 0 && !(end_stage_ == Dopri5::end ? fit_polynomial<Dopri5>() : fit_polynomial<Dop853>())) {
      problem_.explain_domain_error();
      throw Error(Finding{.code = Code::solver_failure, .message = "a state overflows within a step", .time = origin_});
    }
    const double share = (clock - from_) / length_;
    if (derivative) {
      evaluate_polynomial<true>(share, stage_, output_);
    } else {
      evaluate_polynomial<false>(share, output_, output_);
    }
    return output_;
  }

 private:
  static constexpr std::size_t cubic_terms = 3;

  std::span<double> rates(std::size_t stage) { return {k_.data() + stage * size_, size_}; }
  [[nodiscard]] double time_at(double share) const { return origin_ + (from_ + share * length_); }
  [[nodiscard]] double norm_of(double squares) const {
    return std::sqrt(squares / static_cast<double>(std::max<std::size_t>(size_, 1)));
  }

  void limit_reach(double length) {
    reach_ = length;
    low_order_reach_ = 0;
  }

  void take_arguments(double time, std::span<const double> x, std::vector<double>& arguments) {
    arguments.resize(mode_->timing().features.size());
    context_.evaluator(core::Purpose::features).run(context_.at(time, x), arguments);
  }

  /// Moves the start to the end of the last step. False if there are no rates there.
  bool begin_step() {
    start_ = end_;
    from_ = clock_;
    problem_.scales().weights(start_, weights_);
    if (end_stage_ != 0) {
      std::ranges::copy(rates(std::exchange(end_stage_, 0)), k_.begin());
      start_arguments_.swap(end_arguments_);
    } else {
      if (!problem_.rates(time_at(0), start_, rates(0))) return false;
      if (has_kinks_) take_arguments(time_at(0), start_, start_arguments_);
    }
    guesses_ = context_.state().guesses;
    if (wariness_ == 0 && calm_steps_++ % wary_steps == 0) {
      radius_ = spectral_radius(context_, problem_.scales().allowed(start_), rough_rounds);
      std::ranges::copy(guesses_, context_.here().guesses.begin());
    }
    return true;
  }

  Result finish_step(double to, bool has_arrived, const StepReport& report) {
    clock_ = to;
    wariness_ -= wariness_ > 0 ? 1 : 0;
    if (!mode_->unfloored_amounts().empty()) problem_.require_amounts(origin_ + to, end_);
    return {.origin = origin_, .from = from_, .to = to, .has_arrived = has_arrived, .report = report, .is_long = true};
  }

  /// Whether a state leaves rest in the first step of a mode with event indicators. If it goes as t³, the least error
  /// of a polynomial sends it the wrong way at first, which would count as a crossing.
  [[nodiscard]] bool sets_off() const {
    for (std::size_t i = 0; i < size_ && has_indicators_ && from_ == 0; ++i) {
      if (k_[i] == 0 && end_[i] != start_[i]) return true;
    }
    return false;
  }

  /// Makes the chord the dense output. If that is not within the tolerance, it shortens the step and gives false.
  bool fit_chord() {
    double bend = 0;
    for (std::size_t i = 0; i < size_; ++i)
      bend = std::max(bend, length_ * std::abs(k_[end_stage_ * size_ + i] - k_[i]) * weights_[i]);
    if (bend > 1) {
      limit_reach(length_ * std::max(most_chord_cut, step_safety / std::sqrt(bend)));
      return false;
    }
    terms_ = 1;
    for (std::size_t i = 0; i < size_; ++i) polynomial_[i] = end_[i] - start_[i];
    return true;
  }

  [[nodiscard]] double opening_step(double way) const {
    double fastest = 0;
    for (std::size_t i = 0; i < size_; ++i) fastest = std::max(fastest, std::abs(k_[i]) * weights_[i]);
    return std::min(opening_share_of_way * way, opening_change / (problem_.scales().rtol() * fastest));
  }

  template <typename Pair, std::size_t Stage>
  void move_to_stage(double* __restrict out) const {
    const double* __restrict start = start_.data();
    const double* __restrict k = k_.data();
    const double length = length_;
    for (std::size_t i = 0, size = size_; i < size; ++i)
      out[i] = start[i] + length * stage_sum<Pair::stages, Stage>(k + i, size);
  }

  /// Those from `First` to before `Last`. False if one has no rates.
  template <typename Pair, std::size_t First, std::size_t Last>
  bool take_stages() {
    if constexpr (First < Last) {
      move_to_stage<Pair, First>(stage_.data());
      return problem_.rates(time_at(Pair::nodes[First]), stage_, rates(First)) && take_stages<Pair, First + 1, Last>();
    }
    return true;
  }

  /// The norm of an estimate, in tolerances.
  template <typename Pair, std::size_t Row>
  double estimate() {
    double squares = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      const double error = length_ * stage_sum<Pair::errors, Row>(k_.data() + i, size_) * step_weights_[i];
      if constexpr (Row == 0) errors_[i] = error;
      squares += error * error;
    }
    return norm_of(squares);
  }

  /// Takes a step of `length_`, and gives its error in tolerances; NaN if it has no result. `low_order_error` is set to
  /// what the pair of order 5 would have.
  template <typename Pair>
  double take_step(double& low_order_error) {
    terms_ = 0;
    if (!take_stages<Pair, 1, Pair::end>()) return core::not_a_number;
    move_to_stage<Pair, Pair::end>(end_.data());
    // A state that passes through 0 within the step is as large as its change.
    const double rtol = problem_.scales().rtol();
    for (std::size_t i = 0; i < size_; ++i) {
      const double allowed = rtol * std::abs(end_[i] - start_[i]);
      step_weights_[i] = allowed * weights_[i] <= 1 ? weights_[i] : 1 / allowed;
    }
    const auto finish = [&] {
      return core::all_finite(end_) && keep_amounts() && problem_.rates(time_at(1), end_, rates(Pair::end));
    };
    double error = 0;
    double coarse = core::infinity;
    if constexpr (Pair::errors.size() == 1) {
      if (!finish()) return core::not_a_number;
      low_order_error = error = estimate<Pair, 0>();
    } else {
      // DOP853's combination, which goes with the eighth power of the step.
      const double fine = estimate<Pair, 0>();
      coarse = estimate<Pair, 1>();
      error = fine == 0 ? 0 : fine * fine / std::sqrt(fine * fine + 0.01 * coarse * coarse);
      low_order_error = fourth_order_over_mean * std::sqrt(fine * coarse);
      if (error <= 1 && !finish()) return core::not_a_number;
    }
    if (error <= 1 && (may_cross_kink() || wariness_ > 0 || length_ * radius_ > trusted_strain))
      error = std::max(defect_error<Pair>(), error);
    is_rough_ = error > rough_error * std::max(coarse, 1.0);
    return error;
  }

  /// Whether the ends of the step are on two sides of a kink. One that is crossed and crossed back is for StepDivision.
  bool may_cross_kink() {
    if (!has_kinks_) return false;
    const std::vector<core::StateFeature>& features = mode_->timing().features;
    take_arguments(time_at(1), end_, end_arguments_);
    for (std::size_t i = 0; i < features.size(); ++i) {
      const double start = start_arguments_[i];
      const double end = end_arguments_[i];
      // An argument that is exactly 0 has come from a kink further in.
      if (is_kinked(features[i]) && (features[i].shape == core::Shape::corners || !(start * end > 0))) return true;
    }
    return false;
  }

  /// Takes a step, and chooses the length of the next. False if it is rejected.
  template <typename Pair>
  bool attempt(bool is_retry) {
    double low_order_error = core::not_a_number;
    const double error = take_step<Pair>(low_order_error);
    const double factor = step_factor(error, Pair::order);
    if (!(error <= 1)) {
      limit_reach(length_ * std::min(1.0, Pair::order == Dop853::order ? factor : high_order_gain * factor));
      return false;
    }
    // A step that was short for other reasons says nothing against a longer one.
    const auto renew = [&](double& reach, double gain) {
      const double next = length_ * std::min(gain, is_retry ? 1 : most_step_growth);
      reach = gain >= 1 ? std::max(reach, next) : next;
    };
    if constexpr (Pair::order == Dop853::order) {
      renew(reach_, factor);
      const double gain = step_factor(std::max(low_order_error, error), Dopri5::order);
      low_order_reach_ = std::min(length_ * gain, reach_);
    } else {
      renew(low_order_reach_, factor);
      reach_ = std::max(reach_, high_order_gain * length_ * std::min(factor, 1.0));
    }
    end_stage_ = Pair::end;
    return true;
  }

  /// False if one of its stages has no rates.
  template <typename Pair>
  bool fit_polynomial() {
    // Whether the dense output is read must not change the run.
    kept_guesses_ = context_.state().guesses;
    const bool has_rates = take_stages<Pair, Pair::end + 1, Pair::nodes.size()>();
    std::ranges::copy(kept_guesses_, context_.here().guesses.begin());
    if (!has_rates) return false;
    terms_ = cubic_terms + Pair::dense.size();
    for (std::size_t i = 0; i < size_; ++i) {
      double* terms = polynomial_.data() + i * terms_;
      // Not the difference of the ends, which has lost digits beside an offset.
      terms[0] = length_ * stage_sum<Pair::stages, Pair::end>(k_.data() + i, size_);
      terms[1] = length_ * k_[i] - terms[0];
      terms[2] = terms[0] - length_ * k_[Pair::end * size_ + i] - terms[1];
      [&]<std::size_t... Row>(std::index_sequence<Row...>) {
        ((terms[cubic_terms + Row] = length_ * stage_sum<Pair::dense, Row>(k_.data() + i, size_)), ...);
      }
      (std::make_index_sequence<Pair::dense.size()>{});
    }
    return true;
  }

  template <bool WithSlopes>
  void evaluate_polynomial(double share, std::span<double> values, std::span<double> slopes) const {
    const double rest = 1 - share;
    for (std::size_t i = 0; i < size_; ++i) {
      const double* terms = polynomial_.data() + i * terms_;
      double value = 0;
      double slope = 0;
      for (std::size_t term = terms_; term-- > 0;) {
        value += terms[term];
        if constexpr (WithSlopes) slope = term % 2 == 0 ? slope * share + value : slope * rest - value;
        value *= term % 2 == 0 ? share : rest;
      }
      values[i] = start_[i] + value;
      if constexpr (WithSlopes) slopes[i] = slope / length_;
    }
  }

  /// The error, in tolerances, that shows in how far the dense output is from solving the equations.
  template <typename Pair>
  double defect_error() {
    if (!fit_polynomial<Pair>()) return core::not_a_number;
    double largest = 0;
    for (const double share : Pair::probes) {
      evaluate_polynomial<true>(share, stage_, slope_);
      if (has_turned_negative(stage_)) amounts().constrain(stage_);
      if (!problem_.rates(time_at(share), stage_, output_)) return core::not_a_number;
      double squares = 0;
      for (std::size_t i = 0; i < size_; ++i) {
        const double error = length_ * (output_[i] - slope_[i]) * step_weights_[i];
        squares += error * error;
      }
      largest = std::max(largest, squares);
    }
    std::ranges::copy(kept_guesses_, context_.here().guesses.begin());
    return error_over_defect * norm_of(largest);
  }

  /// Amounts are looked for only then, as that costs far more than a restart.
  [[nodiscard]] bool has_turned_negative(std::span<const double> x) const {
    for (std::size_t i = 0; i < restarted_at_.size(); ++i) {
      if (x[i] < 0 && restarted_at_[i] >= 0) return true;
    }
    return false;
  }

  const Amounts& amounts() {
    if (!amounts_) amounts_.emplace(*mode_);
    if (!std::exchange(has_found_amounts_, true))
      amounts_->find({origin_, {}, restarted_at_, context_.state().discrete, {}, {}, {}});
    return *amounts_;
  }

  /// Ends the step with no amount below 0. False if that takes more than the tolerance.
  bool keep_amounts() {
    if (!has_turned_negative(end_) || amounts().empty()) return true;
    output_ = end_;
    amounts().constrain(end_);
    for (std::size_t i = 0; i < size_; ++i) {
      if ((end_[i] - output_[i]) * weights_[i] > 1) return false;
    }
    return true;
  }

  InitialValueProblem& problem_;
  core::Context& context_;
  std::shared_ptr<const core::CompiledMode> mode_;
  std::size_t size_;
  bool has_kinks_;
  bool has_indicators_;
  bool may_have_amounts_;

  // These last through a restart.
  double reach_ = 0;            ///< The length that the next step may have; 0 if nothing is known.
  double low_order_reach_ = 0;  ///< The same for the pair of order 5.
  std::size_t wariness_ = wary_steps;
  std::size_t calm_steps_ = 0;  ///< Since that ran out.
  double radius_ = 0;           ///< The Jacobian's spectral radius.

  double origin_ = 0;
  double from_ = 0;
  double clock_ = 0;
  double length_ = 0;
  bool is_rough_ = false;
  std::size_t end_stage_ = 0;  ///< Where `k_` has the rates at `end_`; 0 if it has not.
  std::size_t terms_ = 0;      ///< For each coordinate in `polynomial_`; 0 until that is fitted.
  std::vector<double> k_;
  std::vector<double> polynomial_;
  std::vector<double> start_;
  std::vector<double> end_;
  std::vector<double> stage_;
  std::vector<double> slope_;
  std::vector<double> output_;
  std::vector<double> weights_;  ///< At the start of the step.
  std::vector<double> step_weights_;
  std::vector<double> errors_;
  std::vector<double> start_arguments_;  ///< Those of the mode's features, if it has kinks.
  std::vector<double> end_arguments_;
  std::vector<double> guesses_;  ///< At the start of the step. A rejected one may have left their branch.
  std::vector<double> kept_guesses_;

  std::optional<Amounts> amounts_;
  bool has_found_amounts_ = false;
  std::vector<double> restarted_at_;  ///< Empty in a linear mode.
};

}  // namespace

std::unique_ptr<StepMethod> make_dormand_prince(InitialValueProblem& problem) {
  return std::make_unique<DormandPrince>(problem);
}

}  // namespace bondsim::solvers

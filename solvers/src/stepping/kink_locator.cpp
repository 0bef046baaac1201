#include "solvers/src/stepping/kink_locator.hpp"

#include "core/src/support/numbers.hpp"
#include "core/src/support/rounding_error.hpp"

namespace bondsim::solvers {
namespace {

/// Each passage costs several evaluations of all arguments, so the work grows with the square of their number.
constexpr std::size_t most_kinks = 256;
/// An argument is resolved if it leaves its chord by less than this share of its distance from a level, or of its
/// change. A parabola is monotonic up to 0.236 of its change.
constexpr double kink_bend_over_distance = 1.0 / 3;
constexpr double kink_bend_over_change = 0.1;
/// A kink is located to within this share of the step, and a few roundings of the clock.
constexpr double kink_share = 1e-13;
constexpr double kink_clock_rounding = 4 * core::epsilon;
/// After this many rounds of regula falsi, the argument is taken to jump, and the bracket is halved.
constexpr int kink_secant_rounds = 12;
/// A step with this many samples may hold only noise. From then on, changes within the solver's error and this many
/// roundings are ignored.
constexpr std::size_t suspect_samples = 100;
constexpr double kink_noise_margin = 4;
/// These bound the work in one stretch, and in one step.
constexpr std::size_t most_kink_divisions = 300;
constexpr std::size_t most_kink_samples = 100000;

/// What rounding and these errors of the states do to the arguments.
std::vector<double> noise_of(core::Evaluator& arguments, const core::Point& point, std::vector<double> errors) {
  errors.resize(point.coordinates.size());
  std::vector<double> values(arguments.size());
  arguments.run(point, values);
  std::vector<double> noise = core::propagated_error(values, point.coordinates, errors, [&](std::span<const double> x) {
    core::Point moved = point;
    moved.coordinates = x;
    return arguments(moved);
  });
  const std::vector<double> rounding = arguments.rounding(point);
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double sum = noise[i] + kink_noise_margin * rounding[i];
    noise[i] = std::isfinite(sum) ? sum : 0;
  }
  return noise;
}

}  // namespace

KinkLocator::InMode& KinkLocator::in_mode() {
  if (const auto known = modes_.find(context_.mode_handle()); known != modes_.end()) return known->second;
  if (modes_.size() > core::mode_cache_size(context_.description())) modes_.clear();
  core::Kinks kinks = core::kinks_of(context_.mode().sorted(), targets_(context_.mode()), most_kinks);
  InMode& found = modes_[context_.mode_handle()];
  found.noise.resize(kinks.levels.size());
  found.levels = std::move(kinks.levels);
  if (kinks.arguments) found.arguments.emplace(kinks.arguments);
  return found;
}

KinkLocator::Sample KinkLocator::take(double clock) {
  Sample sample{clock, std::vector<double>(kinks_->levels.size())};
  if (!kinks_->arguments) return sample;
  core::Evaluator& arguments = *kinks_->arguments;
  const auto point_at = [&](double at) {
    core::Point point = step_->at(at);
    guesses_.assign(point.guesses.begin(), point.guesses.end());
    point.guesses = guesses_;
    return point;
  };
  arguments.run(point_at(clock), sample.values);
  if (++samples_ == suspect_samples) {
    // Not at this sample, which may be right beside a jump.
    kinks_->noise = noise_of(arguments, point_at(step_->from + core::golden_section * (step_->to - step_->from)),
                             step_->uncertainty());
  }
  return sample;
}

std::optional<KinkLocator::Passage> KinkLocator::passage(const Sample& left, const Sample& right) const {
  for (std::size_t i = 0; i < left.values.size(); ++i) {
    if (!(std::abs(right.values[i] - left.values[i]) > kinks_->noise[i])) continue;
    const auto [low, high] = std::minmax(left.values[i], right.values[i]);
    const auto first = std::ranges::upper_bound(kinks_->levels[i], low);
    const auto end = std::ranges::lower_bound(kinks_->levels[i], high);
    // The middle one of a table's corners, so that the recursion stays shallow.
    if (first < end) return Passage{i, first[(end - first) / 2]};
  }
  return std::nullopt;
}

bool KinkLocator::is_coarse(const Sample& left, const Sample& middle, const Sample& right) const {
  for (std::size_t i = 0; i < left.values.size(); ++i) {
    const double change = right.values[i] - left.values[i];
    const double bend = std::abs(middle.values[i] - left.values[i] - core::golden_section * change);
    if (!(bend > std::max(kink_bend_over_change * std::abs(change), kinks_->noise[i]))) continue;
    const auto [low, high] = std::minmax({left.values[i], middle.values[i], right.values[i]});
    const double reach = bend / kink_bend_over_distance;
    const auto level = std::ranges::lower_bound(kinks_->levels[i], low - reach);
    if (level != kinks_->levels[i].end() && *level <= high + reach) return true;
  }
  return false;
}

/// The Illinois method.
void KinkLocator::narrow(Passage passed, Sample& before, Sample& after) {
  std::array<double, 2> offsets{before.values[passed.kink] - passed.level, after.values[passed.kink] - passed.level};
  const bool rises = offsets[0] < 0;
  std::optional<std::size_t> last_moved;
  for (int round = 0; after.clock - before.clock > precision_; ++round) {
    const double width = after.clock - before.clock;
    const double part = offsets[0] / (offsets[0] - offsets[1]);
    const double advance = round < kink_secant_rounds && part >= 0 ? part * width : width / 2;
    Sample trial = take(before.clock + std::max(precision_ / 2, std::min(advance, width - precision_ / 2)));
    const double offset = trial.values[passed.kink] - passed.level;
    if (offset == 0) before = trial;
    const std::size_t moved = offset == 0 || (offset > 0) == rises ? 1 : 0;
    (moved == 1 ? after : before) = std::move(trial);
    offsets.at(moved) = offset;
    if (moved == std::exchange(last_moved, moved)) offsets.at(1 - moved) /= 2;
  }
}

/// Both sides of a kink are searched again, as the arguments of outer kinks may turn at it.
void KinkLocator::divide(Sample left, const Sample& right, std::vector<double>& clocks) {
  while (right.clock - left.clock > precision_ && samples_ < most_kink_samples) {
    Sample after;
    if (const std::optional<Passage> passed = passage(left, right)) {
      Sample before = left;
      after = right;
      narrow(*passed, before, after);
      divide(std::move(left), before, clocks);
    } else {
      after = take(left.clock + core::golden_section * (right.clock - left.clock));
      if (!is_coarse(left, after, right) || ++divisions_ > most_kink_divisions) return;
      divide(std::move(left), after, clocks);
    }
    clocks.push_back(after.clock);
    left = std::move(after);
  }
}

void KinkLocator::find(const Step& step, double from, double to, std::vector<double>& clocks) {
  kinks_ = &in_mode();
  if (!kinks_->arguments) return;
  step_ = &step;
  precision_ = kink_share * (step.to - step.from) + kink_clock_rounding * to;
  divisions_ = 0;
  if (from == step.from) samples_ = 0;
  Sample left = take(from);
  divide(std::move(left), take(to), clocks);
}

}  // namespace bondsim::solvers

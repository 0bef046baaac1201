#include "solvers/src/audit/works.hpp"

#include "core/src/support/clenshaw_curtis.hpp"
#include "core/src/support/numbers.hpp"
#include "solvers/src/audit/ledger_values.hpp"

namespace bondsim::solvers {
namespace {

// Where no derivation is given, a value is empirical.

/// A power below this share of the largest is integrated to that absolute level, and not to its own size.
constexpr double negligible_power = 1e-6;
/// Samples closer together than this share of the step would make the polynomial ill-conditioned.
constexpr double least_node_spacing = 0.02;
/// A sample in the middle is tried if the error estimate misses by no more than this factor. After a wider miss, the
/// estimate itself is not to be trusted.
constexpr double near_miss_factor = 30;

/// The adaptive rule's error estimate is that of its 5-point rule, while the 9-point rule is used. So it may be this
/// many times the accuracy.
constexpr double adaptive_slack = 10;
/// For a piece of a step, the work so far is spread over no more than this many times its length. The allowed error
/// then stops shrinking with the piece, so that bisection ends at a discontinuity.
constexpr double longest_mean_in_pieces = 1e3;
/// After this many halvings, a piece is a few roundings of the step's clock.
constexpr std::size_t max_depth = 50;
/// The most bisections in a step, which bounds its cost at some 4,000 evaluations.
constexpr std::size_t max_bisections = 300;
/// An error that is left then, in a piece deeper than this, is taken as noise in the power. This many times as much is
/// allowed from then on, and that shrinks by this factor with each step that needs the adaptive rule.
constexpr std::size_t noisy_depth = 4;
constexpr double noise_margin = 4;
constexpr double noise_decay = 0.99;

template <std::size_t Points>
struct Rule {
  std::array<const double*, Points> samples;
  std::array<double, Points> weights;
  std::array<double, Points> error_weights;
  double accuracy;
  double per_time;
  double floor;
};

/// Writes each power's integral over the step and its error estimate, and counts those for which that is too large.
template <std::size_t Points>
BONDSIM_VECTORISED std::size_t apply(const Rule<Points> rule, const double* __restrict gross,
                                     const double* __restrict noise, double* __restrict increments,
                                     double* __restrict errors, std::size_t count) {
  std::size_t too_coarse = 0;
  for (std::size_t i = 0; i < count; ++i) {
    double sum = 0;
    double error = 0;
    for (std::size_t k = 0; k < Points; ++k) {
      sum += rule.weights[k] * rule.samples[k][i];
      error += rule.error_weights[k] * rule.samples[k][i];
    }
    increments[i] = sum;
    errors[i] = std::abs(error);
    const double size =
        std::abs(rule.samples[0][i]) + std::abs(rule.samples[1][i]) + rule.per_time * gross[i] + rule.floor;
    too_coarse += std::abs(error) <= rule.accuracy * size + noise[i] ? 0U : 1U;
  }
  return too_coarse;
}

/// Adds the increments to the net and the gross works.
BONDSIM_VECTORISED void accumulate(const double* __restrict increments, double* __restrict net,
                                   double* __restrict gross, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    net[i] += increments[i];
    gross[i] += std::abs(increments[i]);
  }
}

}  // namespace

Works::Works(std::size_t count, double accuracy)
    : accuracy_(accuracy),
      net_(Eigen::ArrayXd::Zero(static_cast<Eigen::Index>(count))),
      gross_(net_),
      increments_(net_),
      errors_(net_),
      noise_(net_) {
  history_.fill(net_);
}

void Works::push(std::span<const double> powers, double length) {
  core::invariant(std::ssize(powers) == net_.size(), "there is a value for each power that is integrated");
  newest_ = (newest_ + max_points - 1) % max_points;
  history_.at(newest_) = as_array(powers);
  points_ = std::min(points_ + 1, max_points);
  for (std::size_t k = max_points; k-- > 1;) ages_.at(k) = ages_.at(k - 1) + length;
}

void Works::restart(std::span<const double> powers) {
  points_ = 0;
  push(powers, 0);
}

void Works::add(std::size_t which, double energy) {
  net_[static_cast<Eigen::Index>(which)] += energy;
  gross_[static_cast<Eigen::Index>(which)] += std::abs(energy);
}

/// Integrates the interpolating polynomial into the increments. False if that is too inaccurate for any power.
/// It is in Newton's form, in units of the step: each further sample adds the integral of its basis polynomial times
/// a divided difference, and the last such term is the error estimate. The powers in the `middle` of the step, if they
/// are given, take the place of the oldest sample.
bool Works::try_polynomial(double length, double accuracy, const double* middle) {
  Rule<max_points> rule{{}, {}, {}, accuracy, 1 / elapsed_, floor_};
  Weights nodes{};
  Weights differences{1};  // Each sample's weight in the highest divided difference so far.
  Weights basis{1};        // The coefficients of (s − nodes[0]) (s − nodes[1]) …
  rule.weights[0] = length;
  for (std::size_t k = 0, age = 0; k < max_points; ++k) {
    const bool is_middle = k == 1 && middle != nullptr;
    rule.samples.at(k) = is_middle ? middle : sample(age).data();
    nodes.at(k) = is_middle ? 0.5 : ages_.at(age++) / length;
  }
  for (std::size_t k = 1; k < points_; ++k) {
    if (nodes.at(k) - nodes.at(k - 1) < least_node_spacing) break;
    double integral = 0;
    for (std::size_t power = k + 1; power-- > 0;) {
      basis.at(power) = (power > 0 ? basis.at(power - 1) : 0) - nodes.at(k - 1) * basis.at(power);
      integral += basis.at(power) / static_cast<double>(power + 1);
    }
    double product = 1;
    for (std::size_t j = 0; j < k; ++j) {
      differences.at(j) /= nodes.at(j) - nodes.at(k);
      product *= nodes.at(k) - nodes.at(j);
    }
    differences.at(k) = 1 / product;
    for (std::size_t j = 0; j <= k; ++j) {
      rule.error_weights.at(j) = integral * differences.at(j);
      rule.weights.at(j) += length * rule.error_weights.at(j);
    }
  }
  return apply(rule, gross_.data(), noise_.data(), increments_.data(), errors_.data(),
               static_cast<std::size_t>(net_.size())) == 0;
}

/// Integrates by the rule of the stages into the increments. False if that is too inaccurate for any power.
bool Works::try_stages(double from, double to, const StageRule& rule, const Powers& powers_at, Scratch& scratch) {
  scratch.sums.assign(static_cast<std::size_t>(net_.size()), {});
  for (std::size_t k = 0; k < rule.nodes.size(); ++k) {
    const double* powers = k == 0                       ? sample(1).data()
                           : k + 1 == rule.nodes.size() ? sample(0).data()
                                                        : powers_at(rule.clock(k, from, to)).data();
    const std::array<double, StageRule::sum_count> weights = rule.weights[k];
    for (std::array<double, StageRule::sum_count>& sums : scratch.sums) {
      const double power = *powers++;
      for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += weights[j] * power;
    }
  }
  for (Eigen::Index i = 0; i < net_.size(); ++i) {
    const auto& sums = scratch.sums[static_cast<std::size_t>(i)];
    increments_[i] = (to - from) * sums[0];
    errors_[i] = rule.error(sums);
    const double size =
        std::abs(sample(0)[i]) + std::abs(sums[0]) + std::abs(sample(1)[i]) + gross_[i] / elapsed_ + floor_;
    if (!(errors_[i] <= accuracy_ * size + noise_[i])) return false;
  }
  return true;
}

/// Integrates into the increments by Lobatto's rule of degree 5, if Simpson's agrees with it; otherwise by its
/// extension of degree 9. False if that is too far from the first for any power.
bool Works::try_lobatto(double from, double length, const Powers& powers_at, Scratch& scratch) {
  static const double lobatto_node = 0.5 / std::sqrt(5.0);
  static const double kronrod_node = std::sqrt(1.0 / 6);
  std::array<Eigen::ArrayXd, 7>& inner = scratch.levels[0];
  std::size_t taken = 0;
  const auto take = [&](double offset) {
    return (inner.at(taken++) = as_array(powers_at(from + (0.5 + offset) * length))).data();
  };
  const auto holds = [&](auto rule) {
    for (double& weight : rule.weights) weight *= length;
    return apply(rule, gross_.data(), noise_.data(), increments_.data(), errors_.data(),
                 static_cast<std::size_t>(net_.size())) == 0;
  };
  // The weights of the ends, the centre, Lobatto's nodes and Kronrod's.
  using Symmetric = std::array<double, 4>;
  constexpr Symmetric simpson{1.0 / 6, 2.0 / 3};
  constexpr Symmetric lobatto{1.0 / 12, 0, 5.0 / 12};
  constexpr Symmetric kronrod{11.0 / 420, 8.0 / 35, 125.0 / 588, 36.0 / 245};
  constexpr std::array<std::size_t, 7> kinds{0, 0, 1, 2, 2, 3, 3};
  const auto weigh = [&](auto rule, const Symmetric& fine, const Symmetric& coarse) {
    for (std::size_t k = 0; k < rule.weights.size(); ++k) {
      rule.weights[k] = fine[kinds[k]];
      rule.error_weights[k] = fine[kinds[k]] - coarse[kinds[k]];
    }
    return rule;
  };
  const std::array<const double*, 5> five{sample(0).data(), sample(1).data(), take(0), take(-lobatto_node),
                                          take(lobatto_node)};
  if (holds(weigh(Rule<5>{five, {}, {}, accuracy_, 1 / elapsed_, floor_}, lobatto, simpson))) return true;
  const std::array<const double*, 7> seven{five[0],           five[1], five[2], five[3], five[4], take(-kronrod_node),
                                           take(kronrod_node)};
  return holds(weigh(Rule<7>{seven, {}, {}, adaptive_slack * accuracy_, 1 / elapsed_, floor_}, kronrod, lobatto));
}

void Works::refine(double from, double to, const Eigen::ArrayXd& left, const Eigen::ArrayXd& right,
                   const Powers& powers_at, Scratch& scratch, std::size_t depth) {
  static const core::ClenshawCurtis<8> rule;
  std::array<Eigen::ArrayXd, 7>& inner = scratch.levels[depth];
  for (std::size_t k = 0; k < inner.size(); ++k) {
    inner.at(k) = as_array(powers_at(from + rule.nodes.at(k + 1) * (to - from)));
  }
  const Eigen::ArrayXd& centre = inner[3];
  const auto weighted = [&](const std::array<double, 9>& w) {
    return w[0] * (left + right) + w[1] * (inner[0] + inner[6]) + w[2] * (inner[1] + inner[5]) +
           w[3] * (inner[2] + inner[4]) + w[4] * centre;
  };
  scratch.errors = weighted(rule.error_weights).abs();

  const double per_time = 1 / std::min(elapsed_, longest_mean_in_pieces * (to - from));
  const bool is_fine =
      (scratch.errors <=
       adaptive_slack * accuracy_ * (left.abs() + centre.abs() + right.abs() + per_time * gross_ + floor_) + noise_)
          .all();
  if (is_fine || depth == max_depth || scratch.bisections >= max_bisections) {
    if (!is_fine && scratch.bisections >= max_bisections && depth > noisy_depth)
      noise_ = noise_.max(noise_margin * scratch.errors);
    increments_ += (to - from) * weighted(rule.weights);
    errors_ += std::ldexp(1.0, -static_cast<int>(depth)) * scratch.errors;
    return;
  }
  ++scratch.bisections;
  const double middle = from + (to - from) / 2;
  refine(from, middle, left, centre, powers_at, scratch, depth + 1);
  refine(middle, to, centre, right, powers_at, scratch, depth + 1);
}

void Works::advance(double from, double to, std::span<const double> last, const Powers& powers_at, Scratch& scratch,
                    bool is_long, const StageRule* stages) {
  const double length = to - from;
  if (net_.size() == 0 || !(length > 0)) return static_cast<void>(increments_.setZero());
  core::invariant(points_ > 0, "the powers at the start of a step are known");
  push(last, length);
  elapsed_ += length;
  // This takes a pass over all powers, so it is done only once in each cycle of the samples, and before bisecting.
  const auto find_floor = [&] {
    floor_ = negligible_power * std::max(sample(0).abs().maxCoeff(), gross_.maxCoeff() / elapsed_);
  };
  if (newest_ == 0 || points_ < max_points) find_floor();

  const auto is_near_miss = [&] {
    return points_ == max_points && try_polynomial(length, near_miss_factor * accuracy_, nullptr);
  };
  scratch.levels.resize(max_depth + 1);
  const auto is_done = [&] {
    if (stages != nullptr) return try_stages(from, to, *stages, powers_at, scratch);
    if (is_long) return try_lobatto(from, length, powers_at, scratch);
    return try_polynomial(length, accuracy_, nullptr) ||
           (is_near_miss() && try_polynomial(length, accuracy_, powers_at(from + length / 2).data()));
  };
  if (!is_done()) {
    find_floor();
    increments_.setZero();
    errors_.setZero();
    scratch.bisections = 0;
    // The step's own work counts too, or bisection would never end at a singular start, as from an amount of 0.
    const Eigen::ArrayXd before = gross_;
    gross_ += length * sample(0).abs().min(sample(1).abs());
    refine(from, to, sample(1), sample(0), powers_at, scratch, 0);
    gross_ = before;
    noise_ *= noise_decay;
  }
  book(increments_);
}

void Works::book(const Eigen::ArrayXd& increments) {
  core::invariant(increments.size() == net_.size(), "there is a work for each power that is integrated");
  if (&increments != &increments_) increments_ = increments;
  accumulate(increments_.data(), net_.data(), gross_.data(), static_cast<std::size_t>(net_.size()));
}

}  // namespace bondsim::solvers

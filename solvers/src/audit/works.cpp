#include "solvers/src/audit/works.hpp"

#include "core/src/support/clenshaw_curtis.hpp"
#include "core/src/support/numbers.hpp"

namespace bondsim::solvers {
namespace {

constexpr std::size_t max_depth = 50;
constexpr std::size_t max_pieces = 300;

Eigen::Map<const Eigen::ArrayXd> as_array(std::span<const double> values, Eigen::Index count) {
  return {values.data(), count};
}

template <std::size_t Points>
struct Rule {
  std::array<const double*, Points> samples;
  std::array<double, Points> weights;
  std::array<double, Points> error_weights;
  double accuracy;
  double per_time;
  double floor;
};

/// Writes each power's integral over the step, and counts those whose error estimate is too large.
template <std::size_t Points>
BONDSIM_VECTORISED std::size_t apply(const Rule<Points> rule, const double* __restrict gross,
                                     const double* __restrict noise, double* __restrict increments, std::size_t count) {
  std::size_t too_coarse = 0;
  for (std::size_t i = 0; i < count; ++i) {
    double sum = 0;
    double error = 0;
    for (std::size_t k = 0; k < Points; ++k) {
      sum += rule.weights[k] * rule.samples[k][i];
      error += rule.error_weights[k] * rule.samples[k][i];
    }
    increments[i] = sum;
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
      noise_(net_),
      levels_(max_depth + 1) {
  history_.fill(net_);
}

void Works::push(std::span<const double> powers, double length) {
  newest_ = (newest_ + max_points - 1) % max_points;
  history_.at(newest_) = as_array(powers, net_.size());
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

/// Newton's form, in units of the step: each further sample adds ∫(its basis polynomial) times a divided difference,
/// and the last such term is the error estimate. Samples far closer to each other than the step is long are left out.
/// The powers in the `middle` of the step, if they are given, take the place of the oldest sample.
bool Works::extrapolate(double length, double accuracy, const double* middle) {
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
    if (nodes.at(k) - nodes.at(k - 1) < 0.02) break;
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
  return apply(rule, gross_.data(), noise_.data(), increments_.data(), static_cast<std::size_t>(net_.size())) == 0;
}

void Works::refine(double from, double to, const Eigen::ArrayXd& left, const Eigen::ArrayXd& right,
                   const Powers& powers_at, std::size_t depth) {
  static const core::ClenshawCurtis<8> rule;
  std::array<Eigen::ArrayXd, 7>& inner = levels_[depth];
  for (std::size_t k = 0; k < inner.size(); ++k) {
    inner.at(k) = as_array(powers_at(from + rule.nodes.at(k + 1) * (to - from)), net_.size());
  }
  const Eigen::ArrayXd& centre = inner[3];
  const auto weighted = [&](const std::array<double, 9>& w) {
    return w[0] * (left + right) + w[1] * (inner[0] + inner[6]) + w[2] * (inner[1] + inner[5]) +
           w[3] * (inner[2] + inner[4]) + w[4] * centre;
  };
  errors_ = weighted(rule.error_weights).abs();
  // The estimate is that of the coarser rule; the one that is used is better by orders.
  const double per_time = 1 / std::min(elapsed_, 1e3 * (to - from));
  const bool is_fine =
      (errors_ <= 10 * accuracy_ * (left.abs() + centre.abs() + right.abs() + per_time * gross_ + floor_) + noise_)
          .all();
  if (is_fine || depth == max_depth || pieces_ >= max_pieces) {
    if (!is_fine && pieces_ >= max_pieces && depth > 4) noise_ = noise_.max(4 * errors_);
    increments_ += (to - from) * weighted(rule.weights);
    return;
  }
  ++pieces_;
  const double middle = from + (to - from) / 2;
  refine(from, middle, left, centre, powers_at, depth + 1);
  refine(middle, to, centre, right, powers_at, depth + 1);
}

void Works::advance(double from, double to, std::span<const double> last, const Powers& powers_at) {
  const double length = to - from;
  if (net_.size() == 0 || !(length > 0)) return static_cast<void>(increments_.setZero());
  push(last, length);
  elapsed_ += length;
  // A power that is nothing beside the others is not held to its own scale.
  const auto find_floor = [&] { floor_ = 1e-6 * std::max(sample(0).abs().maxCoeff(), gross_.maxCoeff() / elapsed_); };
  if (newest_ == 0 || points_ < max_points) find_floor();
  // One more sample settles a near miss. After a wide one, the error estimate itself is not to be trusted.
  const auto is_near_miss = [&] { return points_ == max_points && extrapolate(length, 30 * accuracy_, nullptr); };
  if (!extrapolate(length, accuracy_, nullptr) &&
      !(is_near_miss() && extrapolate(length, accuracy_, powers_at(from + length / 2).data()))) {
    find_floor();
    increments_.setZero();
    pieces_ = 0;
    refine(from, to, sample(1), sample(0), powers_at, 0);
    noise_ *= 0.99;
  }
  book(increments_);
}

void Works::book(const Eigen::ArrayXd& increments) {
  if (&increments != &increments_) increments_ = increments;
  accumulate(increments_.data(), net_.data(), gross_.data(), static_cast<std::size_t>(net_.size()));
}

}  // namespace bondsim::solvers

#include "core/src/expression/quadrature.hpp"

#include <atomic>
#include <map>
#include <numbers>

#include "core/src/expression/expression_builder.hpp"
#include "core/src/support/clenshaw_curtis.hpp"

namespace bondsim::core {

namespace {

/// A range that needs more divisions than this is worth splitting into blocks.
constexpr int quick_divisions = 3;
/// A run needs one block for each binary digit of each storage. When a thread has this many, it forgets the
/// cheap ones.
constexpr std::size_t most_remembered_blocks = 100'000;
/// The effort for a block of a smooth law, and of one with jumps or features. A jump takes 40 pieces.
constexpr int smooth_block_pieces = 400;
constexpr int rough_block_pieces = 10'000;
/// A block that needs more is the sum of its halves, of which a run has met most before. This bounds that recursion.
constexpr int most_block_halvings = 10;
/// The effort where halves do not help, as with waves that crowd towards one point.
constexpr int last_resort_pieces = 100'000;
/// Values below this have lost digits to underflow, as in the far tail of a pulse.
constexpr double underflowing = std::numeric_limits<double>::min() / epsilon;

double next_identity() {
  static std::atomic<std::uint64_t> count = 0;
  return static_cast<double>(count++);
}

}  // namespace

/// Halves the range, piece by piece, with a bounded effort.
class Quadrature::Attempt {
 public:
  Attempt(const Quadrature& quadrature, std::span<double> arguments, int most_pieces)
      : law_(quadrature.law_),
        thresholds_(quadrature.thresholds_),
        features_(quadrature.features_),
        arguments_(arguments),
        variable_(quadrature.variable_),
        most_pieces_(most_pieces) {}

  /// What the pieces that it gave up on may be off by, beyond a millionth of the whole.
  [[nodiscard]] double doubt() const { return std::max(unresolved_ - 1e-6 * scale_, 0.0); }

  [[nodiscard]] int pieces() const { return pieces_; }
  [[nodiscard]] bool is_complete() const { return pieces_ <= most_pieces_; }

  /// Integrates a part of the range, as accurately as the whole range up to its end needs.
  double part(double from, double to) {
    reach_ = std::abs(to - arguments_.back());
    first_depth_ = std::ilogb(reach_ / std::abs(to - from));
    return over(from, to, first_depth_);
  }

 private:
  double over(double from, double to, int depth) {
    static const ClenshawCurtis<16> rule;
    double sum = 0;
    double error = 0;
    double size = 0;
    for (std::size_t k = 0; k < rule.nodes.size(); ++k) {
      arguments_[variable_] = k + 1 == rule.nodes.size() ? to : from + (to - from) * rule.nodes.at(k);
      double value = law_.value(arguments_);
      // A singularity at the lower end may be integrable, as that of log(q) is.
      if (k == 0 && !std::isfinite(value)) value = 0;
      sum += rule.weights.at(k) * value;
      error += rule.error_weights.at(k) * value;
      size += rule.weights.at(k) * std::abs(value);
    }
    if (!std::isfinite(sum)) return not_a_number;
    const double width = std::abs(to - from);
    scale_ = std::max(scale_, size * (depth == first_depth_ ? reach_ : width));
    // The estimate belongs to the coarse rule: where that is good to 1e-9, the fine one is exact to rounding.
    const bool is_smooth = size < underflowing || std::abs(error) <= 1e-9 * size ||
                           std::abs(error) * width <= 1e-14 * scale_ || is_rounding(error, from, to);
    if (is_smooth && (depth > 40 || !may_hide(from, to))) return sum * (to - from);
    if (depth == first_depth_) mean_size_ = size;
    if (depth >= max_depth || ++pieces_ > most_pieces_) {
      // At a pole, far less than a millionth is already too much.
      if (size >= 100 * mean_size_ && std::abs(error) * width > 1e-9 * scale_) return not_a_number;
      unresolved_ += std::abs(error) * width;
      return sum * (to - from);
    }
    const double middle = from + (to - from) / 2;
    return over(from, middle, depth + 1) + over(middle, to, depth + 1);
  }

  /// It takes two points, since one may lie on a jump.
  bool is_rounding(double error, double from, double to) {
    const auto is_so_at = [&](double share) {
      arguments_[variable_] = from + share * (to - from);
      return std::abs(error) <= law_.rounding(arguments_);
    };
    return is_so_at(0.3) && is_so_at(0.7);
  }

  /// Whether a jump or a feature may lie inside. Samples do not show a narrow pulse, nor stairs that they meet evenly.
  [[nodiscard]] bool may_hide(double from, double to) const {
    if (thresholds_.empty() && features_.empty()) return false;
    std::vector<Interval> ranges;
    for (const double argument : arguments_) ranges.push_back({argument, argument});
    ranges[variable_] = hull({from, to});
    if (may_hide_feature(features_, ranges)) return true;
    return std::any_of(thresholds_.begin(), thresholds_.end(), [&](const Threshold& threshold) {
      const auto [low, high] = threshold.argument.bounds(ranges);
      // A jump at an end, as that of sign(q) at 0, is not inside.
      return std::isfinite(high - low) && (threshold.is_floor ? std::floor(low) + 1 < high : low < 0 && high > 0);
    });
  }

  static constexpr int max_depth = 100;

  const Expression& law_;
  std::span<const Threshold> thresholds_;
  std::span<const Feature> features_;
  std::span<double> arguments_;
  std::size_t variable_;
  int most_pieces_;
  double reach_ = 0;
  int first_depth_ = 0;
  double unresolved_ = 0;
  double scale_ = 0;
  double mean_size_ = 0;
  int pieces_ = 0;
};

Quadrature::Quadrature(Expression law, std::size_t variable)
    : identity_(next_identity()), law_(std::move(law)), variable_(variable) {
  ExpressionBuilder builder;
  const std::vector<std::uint32_t> read = law_.arguments();
  const std::vector<Term> arguments = builder.arguments(read.empty() ? 0 : read.back() + 1);
  IndexedVector<InstructionId, Term> copies;
  for (const Instruction& instruction : law_.instructions) {
    copies.add(builder.copy_instruction(law_, instruction, copies, arguments));
    const auto [a, b, unused] = instruction.operands;
    if (instruction.op == Op::less || instruction.op == Op::less_equal)
      thresholds_.push_back({builder.finish(copies[a] - copies[b]), false});
    if (instruction.op == Op::sign || instruction.op == Op::floor)
      thresholds_.push_back({builder.finish(copies[a]), instruction.op == Op::floor});
  }
  std::vector<bool> is_moving(std::max(arguments.size(), variable + 1), false);
  is_moving[variable] = true;
  features_ = features_of(law_, is_moving);
}

std::optional<double> Quadrature::quickly(std::span<double> arguments, double from, double to) const {
  Attempt attempt(*this, arguments, quick_divisions);
  const double sum = attempt.part(from, to);
  return attempt.is_complete() ? std::optional(sum) : std::nullopt;
}

std::optional<Quadrature::Block> Quadrature::within(int most_pieces, std::span<double> arguments, double from,
                                                    double to) const {
  Attempt attempt(*this, arguments, most_pieces);
  const double sum = attempt.part(from, to);
  // A little effort is enough where the rest is only the rounding of the law itself.
  arguments[variable_] = to;
  const bool is_done = std::isnan(sum) || attempt.doubt() == 0 || attempt.doubt() <= rounding(arguments);
  return is_done ? std::optional(Block{sum, attempt.pieces()}) : std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): most_block_halvings bounds it.
Quadrature::Block Quadrature::thoroughly(std::span<double> arguments, double from, double to, int depth) const {
  const int pieces = thresholds_.empty() && features_.empty() ? smooth_block_pieces : rough_block_pieces;
  if (const std::optional<Block> block = within(pieces, arguments, from, to)) return *block;
  const double middle = from + (to - from) / 2;
  double sum = depth < most_block_halvings ? remembered(arguments, from, middle, depth + 1).sum : not_a_number;
  if (!std::isnan(sum)) sum += remembered(arguments, middle, to, depth + 1).sum;
  const Block halves{sum, last_resort_pieces};
  return depth == 0 && std::isnan(sum) ? within(last_resort_pieces, arguments, from, to).value_or(halves) : halves;
}

Quadrature::Block Quadrature::remembered(std::span<double> arguments, double from, double to, int depth) const {
  thread_local std::map<std::vector<double>, Block> blocks;
  std::vector<double> key(arguments.begin(), arguments.end());
  key[variable_] = to;
  key.insert(key.end(), {from, identity_});
  // NaN has no place in an order.
  if (std::ranges::any_of(key, [](double each) { return std::isnan(each); }))
    return thoroughly(arguments, from, to, depth);
  if (const auto found = blocks.find(key); found != blocks.end()) return found->second;
  const Block block = thoroughly(arguments, from, to, depth);
  if (depth > 0 && std::isnan(block.sum)) return block;
  if (blocks.size() >= most_remembered_blocks) {
    std::erase_if(blocks, [](const auto& each) { return each.second.pieces < last_resort_pieces; });
    if (blocks.size() >= most_remembered_blocks / 2) blocks.clear();
  }
  return blocks.emplace(std::move(key), block).first->second;
}
// NOLINTEND(misc-no-recursion)

double Quadrature::value(std::span<const double> x) const {
  const double to = x[variable_];
  if (x.back() == to) return 0;
  if (!std::isfinite(to - x.back())) return not_a_number;
  std::vector<double> arguments(x.begin(), x.end());
  if (const std::optional<double> whole = quickly(arguments, x.back(), to)) return *whole;
  double sum = 0;
  for (double from = x.back(); from != to && !std::isnan(sum);) {
    double end = from + std::copysign(std::ldexp(1, std::ilogb(to - from)), to - from);
    if (end == from || (end > to) != (from > to)) end = to;
    const Block block = remembered(arguments, from, end, 0);
    sum += block.sum;
    from = end;
    // The rest is shorter than this block, and worth a try only if that was easy.
    if (block.pieces > quick_divisions || from == to) continue;
    if (const std::optional<double> rest = quickly(arguments, from, to)) return sum + *rest;
  }
  return sum;
}

/// It takes a second point, since one may lie on a jump.
double Quadrature::rounding(std::span<const double> x) const {
  std::vector<double> arguments(x.begin(), x.end());
  const double width = x[variable_] - x.back();
  const auto at_share = [&](double share) {
    arguments[variable_] = x.back() + share * width;
    return law_.rounding(arguments);
  };
  return std::abs(width) * std::min(at_share(0), at_share(std::numbers::inv_pi));
}

}  // namespace bondsim::core

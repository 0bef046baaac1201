#include "core/src/system/newton_matrix.hpp"

namespace bondsim::core {
namespace {

/// A slope that vanishes keeps this share of its steepest value. That holds a level which nothing else fixes, and
/// changes only the way to a solution.
constexpr double kept_slope = 1e-15;
/// In a singular matrix, this stands in for a slope that has always been 0, as that of f |f| at rest.
constexpr double stand_in_slope = 1e-12;

}  // namespace

NewtonMatrix::NewtonMatrix(std::shared_ptr<const CompiledMode> mode)
    : mode_(std::move(mode)),
      jacobian_(mode_->jacobian()),
      evaluator_(jacobian_.entries),
      derivatives_(jacobian_.places.size()),
      extended_(jacobian_.size) {
  const std::size_t states = mode_->mode().coordinates.size();
  std::vector<Lu::Place> places = jacobian_.places;
  for (std::uint32_t i = 0; i < places.size(); ++i) {
    if (places[i].row >= states) algebraic_.push_back({i});
  }
  for (std::uint32_t i = 0; i < states; ++i) places.push_back({i, i});
  entries_.assign(places.size(), 1);
  lu_ = Lu::create(jacobian_.size, places);
}

void NewtonMatrix::update(const Point& point) {
  evaluator_.run(point, derivatives_);
  if (!all_finite(derivatives_))
    std::replace_if(
        derivatives_.begin(), derivatives_.end(), [](double value) { return !std::isfinite(value); }, 0);
  // A regularising slope is smaller than the kept one, and must not be replaced by it.
  const double least = mode_->is_regularised() ? 0 : kept_slope;
  for (const auto [entry, steepest] : algebraic_) {
    if (std::abs(derivatives_[entry]) <= least * std::abs(steepest)) derivatives_[entry] = kept_slope * steepest;
  }
}

void NewtonMatrix::remember_slopes() {
  for (auto& [entry, steepest] : algebraic_) {
    if (std::abs(derivatives_[entry]) > std::abs(steepest)) steepest = derivatives_[entry];
  }
}

bool NewtonMatrix::factor(double gamma) {
  for (std::size_t i = 0; i < derivatives_.size(); ++i) entries_[i] = -gamma * derivatives_[i];
  for (const Slope& slope : algebraic_) entries_[slope.entry] = derivatives_[slope.entry];
  bool is_regular = lu_->factor(entries_);
  if (!is_regular) {
    for (const Slope& slope : algebraic_) {
      if (entries_[slope.entry] == 0) entries_[slope.entry] = stand_in_slope * scatter(slope.entry);
    }
    is_regular = lu_->factor(entries_);
  }
  gamma_ = is_regular ? gamma : 0;
  return gamma_ != 0;
}

std::vector<std::size_t> NewtonMatrix::rows_at_zero(std::span<const double> b) const {
  if (!mode_->has_mass_action() || std::ranges::find(b, 0.0) == b.end()) return {};
  std::vector<std::vector<std::size_t>> readers(jacobian_.size);
  for (std::size_t i = 0; i < jacobian_.places.size(); ++i) {
    if (derivatives_[i] != 0) readers[jacobian_.places[i].column].push_back(jacobian_.places[i].row);
  }
  std::vector<bool> moves(jacobian_.size);
  std::vector<std::size_t> reached;
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (b[i] != 0) reached.push_back(i);
  }
  while (!reached.empty()) {
    const std::size_t row = reached.back();
    reached.pop_back();
    if (!moves[row]) reached.insert(reached.end(), readers[row].begin(), readers[row].end());
    moves[row] = true;
  }
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (!moves[i]) rows.push_back(i);
  }
  return rows;
}

void NewtonMatrix::solve(std::span<double> b) {
  const std::vector<std::size_t> zeros = rows_at_zero(b);
  if (b.size() == extended_.size()) {
    lu_->solve(b);
  } else {
    std::fill(std::copy(b.begin(), b.end(), extended_.begin()), extended_.end(), 0.0);
    lu_->solve(extended_);
    std::copy_n(extended_.begin(), b.size(), b.begin());
  }
  for (const std::size_t row : zeros) b[row] = 0;
}

}  // namespace bondsim::core

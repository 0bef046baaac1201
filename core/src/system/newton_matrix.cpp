#include "core/src/system/newton_matrix.hpp"

namespace bondsim::core {

NewtonMatrix::NewtonMatrix(std::shared_ptr<const CompiledMode> mode)
    : mode_(std::move(mode)),
      jacobian_(mode_->jacobian()),
      evaluator_(jacobian_.entries),
      derivatives_(jacobian_.places.size()),
      extended_(jacobian_.size) {
  std::vector<Lu::Place> places = jacobian_.places;
  for (std::uint32_t i = 0; i < mode_->mode().coordinates.size(); ++i) places.push_back({i, i});
  entries_.assign(places.size(), 1);
  lu_ = Lu::create(jacobian_.size, places);
}

void NewtonMatrix::update(const Point& point) {
  evaluator_.run(point, derivatives_);
  std::replace_if(
      derivatives_.begin(), derivatives_.end(), [](double value) { return !std::isfinite(value); }, 0.0);
}

bool NewtonMatrix::factor(double gamma) {
  const std::size_t states = mode_->mode().coordinates.size();
  for (std::size_t i = 0; i < derivatives_.size(); ++i) {
    entries_[i] = jacobian_.places[i].row < states ? -gamma * derivatives_[i] : derivatives_[i];
  }
  gamma_ = lu_->factor(entries_) ? gamma : 0;
  return gamma_ != 0;
}

void NewtonMatrix::solve(std::span<double> b) {
  if (b.size() == extended_.size()) return lu_->solve(b);
  std::fill(std::copy(b.begin(), b.end(), extended_.begin()), extended_.end(), 0.0);
  lu_->solve(extended_);
  std::copy_n(extended_.begin(), b.size(), b.begin());
}

}  // namespace bondsim::core

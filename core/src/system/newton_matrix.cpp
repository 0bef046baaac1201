#include "core/src/system/newton_matrix.hpp"

namespace bondsim::core {

NewtonMatrix::NewtonMatrix(std::shared_ptr<const CompiledMode> mode)
    : mode_(std::move(mode)),
      jacobian_(mode_->jacobian()),
      evaluator_(jacobian_.entries),
      derivatives_(jacobian_.places.size()),
      steepest_(derivatives_),
      extended_(jacobian_.size) {
  std::vector<Lu::Place> places = jacobian_.places;
  for (std::uint32_t i = 0; i < mode_->mode().coordinates.size(); ++i) places.push_back({i, i});
  entries_.assign(places.size(), 1);
  lu_ = Lu::create(jacobian_.size, places);
}

void NewtonMatrix::update(const Point& point) {
  evaluator_.run(point, derivatives_);
  const std::size_t states = mode_->mode().coordinates.size();
  for (std::size_t i = 0; i < derivatives_.size(); ++i) {
    double& value = derivatives_[i];
    if (!std::isfinite(value)) value = 0;
    if (jacobian_.places[i].row < states) continue;
    // A slope that vanishes, as a blocking diode's does, keeps a trace of what it was. That holds a level which nothing
    // else fixes, and changes only the way to a solution.

    if (std::abs(value) < 1e-15 * std::abs(steepest_[i])) value = 1e-15 * steepest_[i];
  }
}

void NewtonMatrix::remember_slopes() {
  for (std::size_t i = 0; i < derivatives_.size(); ++i) {
    if (std::abs(derivatives_[i]) > std::abs(steepest_[i])) steepest_[i] = derivatives_[i];
  }
}

bool NewtonMatrix::factor(double gamma) {
  const std::size_t states = mode_->mode().coordinates.size();
  for (std::size_t i = 0; i < derivatives_.size(); ++i) {
    entries_[i] = jacobian_.places[i].row < states ? -gamma * derivatives_[i] : derivatives_[i];
  }
  bool is_regular = lu_->factor(entries_);
  if (!is_regular) {
    // At rest, f |f| has had no slope yet.
    for (std::size_t i = 0; i < derivatives_.size(); ++i) {
      if (entries_[i] == 0 && jacobian_.places[i].row >= states) entries_[i] = 1e-12 * scatter(i);
    }
    is_regular = lu_->factor(entries_);
  }
  gamma_ = is_regular ? gamma : 0;
  return gamma_ != 0;
}

void NewtonMatrix::solve(std::span<double> b) {
  if (b.size() == extended_.size()) return lu_->solve(b);
  std::fill(std::copy(b.begin(), b.end(), extended_.begin()), extended_.end(), 0.0);
  lu_->solve(extended_);
  std::copy_n(extended_.begin(), b.size(), b.begin());
}

}  // namespace bondsim::core

#include "core/src/program/lu.hpp"

#include <klu.h>

#include <Eigen/LU>
#include <new>

#include "core/src/program/evaluator.hpp"
#include "core/src/program/fixed_pivots.hpp"
#include "core/src/program/symmetric_factors.hpp"
#include "core/src/support/groups.hpp"

namespace bondsim::core {
namespace {

constexpr int largest_dense = 16;
constexpr int large = 500;

/// For a model without states. Eigen cannot factor an empty matrix.
class EmptyLu final : public Lu {
 public:
  bool factor(std::span<const double> /*values*/) override { return true; }
  void solve(std::span<double> /*b*/) override {}
};

/// Eliminates the last columns first. In the matrix of a step they are the algebraic ones, whose faint slopes would be
/// lost beside the terms that eliminating a state adds to them.
class DenseLu final : public Lu {
 public:
  DenseLu(std::size_t size, std::span<const Place> places)
      : size_(static_cast<Eigen::Index>(size)), places_(places.begin(), places.end()) {}

  bool factor(std::span<const double> values) override {
    Matrix matrix = Matrix::Zero(size_, size_);
    for (std::size_t i = 0; i < places_.size(); ++i) matrix(places_[i].row, size_ - 1 - places_[i].column) += values[i];
    // Rows are in different units; pivoting must not see that.
    row_scale_ = matrix.cwiseAbs().rowwise().maxCoeff().cwiseInverse();
    factors_.compute(row_scale_.asDiagonal() * matrix);
    return factors_.matrixLU().allFinite() && (factors_.matrixLU().diagonal().array() != 0).all();
  }

  void solve(std::span<double> b) override {
    Eigen::Map<Eigen::VectorXd> given(b.data(), size_);
    const Vector scaled = given.cwiseProduct(row_scale_);
    const Vector solution = factors_.solve(scaled);
    given = solution.reverse();
  }

 private:
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, largest_dense, largest_dense>;
  using Vector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, largest_dense, 1>;

  Eigen::Index size_;
  std::vector<Place> places_;
  Vector row_scale_;
  Eigen::PartialPivLU<Matrix> factors_;
};

class SparseLu final : public Lu {
 public:
  SparseLu(std::size_t size, std::span<const Place> places) : size_(static_cast<int>(size)), slots_(places.size()) {
    enum class Column : std::uint32_t {};
    const Groups<Column, std::uint32_t> by_column(size, [&](const auto& add) {
      for (std::size_t i = 0; i < places.size(); ++i) add(Column{places[i].column}, narrow(i));
    });
    std::vector<int> last_slot(size, -1);
    for (const Column column : by_column.ids()) {
      starts_.push_back(static_cast<int>(rows_.size()));
      for (const std::uint32_t i : by_column[column]) {
        int& slot = last_slot[places[i].row];
        if (slot < starts_.back()) {
          slot = static_cast<int>(rows_.size());
          rows_.push_back(static_cast<int>(places[i].row));
        }
        slots_[i] = static_cast<std::uint32_t>(slot);
      }
    }
    starts_.push_back(static_cast<int>(rows_.size()));
    values_.resize(rows_.size());
    klu_defaults(&common_);
    common_.ordering = 0;  // AMD
    if (size_ > large) symmetric_ = SymmetricFactors::create(starts_, rows_);
  }

  SparseLu(const SparseLu&) = delete;
  SparseLu(SparseLu&&) = delete;
  SparseLu& operator=(const SparseLu&) = delete;
  SparseLu& operator=(SparseLu&&) = delete;

  ~SparseLu() override {
    klu_free_numeric(&numeric_, &common_);
    klu_free_symbolic(&symbolic_, &common_);
  }

  bool factor(std::span<const double> values) override {
    std::fill(values_.begin(), values_.end(), 0.0);
    for (std::size_t i = 0; i < slots_.size(); ++i) values_[slots_[i]] += values[i];
    if (!all_finite(values_)) return false;
    if (symmetric_ && symmetric_->factor(values_)) return true;
    symmetric_.reset();
    if (symbolic_ == nullptr) symbolic_ = klu_analyze(size_, starts_.data(), rows_.data(), &common_);
    if (symbolic_ == nullptr) {
      throw_if_out_of_memory();
      return false;
    }

    if (numeric_ != nullptr && refactor()) return true;
    // In a large matrix, pivots off the diagonal undo the ordering. Mere units make the diagonal look small, and it is
    // that of a passive network, so it is kept unless the factors then grow.
    return (size_ > large && factor_afresh(1e-12) && fresh_stability_ > 1e-7) || factor_afresh(0.01);
  }

  void solve(std::span<double> b) override {
    if (symmetric_) return symmetric_->solve(b);
    if (fixed_) return fixed_->solve(b);
    klu_solve(symbolic_, numeric_, size_, 1, b.data(), &common_);
  }

 private:
  bool factor_afresh(double pivot_threshold) {
    klu_free_numeric(&numeric_, &common_);
    common_.tol = pivot_threshold;
    numeric_ = klu_factor(starts_.data(), rows_.data(), values_.data(), symbolic_, &common_);
    throw_if_out_of_memory();
    fixed_.reset();
    refactorings_ = 0;
    if (numeric_ != nullptr) fresh_stability_ = stability();
    return numeric_ != nullptr;
  }

  /// Factors with the last pivots, and says whether the factors have stayed about as small as they were.
  bool refactor() {
    constexpr std::size_t worth_a_plan = 3;
    if (++refactorings_ == worth_a_plan) {
      const auto size = static_cast<std::size_t>(size_);
      fixed_ = FixedPivots::plan({starts_, rows_}, {numeric_->Pnum, size}, {symbolic_->Q, size});
    }
    if (fixed_) return fixed_->factor(values_);
    const int is_done = klu_refactor(starts_.data(), rows_.data(), values_.data(), symbolic_, numeric_, &common_);
    return is_done != 0 && stability() > 1e-3 * fresh_stability_;
  }

  /// The reciprocal of the pivot growth; 0 with a zero pivot.
  double stability() {
    klu_rcond(symbolic_, numeric_, &common_);
    if (!(common_.rcond > 0)) return 0;
    klu_rgrowth(starts_.data(), rows_.data(), values_.data(), symbolic_, numeric_, &common_);
    return common_.rgrowth;
  }

  void throw_if_out_of_memory() const {
    if (common_.status == KLU_OUT_OF_MEMORY || common_.status == KLU_TOO_LARGE) throw std::bad_alloc();
  }

  int size_;
  std::vector<std::uint32_t> slots_;
  std::vector<int> starts_;
  std::vector<int> rows_;
  std::vector<double> values_;
  std::unique_ptr<SymmetricFactors> symmetric_;  ///< Until it first fails.
  klu_common common_{};
  klu_symbolic* symbolic_ = nullptr;
  klu_numeric* numeric_ = nullptr;
  double fresh_stability_ = 0;
  std::size_t refactorings_ = 0;  ///< With the pivots of `numeric_`.
  std::optional<FixedPivots> fixed_;
};

}  // namespace

std::unique_ptr<Lu> Lu::create(std::size_t size, std::span<const Place> places) {
  if (size == 0) return std::make_unique<EmptyLu>();
  if (size <= largest_dense) return std::make_unique<DenseLu>(size, places);
  return std::make_unique<SparseLu>(size, places);
}

}  // namespace bondsim::core

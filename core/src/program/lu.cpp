#include "core/src/program/lu.hpp"

#include <klu.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#include "core/src/program/dense_tail_lu.hpp"
#include "core/src/program/evaluator.hpp"
#include "core/src/program/fixed_pivots.hpp"
#include "core/src/program/symmetric_factors.hpp"
#include "core/src/support/groups.hpp"

namespace bondsim::core {
namespace {

constexpr std::size_t largest_dense = 16;
constexpr int large = 500;
/// The operations of the factors are those of a full matrix of some size. If their entries are within the first factor
/// of that matrix's, they are a dense tail, which is taken longer by the second. A plane mesh has several times as
/// many.
constexpr double most_entries_over_tail = 1.5;
constexpr double tail_margin = 1.05;

/// Eliminates the last columns first. In the matrix of a step they are the algebraic ones, whose faint slopes would be
/// lost beside the terms that eliminating a state adds to them.
/// `Size` is a number, or a constant for the smallest matrices, whose loops then unroll.
template <typename Size>
class DenseLu final : public Lu {
 public:
  DenseLu(Size size, std::span<const Place> places) : size_(size), factors_(size * size) {
    for (const auto [row, column] : places) cells_.push_back({row, narrow(row * size + size - 1 - column)});
  }

  bool factor(std::span<const double> values) override {
    if (!load(values)) return false;
    for (std::size_t k = 0; k < size_; ++k) {
      std::size_t best = k;
      double largest = std::abs(row(k)[k]);
      for (std::size_t i = k + 1; i < size_; ++i) {
        if (std::abs(row(i)[k]) > largest) largest = std::abs(row(best = i)[k]);
      }
      std::swap(order_[k], order_[best]);
      double* __restrict pivot = row(k);
      const double divisor = pivot[k];
      if (divisor == 0) return false;
      for (std::size_t i = k + 1; i < size_; ++i) {
        double* __restrict below = row(i);
        if (below[k] == 0) continue;
        const double multiplier = below[k] /= divisor;
        for (std::size_t j = k + 1; j < size_; ++j) below[j] -= multiplier * pivot[j];
      }
    }
    return true;
  }

  void solve(std::span<double> b) override {
    for (std::size_t i = 0; i < size_; ++i) {
      double sum = b[order_[i]] * row_scales_[order_[i]];
      for (std::size_t j = 0; j < i; ++j) sum -= row(i)[j] * work_[j];
      work_[i] = sum;
    }
    // From the right, since the unknown next to the pivot is the last to be known.
    for (std::size_t i = size_; i-- > 0;) {
      double sum = work_[i];
      for (std::size_t j = size_; --j > i;) sum -= row(i)[j] * work_[j];
      b[size_ - 1 - i] = work_[i] = sum / row(i)[i];
    }
  }

 private:
  struct Cell {
    std::uint32_t row;
    std::uint32_t at;
  };

  /// In the order of the pivots.
  double* row(std::size_t i) { return factors_.data() + order_[i] * size_; }

  /// Rows are in different units, which pivoting must not see: each is scaled to a largest entry of 1.
  bool load(std::span<const double> values) {
    std::fill_n(factors_.begin(), size_ * size_, 0.0);
    std::fill_n(row_scales_.begin(), std::size_t{size_}, 0.0);
    for (std::size_t k = 0; k < cells_.size(); ++k) factors_[cells_[k].at] += values[k];
    for (const Cell cell : cells_) {
      if (!std::isfinite(factors_[cell.at])) return false;
      row_scales_[cell.row] = std::max(row_scales_[cell.row], std::abs(factors_[cell.at]));
    }
    for (std::size_t i = 0; i < size_; ++i) {
      const double scale = row_scales_[i] = 1 / row_scales_[i];
      if (std::isinf(scale)) return false;
      order_[i] = i;
      for (std::size_t j = 0; j < size_; ++j) factors_[i * size_ + j] *= scale;
    }
    return true;
  }

  Size size_;
  std::vector<Cell> cells_;
  std::vector<double> factors_;
  std::array<std::size_t, largest_dense> order_{};
  std::array<double, largest_dense> row_scales_{};
  std::array<double, largest_dense> work_{};
};

template <typename Size>
std::unique_ptr<Lu> dense_lu(Size size, std::span<const Lu::Place> places) {
  return std::make_unique<DenseLu<Size>>(size, places);
}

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
    if (symbolic_ == nullptr) analyse();
    if (symbolic_ == nullptr) {
      throw_if_out_of_memory();
      return false;
    }

    if (dense_tail_ && dense_tail_->factor(values_)) return true;
    dense_tail_.reset();
    if (numeric_ != nullptr && refactor()) return true;
    // In a large matrix, pivots off the diagonal undo the ordering. Mere units make the diagonal look small, and it is
    // that of a passive network, so it is kept unless the factors then grow.
    return (size_ > large && factor_afresh(1e-12) && fresh_stability_ > 1e-7) || factor_afresh(0.01);
  }

  void solve(std::span<double> b) override {
    if (symmetric_) return symmetric_->solve(b);
    if (dense_tail_) return dense_tail_->solve(b);
    if (fixed_) return fixed_->solve(b);
    klu_solve(symbolic_, numeric_, size_, 1, b.data(), &common_);
  }

 private:
  void analyse() {
    symbolic_ = klu_analyze(size_, starts_.data(), rows_.data(), &common_);
    if (symbolic_ == nullptr || size_ <= large) return;
    // A full matrix of m rows takes 2 m³ / 3 operations.
    const double tail = std::cbrt(1.5 * symbolic_->est_flops);
    if (!(tail > large / 2.0) || symbolic_->lnz + symbolic_->unz > most_entries_over_tail * tail * tail) return;
    const auto size = static_cast<std::size_t>(size_);
    dense_tail_ = make_dense_tail_lu({starts_, rows_}, {symbolic_->P, size}, {symbolic_->Q, size},
                                     std::min(size, static_cast<std::size_t>(tail_margin * tail)));
  }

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
  std::unique_ptr<Lu> dense_tail_;               ///< Likewise.
  klu_common common_{};
  klu_symbolic* symbolic_ = nullptr;
  klu_numeric* numeric_ = nullptr;
  double fresh_stability_ = 0;
  std::size_t refactorings_ = 0;  ///< With the pivots of `numeric_`.
  std::optional<FixedPivots> fixed_;
};

}  // namespace

std::unique_ptr<Lu> Lu::create(std::size_t size, std::span<const Place> places) {
  if (size == 2) return dense_lu(std::integral_constant<std::size_t, 2>{}, places);
  if (size == 3) return dense_lu(std::integral_constant<std::size_t, 3>{}, places);
  if (size == 4) return dense_lu(std::integral_constant<std::size_t, 4>{}, places);
  if (size <= largest_dense) return dense_lu(size, places);
  return std::make_unique<SparseLu>(size, places);
}

}  // namespace bondsim::core

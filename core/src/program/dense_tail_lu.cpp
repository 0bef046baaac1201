#include "core/src/program/dense_tail_lu.hpp"

#include <Eigen/LU>

#include "core/src/support/index.hpp"
#include "core/src/support/rounding_error.hpp"

namespace bondsim::core {
namespace {

/// No pivot is exchanged between head and tail, so the factors may grow. They are refused if a trial solution leaves a
/// residual above this share of its row's terms.
constexpr double most_backward_error = 1e-10;

class DenseTailLu final : public Lu {
 public:
  DenseTailLu(FixedPivots::Pattern pattern, std::span<const int> pivot_rows, std::span<const int> pivot_columns,
              std::size_t tail)
      : rows_(pivot_rows.begin(), pivot_rows.end()),
        columns_(pivot_columns.begin(), pivot_columns.end()),
        head_(rows_.size() - tail),
        x_(rows_.size()) {
    std::vector<std::size_t> rank(rows_.size());
    for (std::size_t k = 0; k < rows_.size(); ++k) rank[rows_[k]] = k;
    std::vector<Place> in_head;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const auto end = static_cast<std::size_t>(pattern.starts[columns_[column] + 1]);
      for (auto at = static_cast<std::size_t>(pattern.starts[columns_[column]]); at < end; ++at) {
        const std::size_t row = rank[static_cast<std::size_t>(pattern.rows[at])];
        parts_.at((row < head_ ? 0U : 2U) + (column < head_ ? 0U : 1U)).push_back({row, column, at});
        if (row < head_ && column < head_) in_head.push_back({narrow(row), narrow(column)});
      }
    }
    head_factors_ = Lu::create(head_, in_head);
  }

  bool factor(std::span<const double> values) override {
    for (std::vector<Entry>& part : parts_) {
      for (Entry& entry : part) entry.value = values[entry.source];
    }
    std::vector<double> in_head;
    for (const Entry& entry : parts_[0]) in_head.push_back(entry.value);
    if (!head_factors_->factor(in_head)) return false;
    const Eigen::MatrixXd complement = schur_complement();
    // Rows are in different units; pivoting must not see that.
    row_scale_ = complement.cwiseAbs().rowwise().maxCoeff().cwiseInverse();
    tail_factors_.compute(row_scale_.asDiagonal() * complement);
    return is_accurate();
  }

  void solve(std::span<double> b) override {
    for (std::size_t k = 0; k < x_.size(); ++k) x_[k] = b[rows_[k]];
    substitute();
    for (std::size_t k = 0; k < x_.size(); ++k) b[columns_[k]] = x_[k];
  }

 private:
  struct Entry {
    std::size_t row;
    std::size_t column;
    std::size_t source;
    double value = 0;
  };

  Eigen::Map<Eigen::VectorXd> tail_of(std::span<double> x) const {
    return {x.subspan(head_).data(), static_cast<Eigen::Index>(x.size() - head_)};
  }

  /// Subtracts C H⁻¹ of the head of x from its tail, and leaves H⁻¹ of the head in its place.
  void eliminate_head(std::span<double> x) {
    head_factors_->solve(x.first(head_));
    for (const Entry& entry : parts_[2]) x[entry.row] -= entry.value * x[entry.column];
  }

  Eigen::MatrixXd schur_complement() {
    Eigen::MatrixXd complement(tail_of(x_).size(), tail_of(x_).size());
    auto upper = parts_[1].begin();
    auto lower = parts_[3].begin();
    for (std::size_t column = head_; column < x_.size(); ++column) {
      std::ranges::fill(x_, 0.0);
      for (; upper != parts_[1].end() && upper->column == column; ++upper) x_[upper->row] = upper->value;
      for (; lower != parts_[3].end() && lower->column == column; ++lower) x_[lower->row] = lower->value;
      eliminate_head(x_);
      complement.col(static_cast<Eigen::Index>(column - head_)) = tail_of(x_);
    }
    return complement;
  }

  void substitute() {
    std::vector<double> reduced = x_;
    eliminate_head(reduced);
    const Eigen::VectorXd scaled = tail_of(reduced).cwiseProduct(row_scale_);
    tail_of(x_) = tail_factors_.solve(scaled);
    for (const Entry& entry : parts_[1]) x_[entry.row] -= entry.value * x_[entry.column];
    head_factors_->solve(std::span(x_).first(head_));
  }

  bool is_accurate() {
    std::vector<double> residuals(x_.size());
    std::vector<double> sizes(x_.size());
    const auto add_product = [&](double sign) {
      for (const std::vector<Entry>& part : parts_) {
        for (const Entry& entry : part) {
          residuals[entry.row] += sign * entry.value * x_[entry.column];
          sizes[entry.row] += std::abs(entry.value * x_[entry.column]);
        }
      }
    };
    for (std::size_t k = 0; k < x_.size(); ++k) x_[k] = scatter(k);
    add_product(1);
    x_ = residuals;
    substitute();
    add_product(-1);
    return std::ranges::equal(residuals, sizes, [](double residual, double size) {
      return std::isfinite(size) && std::abs(residual) <= most_backward_error * size;
    });
  }

  std::vector<std::size_t> rows_;  ///< Of each pivot, as are the columns.
  std::vector<std::size_t> columns_;
  std::size_t head_;
  std::array<std::vector<Entry>, 4> parts_;  ///< H, B, C and D, each column by column.
  std::unique_ptr<Lu> head_factors_;
  Eigen::VectorXd row_scale_;
  Eigen::PartialPivLU<Eigen::MatrixXd> tail_factors_;
  std::vector<double> x_;
};

}  // namespace

std::unique_ptr<Lu> make_dense_tail_lu(FixedPivots::Pattern pattern, std::span<const int> pivot_rows,
                                       std::span<const int> pivot_columns, std::size_t tail) {
  return std::make_unique<DenseTailLu>(pattern, pivot_rows, pivot_columns, tail);
}

}  // namespace bondsim::core

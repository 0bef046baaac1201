#include "core/src/program/symmetric_factors.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <optional>
#include <vector>

#include "core/src/program/supernodal_ldlt.hpp"

namespace bondsim::core {
namespace {

using Matrix = Eigen::SparseMatrix<double>;

class Ldlt final : public SymmetricFactors {
 public:
  /// The values of `slots` are the places of its entries in the caller's array.
  Ldlt(const Matrix& slots, const Matrix& transposed) : scaled_(slots), scales_(slots.rows()) {
    for (Eigen::Index i = 0; i < slots.nonZeros(); ++i) {
      own_.push_back(static_cast<std::uint32_t>(slots.valuePtr()[i]));
      mirrored_.push_back(static_cast<std::uint32_t>(transposed.valuePtr()[i]));
    }
  }

  bool factor(std::span<const double> values) override {
    if (!scale(values)) return false;
    const auto count = static_cast<std::size_t>(scaled_.nonZeros());
    if (!factors_) {
      Eigen::AMDOrdering<int>::PermutationType order;
      Eigen::AMDOrdering<int>()(scaled_.selfadjointView<Eigen::Lower>(), order);
      factors_.emplace(std::span(scaled_.outerIndexPtr(), size() + 1), std::span(scaled_.innerIndexPtr(), count),
                       std::span(order.indices().data(), size()));
    }
    return factors_->factor({scaled_.valuePtr(), count});
  }

  void solve(std::span<double> b) override { factors_->solve({scales_.data(), size()}, b); }

 private:
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(scales_.size()); }

  /// Finds the scales s with s[i] a(i, j) = s[j] a(j, i), outwards from one row of each connected part.
  bool scale(std::span<const double> values) {
    scales_.setZero();
    for (int root = 0; root < scaled_.cols(); ++root) {
      if (scales_[root] != 0) continue;
      scales_[root] = 1;
      reached_.assign(1, root);
      // Breadth first, so that rounding adds up along short paths.
      for (std::size_t next = 0; next < reached_.size();) {
        if (!scale_column(reached_[next++], values)) return false;
      }
    }
    return true;
  }

  bool scale_column(int column, std::span<const double> values) {
    for (int at = scaled_.outerIndexPtr()[column]; at < scaled_.outerIndexPtr()[column + 1]; ++at) {
      const int row = scaled_.innerIndexPtr()[at];
      const double own = values[own_[static_cast<std::size_t>(at)]];
      const double wanted = scales_[column] * values[mirrored_[static_cast<std::size_t>(at)]];
      if (scales_[row] == 0 && own != 0) {
        scales_[row] = wanted / own;
        if (!(scales_[row] > 1e-100 && scales_[row] < 1e100)) return false;
        reached_.push_back(row);
      }
      if (!(std::abs(scales_[row] * own - wanted) <= 1e-13 * std::abs(wanted))) return false;
      scaled_.valuePtr()[at] = wanted;
    }
    return true;
  }

  Matrix scaled_;
  std::vector<std::uint32_t> own_;
  std::vector<std::uint32_t> mirrored_;
  Eigen::VectorXd scales_;
  std::vector<int> reached_;
  std::optional<SupernodalLdlt> factors_;
};

}  // namespace

std::unique_ptr<SymmetricFactors> SymmetricFactors::create(std::span<const int> starts, std::span<const int> rows) {
  std::vector<Eigen::Triplet<double>> entries;
  for (std::size_t column = 0; column + 1 < starts.size(); ++column) {
    for (int at = starts[column]; at < starts[column + 1]; ++at)
      entries.emplace_back(rows[static_cast<std::size_t>(at)], column, at);
  }
  Matrix slots(std::ssize(starts) - 1, std::ssize(starts) - 1);
  slots.setFromTriplets(entries.begin(), entries.end());
  const Matrix transposed = slots.transpose();
  const bool is_symmetric =
      std::equal(slots.outerIndexPtr(), slots.outerIndexPtr() + starts.size(), transposed.outerIndexPtr()) &&
      std::equal(slots.innerIndexPtr(), slots.innerIndexPtr() + rows.size(), transposed.innerIndexPtr());
  return is_symmetric ? std::make_unique<Ldlt>(slots, transposed) : nullptr;
}

}  // namespace bondsim::core

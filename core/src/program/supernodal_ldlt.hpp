#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bondsim::core {

/// Left-looking LDLᵀ factorisation of a sparse symmetric matrix, without pivoting. Neighbouring columns of L with one
/// pattern form a supernode, which is stored as a dense panel, row by row. A row then fills a vector register.
class SupernodalLdlt {
 public:
  /// Takes both triangles of the pattern in compressed columns, and the columns in their order of elimination.
  SupernodalLdlt(std::span<const int> starts, std::span<const int> rows, std::span<const int> order);

  /// Takes a value for each entry of the pattern. False unless the matrix is positive definite.
  [[nodiscard]] bool factor(std::span<const double> values);
  /// Replaces b by the x of A x = diag(scales) b.
  void solve(std::span<const double> scales, std::span<double> b);

 private:
  /// Its first `width` rows are those of its own columns.
  struct Supernode {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::size_t first_row = 0;    ///< In rows_.
    std::size_t first_value = 0;  ///< In panels_.
  };
  struct Load {
    std::size_t entry;
    std::size_t place;  ///< In panels_.
  };
  /// A finished supernode, in the list of the next one that it must update.
  struct Waiting {
    std::uint32_t next;
    std::uint32_t rows_done;
  };

  void find_supernodes(std::span<const std::uint32_t> parents, std::span<const std::uint32_t> heights);
  void wait_for_next(std::uint32_t id, std::uint32_t rows_done);
  template <std::size_t Width>
  bool factor_panel(std::uint32_t id);
  template <std::size_t Width, std::size_t SourceWidth>
  std::uint32_t update(const Supernode& target, std::uint32_t source);
  bool factor_panels();
  void substitute();

  std::vector<std::uint32_t> order_;
  std::vector<Supernode> supernodes_;
  std::vector<std::uint32_t> supernode_of_;  ///< For each column.
  std::vector<std::uint32_t> rows_;
  std::vector<Load> loads_;
  std::vector<double> panels_;  ///< With 1 / D on the diagonal.
  std::vector<double> diagonal_;
  std::vector<std::uint32_t> first_waiting_;
  std::vector<Waiting> waiting_;
  std::vector<std::uint32_t> row_in_panel_;
  std::vector<double> x_;
};

}  // namespace bondsim::core

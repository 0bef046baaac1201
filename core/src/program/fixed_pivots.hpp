#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace bondsim::core {

/// The LU factors of a small sparse matrix with given pivots, from lists of operations that are worked out once. On a
/// matrix of a few dozen rows, a general solver spends several times as long on its bookkeeping as on these.
class FixedPivots {
 public:
  struct Pattern {
    std::span<const int> starts;  ///< Of the compressed columns.
    std::span<const int> rows;
  };

  /// Pivot k is at `pivot_rows[k]`, `pivot_columns[k]`. None if the matrix is too large or too full to gain.
  static std::optional<FixedPivots> plan(Pattern pattern, std::span<const int> pivot_rows,
                                         std::span<const int> pivot_columns);

  /// Takes a value for each entry of the pattern. False if a pivot has become too small beside the entries below it.
  [[nodiscard]] bool factor(std::span<const double> values);
  /// Replaces b by the x of A x = b.
  void solve(std::span<double> b);

 private:
  using Place = std::uint16_t;

  /// An entry of the factors, at its place in the order of the pivots.
  struct Entry {
    Place row;
    Place column;
  };
  /// The entries of the factors are stored pivot by pivot: the pivot, those below it, then those to its right.
  struct Pivot {
    Place at;
    Place right;
    Place end;
    Place source;   ///< Its row in the matrix.
    Place unknown;  ///< Its column in the matrix.
  };

  /// Takes which entries are not 0, row by row, and adds those that fill in. False if that takes too many operations.
  bool lay_out(std::vector<char>& is_filled);
  void list_updates(std::span<const Place> place_at);

  std::vector<Pivot> pivots_;
  std::vector<Entry> entries_;
  std::vector<Place> places_;   ///< In the factors, of each entry of the pattern.
  std::vector<Place> updated_;  ///< The entry that each multiply-and-subtract changes.
  std::vector<double> factors_;
  std::vector<double> work_;
};

}  // namespace bondsim::core

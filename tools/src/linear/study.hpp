#pragma once

#include <filesystem>

#include "bondsim/linearization.hpp"
#include "tools/src/output/results.hpp"

// The result of `linearize`, and each form in which it is written.
namespace bondsim::cli::linear {

using Sparse = Eigen::SparseMatrix<double>;
using NamedMatrices = std::vector<std::pair<std::string, const Sparse*>>;

struct Study {
  std::string title;
  std::vector<Finding> warnings;
  LinearModel model;
  bool is_large = false;  ///< It has more states than the limit for dense results.
  LinearAnalysis analysis{};
  double sample_time = 0;  ///< 0 without the next two.
  Sparse discrete_a{};
  Sparse discrete_b{};
  std::vector<double> frequencies{};
  std::vector<Eigen::MatrixXcd> response{};

  [[nodiscard]] std::size_t channel_count() const { return model.outputs.size() * model.inputs.size(); }
  /// Channels are counted output by output. This is "output/input".
  [[nodiscard]] std::string channel_name(std::size_t channel) const;
  /// A, B, C, D, D1, …
  [[nodiscard]] NamedMatrices state_matrices() const;
  /// J, R, Q, G, P, S, N; none without that form.
  [[nodiscard]] NamedMatrices port_hamiltonian_matrices() const;
};

/// Up to this many channels, the response of a large model is part of the main result.
constexpr std::size_t most_listed_channels = 100;

/// One channel's frequency response.
struct BodeCurve {
  std::vector<double> magnitudes;
  std::vector<double> phases;  ///< In degrees, without jumps of 360.
};
BodeCurve bode_curve(const Study& study, std::size_t channel);
double decibels(double magnitude);

/// Calls visit(row, column, value) for each entry that is stored, column by column.
template <typename Visit>
void for_each_entry(const Sparse& matrix, const Visit& visit) {
  for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
    for (Sparse::InnerIterator entry(matrix, column); entry; ++entry)
      visit(static_cast<std::size_t>(entry.row()), static_cast<std::size_t>(column), entry.value());
  }
}

void write_text(Destination& destination, const Study& study);
void write_json(Destination& destination, const Study& study);
/// These two close the destination.
void write_bode_table(Destination& destination, const Study& study);
void write_bode_plot(Destination& destination, const Study& study);
/// MatrixMarket files, the names of their rows, and a model with the port-Hamiltonian form as one block.
void export_matrices(Results& results, const std::filesystem::path& folder, const Study& study);

}  // namespace bondsim::cli::linear

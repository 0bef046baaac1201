#include <charconv>

#include "graph/src/elements/matrix.hpp"
#include "graph/src/flatten/named_file.hpp"
#include "graph/src/flatten/sections.hpp"

namespace bondsim::graph {
namespace {

class MatrixMarketReader {
 public:
  MatrixMarketReader(Source source, Node where) : source_(std::move(source)), rest_(source_.text()), matrix_{where} {}

  MatrixDescription read() {
    read_banner();
    if (!next_line()) refuse("the line with the matrix's size is missing");
    require_words(is_sparse_ ? 3 : 2, is_sparse_ ? "rows, columns and the number of entries" : "rows and columns");
    matrix_.rows = count(0, max_entries);
    matrix_.columns = count(1, max_entries);
    if (mirror_ != 0 && matrix_.rows != matrix_.columns) refuse("a matrix with a symmetry must be square");
    is_sparse_ ? read_sparse(count(2, max_bonds)) : read_dense();
    if (next_line()) refuse("there are more entries than the size line says");
    merge_entries();
    return std::move(matrix_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(Finding{.code = Code::syntax,
                        .message = "in this MatrixMarket file, " + why,
                        .location = source_.locate({line_, 1}),
                        .related = {matrix_.node.locate()}});
  }

  void split_line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
    ++line_;
    words_.clear();
    for (std::size_t start = 0; (start = line.find_first_not_of(" \t\r")) != std::string_view::npos;) {
      line.remove_prefix(start);
      words_.push_back(line.substr(0, line.find_first_of(" \t\r")));
      line.remove_prefix(words_.back().size());
    }
  }

  /// The next line that is neither empty nor a comment.
  bool next_line() {
    while (!rest_.empty()) {
      split_line();
      if (!words_.empty() && !words_[0].starts_with('%')) return true;
    }
    return false;
  }

  void read_banner() {
    do split_line();
    while (words_.empty() && !rest_.empty());
    const auto word = [&](std::size_t i) { return i < words_.size() ? core::lower_case(words_[i]) : ""; };
    if (!word(0).ends_with("%%matrixmarket") || word(1) != "matrix" ||
        (word(2) != "coordinate" && word(2) != "array")) {
      refuse("the first line must be like '%%MatrixMarket matrix coordinate real general'");
    }
    if (word(3) != "real" && word(3) != "double" && word(3) != "integer") refuse("the entries must be real or integer");
    if (word(4) != "general" && word(4) != "symmetric" && word(4) != "skew-symmetric") {
      refuse("the symmetry must be general, symmetric or skew-symmetric");
    }
    is_sparse_ = word(2) == "coordinate";
    mirror_ = word(4) == "general" ? 0 : word(4) == "symmetric" ? 1 : -1;
  }

  void require_words(std::size_t wanted, const std::string& what) const {
    if (words_.size() != wanted) refuse("this line must hold " + what + ", with spaces between");
  }

  [[nodiscard]] double number(std::size_t i) const {
    const std::string_view word = words_[i].substr(words_[i].starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size() || !std::isfinite(value)) {
      refuse(in_quotes(word) + " is not a finite number with a decimal point");
    }
    return value;
  }

  [[nodiscard]] std::size_t count(std::size_t i, std::size_t most, double least = 0) const {
    const double value = number(i);
    if (value != std::floor(value) || value < least || value > static_cast<double>(most)) {
      refuse(in_quotes(words_[i]) + " must be a whole number from " + core::number_text(least) + " to " +
             std::to_string(most));
    }
    return static_cast<std::size_t>(value);
  }

  void next_entry(std::size_t words, const std::string& what) {
    if (!next_line()) refuse("there are fewer entries than the size line says");
    require_words(words, what);
  }

  void add(std::size_t row, std::size_t column, double value) {
    if (mirror_ != 0 && column > row) refuse("a matrix with a symmetry lists only its lower triangle");
    if (value == 0) return;
    matrix_.entries.push_back({narrow(row), narrow(column), {matrix_.node, nullptr, value}});
    if (mirror_ != 0 && row != column)
      matrix_.entries.push_back({narrow(column), narrow(row), {matrix_.node, nullptr, mirror_ * value}});
  }

  void read_sparse(std::size_t entries) {
    for (std::size_t i = 0; i < entries; ++i) {
      next_entry(3, "a row, a column and a value");
      add(count(0, matrix_.rows, 1) - 1, count(1, matrix_.columns, 1) - 1, number(2));
    }
  }

  void read_dense() {
    for (std::size_t column = 0; column < matrix_.columns; ++column) {
      for (std::size_t row = mirror_ == 0 ? 0 : mirror_ > 0 ? column : column + 1; row < matrix_.rows; ++row) {
        next_entry(1, "one value");
        add(row, column, number(0));
      }
    }
  }

  /// Entries at one place add up, as in SciPy and MATLAB.
  void merge_entries() {
    const auto place = [](const MatrixDescription::Entry& entry) { return std::pair{entry.row, entry.column}; };
    std::vector<MatrixDescription::Entry> listed = std::exchange(matrix_.entries, {});
    std::stable_sort(listed.begin(), listed.end(), [&](const auto& a, const auto& b) { return place(a) < place(b); });
    for (const MatrixDescription::Entry& entry : listed) {
      if (matrix_.entries.empty() || place(matrix_.entries.back()) != place(entry)) {
        matrix_.entries.push_back(entry);
      } else {
        matrix_.entries.back().value.number += entry.value.number;
      }
    }
  }

  Source source_;
  std::string_view rest_;
  MatrixDescription matrix_;
  std::vector<std::string_view> words_;
  int line_ = 0;
  bool is_sparse_ = true;
  double mirror_ = 0;
};

}  // namespace

MatrixDescription read_matrix_market(const std::filesystem::path& file, Node where) {
  return MatrixMarketReader(read_named_file(where, file), where).read();
}

}  // namespace bondsim::graph

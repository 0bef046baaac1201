#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// Pieces of messages.
namespace bondsim::core {

/// Six significant digits, whatever the locale.
std::string number_text(double value);

/// Four significant digits and the unit, with a prefix where the unit takes one: "4.7 kΩ", "12.35 mJ", "293.1 K".
std::string quantity_text(double value, std::string_view unit);
inline std::string joules(double energy) { return quantity_text(energy, "J"); }

/// 'text', cut short if it is very long.
std::string in_quotes(std::string_view text);

/// "a", "a and b", "a, b and c"; past `most`, "a, b and 7 more".
std::string listed(std::span<const std::string> items, std::string_view conjunction = "and", std::size_t most = 6);

/// With ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// Finds the known word that a mistyped one most likely meant.
class NearestSpelling {
 public:
  explicit NearestSpelling(std::string_view typed);

  void consider(std::string_view known);
  template <typename Range>
  NearestSpelling& among(const Range& words) {
    for (const auto& word : words) consider(word);
    return *this;
  }

  /// Empty if no word is near enough.
  [[nodiscard]] const std::string& best() const { return best_; }
  /// "; did you mean 'x'?", or `otherwise` if no word is near enough.
  [[nodiscard]] std::string hint(std::string_view otherwise = {}) const;

 private:
  std::string typed_;
  std::string best_;
  std::size_t distance_;
};

}  // namespace bondsim::core

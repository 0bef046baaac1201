#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/src/expression/parser.hpp"

namespace bondsim::core {

/// Cuts an expression into numbers, names and symbols. It always rests at the start of one.
class Scanner {
 public:
  Scanner(std::string_view text, std::size_t offset);

  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }
  [[nodiscard]] std::size_t offset() const { return base_ + at_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] std::string_view since(std::size_t offset) const;

  [[nodiscard]] bool sees(std::string_view symbol) const { return rest().starts_with(symbol); }
  bool take(std::string_view symbol);
  void expect(std::string_view symbol);

  /// The name ahead, or empty.
  [[nodiscard]] std::string_view next_name() const;
  bool take_word(std::string_view word);
  std::optional<double> take_number();

  [[noreturn]] void fail(std::string message) const;
  /// Fails with what was `wanted`, what stands there instead, and the usual reason for that.
  [[noreturn]] void fail_expecting(std::string_view wanted) const;

 private:
  void skip(std::size_t count);

  std::string_view text_;
  std::size_t base_;
  std::size_t at_ = 0;
};

}  // namespace bondsim::core

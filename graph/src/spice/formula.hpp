#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bondsim::spice {

/// An expression in the model format, and its value at the netlist's parameters (NaN if it varies in time).
/// Arithmetic on plain numbers is done at once, and adding 0 or multiplying by 1 leaves no trace.
class Formula {
 public:
  /// How tightly its outermost operator binds.
  enum class Rank : std::uint8_t { sum, product, power, atom };

  Formula(double number = 0);  // NOLINT(google-explicit-constructor): numbers stand in formulas as they are.
  Formula(std::string text, double value, Rank rank = Rank::atom);
  static Formula variable(std::string name);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] double value() const { return value_; }
  /// Whether no parameter can change it.
  [[nodiscard]] bool is_number() const { return is_number_; }
  [[nodiscard]] bool is(double number) const { return is_number_ && value_ == number; }
  /// Its text, in parentheses unless it binds at least so tightly.
  [[nodiscard]] std::string operand(Rank least) const;

 private:
  std::string text_;
  double value_;
  Rank rank_;
  bool is_number_ = false;
};

Formula operator-(const Formula& x);
Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula power(const Formula& base, const Formula& exponent);
Formula root(const Formula& x);

/// `function(arguments)`, which comes to `value`.
Formula call(const std::string& function, const std::vector<Formula>& arguments, double value);
/// The same for what varies in time.
Formula call(const std::string& function, const std::vector<Formula>& arguments);
/// A comparison, `and` or `or`, which comes to 1 or 0.
Formula relation(const Formula& a, const std::string& symbol, const Formula& b, bool holds);

}  // namespace bondsim::spice

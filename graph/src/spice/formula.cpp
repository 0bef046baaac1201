#include "graph/src/spice/formula.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/support/numbers.hpp"
#include "core/src/support/text.hpp"

namespace bondsim::spice {
namespace {

using Rank = Formula::Rank;

/// 1e-7 for 1e-07, and 1e20 for 1e+20.
std::string brief_text(double number) {
  std::string text = core::exact_text(number);
  const std::size_t exponent = text.find('e');
  if (exponent == std::string::npos) return text;
  if (text[exponent + 2] == '0') text.erase(exponent + 2, 1);
  if (text[exponent + 1] == '+') text.erase(exponent + 1, 1);
  return text;
}

Formula combined(const Formula& a, const char* symbol, const Formula& b, double value, Rank left, Rank right) {
  if (a.is_number() && b.is_number()) return value;
  return {a.operand(left) + symbol + b.operand(right), value, std::min(left, Rank::power)};
}

}  // namespace

Formula::Formula(double number)
    : text_(brief_text(number)), value_(number), rank_(number < 0 ? Rank::product : Rank::atom), is_number_(true) {}

Formula::Formula(std::string text, double value, Rank rank) : text_(std::move(text)), value_(value), rank_(rank) {}

Formula Formula::variable(std::string name) { return {std::move(name), core::not_a_number}; }

std::string Formula::operand(Rank least) const { return rank_ < least ? "(" + text_ + ")" : text_; }

Formula operator-(const Formula& x) {
  if (x.is_number()) return -x.value();
  const std::string text = x.operand(Rank::product);
  return {text.starts_with('-') ? text.substr(1) : "-" + text, -x.value(), Rank::product};
}

Formula operator+(const Formula& a, const Formula& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  const bool subtracts = b.operand(Rank::product).starts_with('-');
  return combined(a, subtracts ? " - " : " + ", subtracts ? -b : b, a.value() + b.value(), Rank::sum, Rank::product);
}

Formula operator-(const Formula& a, const Formula& b) { return a + -b; }

Formula operator*(const Formula& a, const Formula& b) {
  if (a.is(0) || b.is(0)) return 0;
  if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
  if (a.is(-1) || b.is(-1)) return a.is(-1) ? -b : -a;
  if (b.operand(Rank::product).starts_with('-')) return -a * -b;
  return combined(a, " * ", b, a.value() * b.value(), Rank::product, Rank::product);
}

Formula operator/(const Formula& a, const Formula& b) {
  return b.is(1) ? a : combined(a, " / ", b, a.value() / b.value(), Rank::product, Rank::power);
}

Formula power(const Formula& base, const Formula& exponent) {
  return combined(base, "^", exponent, std::pow(base.value(), exponent.value()), Rank::atom, Rank::atom);
}

Formula root(const Formula& x) { return call("sqrt", {x}, std::sqrt(x.value())); }

Formula call(const std::string& function, const std::vector<Formula>& arguments, double value) {
  if (std::all_of(arguments.begin(), arguments.end(), [](const Formula& x) { return x.is_number(); })) return value;
  std::string text = function;
  for (const Formula& argument : arguments) text += (&argument == arguments.data() ? "(" : ", ") + argument.text();
  return {text + ")", value};
}

Formula call(const std::string& function, const std::vector<Formula>& arguments) {
  return call(function, arguments, core::not_a_number);
}

Formula relation(const Formula& a, const std::string& symbol, const Formula& b, bool holds) {
  const double value = holds ? 1 : 0;
  if (a.is_number() && b.is_number()) return value;
  return {"(" + a.text() + " " + symbol + " " + b.text() + ")", value};
}

}  // namespace bondsim::spice

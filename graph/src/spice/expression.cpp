#include "graph/src/spice/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <unordered_set>
#include <utility>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/text.hpp"
#include "graph/src/spice/functions.hpp"

namespace bondsim::spice {
namespace {

using core::in_quotes;
using core::is_digit;

bool is_letter(char c) { return core::is_ascii_letter(c) || c == '_' || !core::is_ascii(c); }

bool starts_with_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text[0]);
}

std::string_view take_while(std::string_view& text, bool (*belongs)(char)) {
  const auto size = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), belongs) - text.begin());
  return std::exchange(text, text.substr(size)).substr(0, size);
}

std::string_view take_name(std::string_view& text) {
  return take_while(text, [](char c) { return is_letter(c) || is_digit(c); });
}

int take_exponent(std::string_view& text) {
  if (text.empty() || (text[0] != 'e' && text[0] != 'd') || !starts_with_number(text.substr(1))) return 0;
  const bool is_negative = text[1] == '-';
  text.remove_prefix(is_negative || text[1] == '+' ? 2 : 1);
  int exponent = 0;
  for (const char digit : take_while(text, is_digit)) exponent = std::min(10 * exponent + (digit - '0'), 9999);
  return is_negative ? -exponent : exponent;
}

struct Number {
  double value;
  std::string_view letters;  ///< The suffix, and the unit after it.
};

/// From lower-case text that starts with a number.
Number take_number(std::string_view& text, const Place& place) {
  constexpr std::array<std::pair<std::string_view, int>, 12> suffixes{{{"t", 12},
                                                                       {"g", 9},
                                                                       {"meg", 6},
                                                                       {"k", 3},
                                                                       {"m", -3},
                                                                       {"u", -6},
                                                                       {"µ", -6},
                                                                       {"μ", -6},
                                                                       {"\xB5", -6},
                                                                       {"n", -9},
                                                                       {"p", -12},
                                                                       {"f", -15}}};
  std::string digits = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  digits += take_while(text, is_digit);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    digits.append(".").append(take_while(text, is_digit));
  }
  int exponent = take_exponent(text);
  Number number{0, take_while(text, is_letter)};
  const auto* suffix = std::find_if(suffixes.begin(), suffixes.end(),
                                    [&](const auto& each) { return number.letters.starts_with(each.first); });
  if (suffix != suffixes.end()) exponent += suffix->second;
  // As one decimal number, 220n is rounded once.
  digits += "e" + std::to_string(exponent);
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number.value).ec != std::errc{})
    refuse(place, "this number is outside the range of about 1e-308 to 1e308", Code::syntax);
  return number;
}

class Parser {
 public:
  Parser(const Word& word, const Lookup& lookup, Findings& findings)
      : word_(word), text_(word.key()), rest_(text_), lookup_(lookup), findings_(findings) {}

  Formula whole() {
    Formula result = choice();
    if (!sees_end()) fail_expecting("an operator");
    return result;
  }

 private:
  static constexpr std::size_t longest_text = 20'000;

  bool sees_end() {
    take_while(rest_, [](char c) { return c == ' ' || c == '\t'; });
    return rest_.empty();
  }

  bool take(std::string_view symbol) {
    if (sees_end() || !rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  [[noreturn]] void fail_expecting(const std::string& wanted) const {
    refuse(word_.place,
           "expected " + wanted + (rest_.empty() ? " at the end of " : " before " + in_quotes(rest_) + " in ") +
               in_quotes(word_.text),
           Code::syntax);
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail_expecting(in_quotes(symbol));
  }

  void warn_of_misreading(const std::string& what) {
    findings_.warn(word_.place,
                   "ngspice misreads " + what + ", and bondsim does not; add parentheses for both to agree");
  }

  [[nodiscard]] Formula checked(Formula formula) const {
    if (formula.text().size() > longest_text)
      refuse(word_.place, "written out, this expression has over " + std::to_string(longest_text) + " characters",
             Code::limit);
    if (formula.is_number() && !std::isfinite(formula.value()))
      refuse(word_.place, in_quotes(word_.text) + " is not a finite number");
    return formula;
  }

  Formula choice(bool is_before_colon = false) {
    if (depth_++ > deepest_nesting) refuse_nesting(word_.place, "this expression is");
    Formula result = operations(Precedence::disjunction, true);
    if (take("?")) {
      if (is_before_colon) warn_of_misreading("a '?' between another and its ':'");
      const Formula chosen = choice(true);
      expect(":");
      result = checked(choose(result, chosen, choice()));
    }
    --depth_;
    return result;
  }

  /// Every operator groups to the left. A sign at the start applies to the whole first product.
  Formula operations(Precedence level, bool is_first) {
    if (level == Precedence::operand) return operand();
    const auto tighter = static_cast<Precedence>(static_cast<int>(level) + 1);
    const bool is_negated = is_first && level == Precedence::sum && take("-");
    if (is_negated && !sees_end() && rest_.starts_with('-')) warn_of_misreading("two minus signs at the start");
    Formula result = operations(tighter, is_first && !is_negated);
    if (is_negated) result = -result;
    while (!sees_end()) {
      const Operator* next = operator_at(rest_);
      if (next == nullptr || next->precedence != level) break;
      rest_.remove_prefix(next->symbol.size());
      result = checked(next->apply(result, operations(tighter, false)));
    }
    return result;
  }

  Formula operand() {
    if (!take("!")) return primary();
    return negation(primary());
  }

  Formula primary() {
    if (!sees_end() && starts_with_number(rest_)) return number();
    if (take("-")) {
      refuse(word_.place,
             "ngspice misreads a '-' between an operator and anything but a number; in " + in_quotes(word_.text) +
                 ", put the negated value in parentheses",
             Code::syntax);
    }
    take("+");
    for (const std::string_view pair : {"()", "{}", "''"}) {
      if (!take(pair.substr(0, 1))) continue;
      Formula inner = choice();
      expect(pair.substr(1));
      return inner;
    }
    const std::string name(take_name(rest_));
    if (name.empty()) fail_expecting("a value");
    return take("(") ? function(name) : parameter(name);
  }

  Formula number() {
    const Number number = take_number(rest_, word_.place);
    if (number.letters.starts_with("mil"))
      findings_.warn(word_.place, "in an expression, ngspice reads 'mil' as 'm', and so does bondsim; write 25.4u");
    return number.value;
  }

  Formula function(const std::string& name) {
    const Function* known = find_function(name);
    if (known == nullptr) refuse_unsupported(word_.place, "the function " + in_quotes(name));
    std::vector<Formula> arguments{choice()};
    while (arguments.size() < known->arity) {
      expect(",");
      arguments.push_back(choice());
    }
    expect(")");
    return checked(known->apply(arguments));
  }

  Formula parameter(const std::string& name) {
    if (std::optional<Formula> found = lookup_(name)) return *found;
    if (name == "pi") return {"pi", std::numbers::pi};
    refuse(word_.place, "no .param defines " + in_quotes(name), Code::unknown_name);
  }

  const Word& word_;
  std::string text_;
  std::string_view rest_;
  const Lookup& lookup_;
  Findings& findings_;
  std::size_t depth_ = 0;
};

}  // namespace

bool is_value(const Word& word) { return starts_with_number(word.text) || word.text[0] == '{' || word.text[0] == '\''; }

Formula read_expression(const Word& word, const Lookup& lookup, Findings& findings) {
  Formula result = Parser(word, lookup, findings).whole();
  if (!std::isfinite(result.value())) refuse(word.place, in_quotes(word.text) + " is not a finite number");
  return result;
}

Formula read_value(const Word& word, const Lookup& lookup, Findings& findings) {
  if (!starts_with_number(word.text)) return read_expression(word, lookup, findings);
  const std::string text = word.key();
  std::string_view rest = text;
  const auto [number, letters] = take_number(rest, word.place);
  const double value = letters.starts_with("mil") ? number * 0.0254 : number;
  if (!rest.empty() && !is_digit(rest[0]))
    refuse(word.place, in_quotes(word.text) + " is no number; an expression needs braces", Code::syntax);
  if (!rest.empty()) {
    findings.warn(word.place, "as in ngspice, " + in_quotes(word.text) + " is " + core::number_text(value) +
                                  ": digits after the suffix do not count. Write them after a decimal point");
  }
  return value;
}

std::vector<std::string> names_in(const Word& word) {
  const std::string text = word.key();
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (std::string_view rest = text; !rest.empty();) {
    if (starts_with_number(rest)) {
      take_number(rest, word.place);
    } else if (const std::string_view name = take_name(rest); name.empty()) {
      rest.remove_prefix(1);
    } else if (!rest.starts_with('(') && seen.insert(name).second) {
      names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace bondsim::spice

#include "core/src/expression/scanner.hpp"

#include <charconv>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/text.hpp"

namespace bondsim::core {
namespace {

struct LookAlike {
  std::string_view typed;
  std::string_view advice;
};

/// Symbols of other languages, and typographic ones that come along when a formula is pasted.
constexpr std::array look_alikes{
    LookAlike{"==", "there is no '=='; compare with <, <=, > or >=, as in abs(a - b) <= 0"},
    LookAlike{"!=", "there is no '!='; compare with <, <=, > or >=, as in abs(a - b) > 0"},
    LookAlike{"=", "an expression holds no '='; an implicit law is written as what must be 0"},
    LookAlike{"&", "write 'and'"},
    LookAlike{"|", "write 'or', or abs(x) for a magnitude"},
    LookAlike{"!", "write 'not'"},
    LookAlike{"%", "write mod(a, b)"},
    LookAlike{"?", "write if(condition, a, b)"},
    LookAlike{",", "a decimal number is written with a point"},
    LookAlike{"−", "write '-'"},
    LookAlike{"–", "write '-'"},
    LookAlike{"×", "write '*'"},
    LookAlike{"·", "write '*'"},
    LookAlike{"÷", "write '/'"},
    LookAlike{"²", "write '^2'"},
    LookAlike{"³", "write '^3'"},
    LookAlike{"≤", "write '<='"},
    LookAlike{"≥", "write '>='"},
    LookAlike{"→", "write '->'"},
    LookAlike{"\u00a0", "this is a no-break space; type an ordinary one"},
};

const LookAlike* look_alike_at(std::string_view text) {
  const auto* found = std::find_if(look_alikes.begin(), look_alikes.end(),
                                   [&](const LookAlike& symbol) { return text.starts_with(symbol.typed); });
  return found == look_alikes.end() ? nullptr : found;
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_letter = is_ascii(c) ? is_ascii_letter(c) || c == '_' : look_alike_at(text.substr(length)) == nullptr;
    if (!is_letter && !(length > 0 && is_digit(c))) break;
  }
  return length;
}

}  // namespace

bool is_name(std::string_view text) { return !text.empty() && name_length(text) == text.size(); }

Scanner::Scanner(std::string_view text, std::size_t offset) : text_(text), base_(offset) { skip(0); }

void Scanner::skip(std::size_t count) { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_ + count), text_.size()); }

std::string_view Scanner::since(std::size_t offset) const {
  const std::string_view passed = text_.substr(offset - base_, at_ - (offset - base_));
  return passed.substr(0, passed.find_last_not_of(" \t\r\n") + 1);
}

bool Scanner::take(std::string_view symbol) {
  if (!sees(symbol)) return false;
  skip(symbol.size());
  return true;
}

void Scanner::expect(std::string_view symbol) {
  if (!take(symbol)) fail_expecting(in_quotes(symbol));
}

std::string_view Scanner::next_name() const { return rest().substr(0, name_length(rest())); }

bool Scanner::take_word(std::string_view word) { return next_name() == word && take(word); }

std::optional<double> Scanner::take_number() {
  const std::string_view text = rest();
  if (text.empty() || !(is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1])))) return {};
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) fail("this number is outside the range of about 1e-308 to 1e308");
  skip(static_cast<std::size_t>(end - text.data()));
  return value;
}

void Scanner::fail(std::string message) const { throw TextFault{Code::syntax, std::move(message), offset()}; }

void Scanner::fail_expecting(std::string_view wanted) const {
  std::string message = "expected " + std::string(wanted);
  if (at_end()) fail(message + ", but the text ends");
  message += ", not " + in_quotes(rest());
  if (const LookAlike* symbol = look_alike_at(rest())) fail(message + "; " + std::string(symbol->advice));
  const std::string_view before = since(base_);
  if (!next_name().empty() && !before.empty() && is_digit(before.back())) {
    fail(message + "; a product needs '*'. A unit stands only after a value that is one number: make that a parameter");
  }
  fail(message);
}

}  // namespace bondsim::core

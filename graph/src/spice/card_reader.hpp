#pragma once

#include <map>

#include "graph/src/spice/expression.hpp"

namespace bondsim::spice {

/// `name = value`.
struct Assignment {
  const Word* name;
  const Word* value;
};

/// Takes the words of a card in turn, from the one after its name. Whatever is missing or left over is an Error.
class CardReader {
 public:
  /// Values may read what `lookup` knows.
  CardReader(const Card& card, Findings& findings, Lookup lookup = {})
      : card_(card), findings_(findings), lookup_(std::move(lookup)) {}

  [[nodiscard]] const Word& name() const { return card_.front(); }
  [[nodiscard]] bool at_end() const { return at_ == card_.size(); }
  [[nodiscard]] const Word& peek() const { return card_[at_]; }
  /// Whether a word is next that starts no assignment.
  [[nodiscard]] bool sees_word() const { return !at_end() && (at_ + 1 == card_.size() || card_[at_ + 1].text != "="); }
  /// Whether that word is a number, an expression or a parameter.
  [[nodiscard]] bool sees_value() const { return sees_word() && (is_value(peek()) || lookup_(peek().key())); }

  /// Takes the next word if it is this one, in any letter case.
  bool take(std::string_view keyword);
  /// `what` names it in the error, as in "a node".
  const Word& word(std::string_view what);
  Formula value(std::string_view what) { return evaluate(word(what)); }
  /// Values, for as long as there are any.
  std::vector<Formula> values();
  /// Of a .subckt or an X card. It takes a `params:` after them too.
  std::vector<const Word*> words_before_parameters();
  /// All that is left.
  std::vector<Assignment> assignments();
  /// All that is left, as assignments to these lower-case names.
  std::map<std::string, Formula> options(std::initializer_list<std::string_view> known);
  void finish() { options({}); }

  [[nodiscard]] Formula evaluate(const Word& word) const { return read_value(word, lookup_, findings_); }

 private:
  const Card& card_;
  Findings& findings_;
  Lookup lookup_;
  std::size_t at_ = 1;
};

/// Whether `word` is among the words of `list`, which are parted by blanks.
bool is_among(std::string_view word, std::string_view list);

}  // namespace bondsim::spice

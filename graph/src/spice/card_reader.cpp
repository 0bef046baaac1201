#include "graph/src/spice/card_reader.hpp"

#include <algorithm>

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::spice {

using core::in_quotes;

bool CardReader::take(std::string_view keyword) {
  if (at_end() || peek().key() != keyword) return false;
  ++at_;
  return true;
}

const Word& CardReader::word(std::string_view what) {
  if (at_end() || peek().text == "=")
    refuse((at_end() ? name() : peek()).place, in_quotes(name().text) + " lacks " + std::string(what), Code::syntax);
  return card_[at_++];
}

std::vector<Formula> CardReader::values() {
  std::vector<Formula> found;
  while (sees_value()) found.push_back(value("a value"));
  return found;
}

std::vector<const Word*> CardReader::words_before_parameters() {
  std::vector<const Word*> found;
  while (!take("params:") && sees_word()) found.push_back(&word("a node"));
  return found;
}

std::vector<Assignment> CardReader::assignments() {
  std::vector<Assignment> found;
  while (!at_end()) {
    const Word& key = word("a name before '='");
    if (!take("=")) {
      refuse(key.place,
             "expected NAME=VALUE on " + in_quotes(name().text) + ", not " + in_quotes(key.text) +
                 ". An expression with blanks in it needs braces",
             Code::syntax);
    }
    found.push_back({&key, &word("a value after '='")});
  }
  return found;
}

std::map<std::string, Formula> CardReader::options(std::initializer_list<std::string_view> known) {
  std::map<std::string, Formula> found;
  while (!at_end()) {
    const Word& key = word("a name before '='");
    if (std::find(known.begin(), known.end(), key.key()) == known.end() || !take("=")) {
      std::vector<std::string> names;
      for (const std::string_view each : known) names.push_back(std::string(each) + "=");
      refuse_unsupported(key.place, in_quotes(key.text) + " on " + in_quotes(name().text),
                         names.empty() ? "" : "it takes " + core::listed(names));
    }
    found[key.key()] = value("a value after '='");
  }
  return found;
}

bool is_among(std::string_view word, std::string_view list) {
  return (" " + std::string(list) + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

}  // namespace bondsim::spice

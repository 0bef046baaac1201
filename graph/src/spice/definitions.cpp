#include "graph/src/spice/definitions.hpp"

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::spice {
namespace {

using core::in_quotes;

template <typename Map>
void define(Map& map, const Word& name, typename Map::mapped_type value) {
  if (!map.emplace(name.key(), value).second) refuse(name.place, in_quotes(name.text) + " is defined twice; keep one");
}

template <typename Map>
const Definition& holder(const Definition& from, Map Definition::*map, const Word& name, const std::string& kind) {
  for (const Definition* at = &from; at != nullptr; at = at->outer) {
    if ((at->*map).contains(name.key())) return *at;
  }
  core::NearestSpelling nearest(name.key());
  for (const Definition* at = &from; at != nullptr; at = at->outer) {
    for (const auto& [key, value] : at->*map) nearest.consider(key);
  }
  refuse(name.place, "there is no " + kind + " " + in_quotes(name.text) + nearest.hint(), Code::unknown_name);
}

void read_header(CardReader& card, Definition& inner, Definition& outer) {
  inner.outer = &outer;
  inner.name = &card.name();  // For the error, should it lack both its name and its .ends.
  inner.name = &card.word("a name");
  for (const Word* port : card.words_before_parameters()) inner.ports.push_back(port->key());
  inner.parameters = card.assignments();
  define(outer.subcircuits, *inner.name, &inner);
}

}  // namespace

std::list<Definition> read_definitions(const Deck& deck, Findings& findings) {
  std::list<Definition> definitions(1);
  std::vector<Definition*> open{&definitions.front()};
  for (const Card& words : deck.cards) {
    findings.attempt([&] {
      CardReader card(words, findings);
      Definition& current = *open.back();
      const std::string kind = card.name().key();
      if (kind == ".subckt") {
        if (open.size() > deepest_nesting) refuse_nesting(card.name().place, "subcircuits are");
        open.push_back(&definitions.emplace_back());
        read_header(card, *open.back(), current);
      } else if (kind == ".ends") {
        if (open.size() == 1) refuse(card.name().place, "this .ends closes no .subckt", Code::syntax);
        open.pop_back();
      } else if (kind == ".param") {
        for (const Assignment& each : card.assignments()) current.parameters.push_back(each);
      } else if (kind == ".model") {
        define(current.models, card.word("a name"), &words);
      } else {
        current.cards.push_back(&words);
      }
    });
  }
  if (open.size() > 1)
    findings.attempt([&] { refuse(open.back()->name->place, "this .subckt has no .ends", Code::syntax); });
  findings.raise();
  return definitions;
}

const Definition& holder_of_model(const Definition& from, const Word& name) {
  return holder(from, &Definition::models, name, ".model");
}

Call read_call(CardReader& card, const Definition& from) {
  std::vector<const Word*> words = card.words_before_parameters();
  if (words.empty()) refuse(card.name().place, in_quotes(card.name().text) + " lacks a subcircuit", Code::syntax);
  const Word& name = *words.back();
  words.pop_back();
  return {std::move(words), holder(from, &Definition::subcircuits, name, ".subckt").subcircuits.at(name.key())};
}

}  // namespace bondsim::spice

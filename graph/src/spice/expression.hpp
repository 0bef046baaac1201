#pragma once

#include <functional>
#include <optional>

#include "graph/src/spice/deck.hpp"
#include "graph/src/spice/formula.hpp"

namespace bondsim::spice {

/// The parameter of this lower-case name, if there is one.
using Lookup = std::function<std::optional<Formula>(const std::string&)>;

/// Whether the word is a number, or an expression in braces or quotes.
bool is_value(const Word& word);

/// A word as the expression of a parameter. Throws Error if it is none, or not finite.
Formula read_expression(const Word& word, const Lookup& lookup, Findings& findings);

/// A word as a value on a card: a number with its suffix, or else an expression.
Formula read_value(const Word& word, const Lookup& lookup, Findings& findings);

/// The names in an expression that are not those of functions, in lower case and each once.
std::vector<std::string> names_in(const Word& word);

}  // namespace bondsim::spice

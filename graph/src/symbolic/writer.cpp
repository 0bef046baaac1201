#include "graph/src/symbolic/writer.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/expression/operations.hpp"

namespace bondsim::graph::symbolic {
namespace {

bool is_logical(const Atom* atom) { return atom != nullptr && atom->op >= Op::less && atom->op <= Op::negation; }
bool is_positive(const Monomial& term) { return term.numerator > 0; }

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view between) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : between).append(part);
  return text;
}

std::string Writer::write(const Sum& sum) const { return joined(terms(sum), ""); }

std::vector<std::string> Writer::terms(Sum sum) const {
  if (sum.empty()) return {"0"};
  if (const auto lead = std::ranges::find_if(sum, is_positive); lead != sum.end())
    std::rotate(sum.begin(), lead, lead + 1);
  std::vector<std::string> texts;
  for (const Monomial& term : sum) {
    const char* const sign = texts.empty() ? (is_positive(term) ? "" : "-") : (is_positive(term) ? " + " : " - ");
    texts.push_back(sign + magnitude(term));
  }
  return texts;
}

std::string Writer::magnitude(const Monomial& term) const {
  double numerator = std::abs(term.numerator);
  double denominator = term.denominator;
  const bool divides = std::ranges::any_of(term.factors, [](const Factor& factor) { return factor.power < 0; });
  if (decimal(numerator / denominator) == "0.5" && divides) {
    numerator = 1;
    denominator = 2;
  } else if (const double ratio = numerator / denominator;
             ((numerator != 1 || term.factors.empty()) && is_short(ratio)) || !is_short(numerator) ||
             !is_short(denominator)) {
    numerator = ratio;
    denominator = 1;
  }
  std::vector<std::string> above;
  std::vector<std::string> below;
  if (decimal(numerator) != "1") above.push_back(number(numerator));
  if (decimal(denominator) != "1") below.push_back(number(denominator));
  std::vector<Factor> factors = term.factors;
  const auto rank = [&](const Factor& factor) {
    return (algebra_.is_constant(factor.atom) ? 0 : 2) + (algebra_.atom(factor.atom).operands.empty() ? 0 : 1);
  };
  std::ranges::stable_sort(factors, {}, rank);
  for (const auto [id, power] : factors) {
    const Atom& atom = algebra_.atom(id);
    (power > 0 ? above : below)
        .push_back(std::abs(power) == 1 ? write(atom) : raised(as_base(atom), decimal(std::abs(power)), true));
  }
  return fraction(above, below);
}

std::string Writer::as_base(const Atom& atom) const {
  return atom.op == Op::power || atom.kind == Atom::Kind::integral ? bracketed(write(atom)) : write(atom);
}

std::string Writer::write_power(const Atom& atom) const {
  const Sum& base = atom.operands[0];
  const Sum& exponent = atom.operands[1];
  const Atom* plain_base = algebra_.lone_atom(base);
  const Atom* plain_exponent = algebra_.lone_atom(exponent);
  const auto is_numeral = [&](const Sum& sum) {
    return write(sum).find_first_not_of("0123456789.") == std::string::npos;
  };
  const std::string lower = plain_base != nullptr ? as_base(*plain_base)
                            : is_numeral(base)    ? write(base)
                                                  : bracketed(write(base));
  const bool is_plain =
      plain_exponent != nullptr ? plain_exponent->op != Op::power : number_in(exponent) && is_numeral(exponent);
  return raised(lower, write(exponent), is_plain);
}

std::string Writer::write(const Atom& atom) const {
  if (atom.kind == Atom::Kind::symbol) return symbol(atom.name);
  if (atom.kind == Atom::Kind::group) return bracketed(write(atom.operands[0]));
  if (atom.op == Op::power) return write_power(atom);
  if (atom.op == Op::less_equal) return call("step", {write(negative(atom.operands[0]))});
  if (is_logical(&atom)) return indicator(condition(atom));
  std::vector<std::string> arguments;
  for (const Sum& operand : atom.operands) {
    arguments.push_back(atom.op == Op::select && arguments.empty() ? condition(operand) : write(operand));
  }
  if (atom.kind == Atom::Kind::call) return call(atom.name, arguments);
  if (atom.kind == Atom::Kind::integral) return call("integral", arguments);
  return call(atom.op == Op::select ? "if" : std::string(core::operation(atom.op).name), arguments);
}

std::string Writer::condition(const Sum& sum) const {
  const Atom* atom = algebra_.lone_atom(sum);
  return is_logical(atom) ? condition(*atom) : write(sum);
}

std::string Writer::condition(const Atom& atom) const {
  if (atom.op == Op::less || atom.op == Op::less_equal) {
    Sum lesser;
    Sum greater;
    std::ranges::partition_copy(atom.operands[0], std::back_inserter(lesser), std::back_inserter(greater), is_positive);
    // What varies goes first: t > 1, not 1 < t.
    const bool is_turned = algebra_.is_constant(lesser);
    const std::array sides{write(lesser), write(negative(greater))};
    return sides.at(is_turned ? 1 : 0) + connective(atom.op, is_turned) + sides.at(is_turned ? 0 : 1);
  }
  std::vector<std::string> parts;
  for (const Sum& operand : atom.operands) {
    const Atom* inner = algebra_.lone_atom(operand);
    const bool is_looser =
        inner != nullptr && (inner->op == Op::either || inner->op == Op::both) && inner->op != atom.op;
    parts.push_back(is_looser ? bracketed(condition(operand)) : condition(operand));
  }
  return atom.op == Op::negation ? connective(atom.op, false) + parts[0] : joined(parts, connective(atom.op, false));
}

}  // namespace bondsim::graph::symbolic

#include "graph/src/symbolic/latex_letters.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "core/src/diagnostics/utf8.hpp"

namespace bondsim::graph::symbolic {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

// clang-format off
constexpr auto greek = std::to_array<Spelling>({
    {"α", "alpha"}, {"β", "beta"}, {"γ", "gamma"}, {"δ", "delta"}, {"ε", "varepsilon"}, {"ϵ", "epsilon"}, {"ζ", "zeta"},
    {"η", "eta"}, {"θ", "theta"}, {"ϑ", "vartheta"}, {"ι", "iota"}, {"κ", "kappa"}, {"λ", "lambda"}, {"\u03bc", "mu"},
    {"\u00b5", "mu"}, {"ν", "nu"}, {"ξ", "xi"}, {"π", "pi"}, {"ρ", "rho"}, {"ϱ", "varrho"}, {"σ", "sigma"},
    {"ς", "varsigma"}, {"τ", "tau"}, {"υ", "upsilon"}, {"φ", "varphi"}, {"ϕ", "phi"}, {"χ", "chi"}, {"ψ", "psi"},
    {"ω", "omega"}, {"Γ", "Gamma"}, {"Δ", "Delta"}, {"Θ", "Theta"}, {"Λ", "Lambda"}, {"Ξ", "Xi"}, {"Π", "Pi"},
    {"Σ", "Sigma"}, {"Υ", "Upsilon"}, {"Φ", "Phi"}, {"Ψ", "Psi"}, {"\u03a9", "Omega"}, {"\u2126", "Omega"}});

constexpr auto signs = std::to_array<Spelling>({
    {"\\", "\\textbackslash{}"}, {"^", "\\textasciicircum{}"}, {"~", "\\textasciitilde{}"}, {"<", "\\textless{}"},
    {">", "\\textgreater{}"}, {"|", "\\textbar{}"}, {"·", "\\ensuremath{\\cdot}"}, {"²", "\\ensuremath{{}^2}"},
    {"³", "\\ensuremath{{}^3}"}, {"⁴", "\\ensuremath{{}^4}"}, {"°", "\\ensuremath{{}^\\circ}"},
    {"ℓ", "\\ensuremath{\\ell}"}, {"–", "\\text{--}"}, {"—", "\\text{---}"}});
// clang-format on

/// Of one well-formed character outside ASCII.
unsigned code_point(std::string_view character) {
  unsigned code = static_cast<unsigned char>(character[0]) & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  return code;
}

std::string spelt(std::string_view character) {
  if (const auto* sign = std::ranges::find(signs, character, &Spelling::first); sign != signs.end()) {
    return std::string(sign->second);
  }
  const std::string text(character);
  if (text.size() == 1) return text.find_first_of("#$%&_{}") == std::string::npos ? text : "\\" + text;
  if (const std::string letter = greek_letter(text); !letter.empty()) return "\\ensuremath{" + letter + "}";
  const unsigned code = code_point(text);
  if (code >= U'₀' && code <= U'₉') return "\\ensuremath{{}_" + std::to_string(code - U'₀') + "}";
  // LaTeX reads these letters itself, but only as text.
  const bool is_latin = code >= U'À' && code <= U'ÿ' && std::string_view("ÐðÞþ×÷").find(text) == std::string_view::npos;
  std::ostringstream number;
  number << "[U+" << std::hex << std::uppercase << code << "]";
  return "\\text{" + (is_latin ? text : number.str()) + "}";
}

}  // namespace

std::string escaped(std::string_view raw) {
  const std::string clean = core::printable(raw);
  std::string text;
  for (std::size_t start = 0, end = 1; start < clean.size(); start = end++) {
    while (core::character_start(clean, end) == start) ++end;
    text += spelt(std::string_view(clean).substr(start, end - start));
  }
  return text;
}

std::string greek_letter(std::string_view name) {
  const auto* letter =
      std::ranges::find_if(greek, [&](const Spelling& each) { return each.first == name || each.second == name; });
  return letter == greek.end() ? "" : "\\" + std::string(letter->second);
}

}  // namespace bondsim::graph::symbolic

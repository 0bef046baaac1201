#include "tests/oracle/linear_graph.hpp"

#include <array>
#include <utility>

namespace bondsim::oracle {
namespace {

constexpr std::array type_names{"0", "1", "Se", "Sf", "R", "C", "I", "TF", "GY"};

// In each law, # stands for the element's value.
constexpr std::array resistor_laws{"resistance: #", "damping: #",  "conductance: 1 / #",
                                   "effort: # * f", "flow: e / #", "law: e - # * f"};
constexpr std::array capacitor_laws{"capacitance: #", "compliance: #", "stiffness: 1 / #", "effort: q / #",
                                    "energy: q^2 / (2 * #)"};
constexpr std::array inertia_laws{"inertance: #", "inductance: #", "mass: #",
                                  "inertia: #",   "flow: p / #",   "energy: p^2 / (2 * #)"};

std::string type_name(Kind kind) { return type_names.at(static_cast<std::size_t>(kind)); }

std::string text(const Constant& constant) {
  std::string result = std::to_string(constant.numerator);
  if (constant.decade != 0) result += "e" + std::to_string(constant.decade);
  return constant.denominator == 1 ? result : "(" + result + " / " + std::to_string(constant.denominator) + ")";
}

std::string text(const Waveform& waveform, const LinearGraph& graph) {
  std::string sum;
  const auto add_term = [&sum](const Constant& amplitude, const std::string& factor) {
    if (amplitude.numerator != 0) sum += (sum.empty() ? "" : " + ") + text(amplitude) + factor;
  };
  const std::string step_time =
      text(graph.stop) + " * " + std::to_string(last_row_before_step) + ".5 / " + std::to_string(row_intervals);
  add_term(waveform.offset, "");
  add_term(waveform.sine, " * sin(" + text(graph.frequency) + " * t)");
  add_term(waveform.cosine, " * cos(" + text(graph.frequency) + " * t)");
  add_term(waveform.step, " * step(t - " + step_time + ")");
  return sum.empty() ? "0" : sum;
}

template <std::size_t Count>
std::string spelt_law(const std::array<const char*, Count>& laws, const Element& element) {
  std::string law = laws.at(element.spelling % Count);
  return law.replace(law.find('#'), 1, text(element.value));
}

std::string initial_key(const Element& element, const std::string& state, const std::string& co_variable) {
  if (!element.initial) return "";
  const std::string level = text(*element.initial);
  if (element.initial_as_state) return ", initial: {" + state + ": " + level + " * " + text(element.value) + "}";
  return ", initial: {" + co_variable + ": " + level + "}";
}

std::string keys(const Element& element, const LinearGraph& graph) {
  switch (element.kind) {
    case Kind::effort_source:
      return "effort: " + text(element.waveform, graph);
    case Kind::flow_source:
      return "flow: " + text(element.waveform, graph);
    case Kind::resistor:
      return spelt_law(resistor_laws, element);
    case Kind::capacitor:
      return spelt_law(capacitor_laws, element) + initial_key(element, "q", "e");
    case Kind::inertia:
      return spelt_law(inertia_laws, element) + initial_key(element, "p", "f");
    default:
      return "ratio: " + text(element.value);
  }
}

}  // namespace

std::size_t LinearGraph::add(Element element) {
  if (element.name.empty()) {
    element.name = (element.is_junction() ? "J" : type_name(element.kind)) + std::to_string(elements.size());
  }
  elements.push_back(std::move(element));
  return elements.size() - 1;
}

void LinearGraph::attach(std::size_t junction, Element element) {
  bonds.push_back({junction, add(std::move(element))});
}

std::string to_yaml(const LinearGraph& graph) {
  std::string yaml = "elements:\n";
  for (const Element& element : graph.elements) {
    const std::string type = type_name(element.kind);
    yaml += "  " + element.name + ": ";
    yaml += element.is_junction() ? type : "{type: " + type + ", " + keys(element, graph) + "}";
    yaml += "\n";
  }
  yaml += "bonds:\n";
  for (const Bond& bond : graph.bonds) {
    yaml += "  - " + graph.elements[bond.from].name + " -> " + graph.elements[bond.to].name + "\n";
  }
  return yaml + "simulation: {stop: " + text(graph.stop) + ", points: " + std::to_string(row_intervals + 1) + "}\n";
}

}  // namespace bondsim::oracle

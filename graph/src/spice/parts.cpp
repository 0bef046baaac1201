#include "core/src/diagnostics/wording.hpp"
#include "graph/src/spice/functions.hpp"
#include "graph/src/spice/instance.hpp"

namespace bondsim::spice {
namespace {

using core::in_quotes;
using Options = std::map<std::string, Formula>;

/// How many copies stand in parallel, by the card's m= or the instance's.
Formula copies(const Options& options, const Instance& instance, Part& part) {
  const auto own = options.find("m");
  if (own != options.end() && !instance.multiplier.is(1))
    refuse_unsupported(part.place, "m= both on a part and on the X card above it", "versions of ngspice differ on it");
  Formula count = own != options.end() ? own->second : instance.multiplier;
  if (count.value() <= 0) refuse(part.place, "m= must be above 0");
  part.is_multiplied = !count.is(1);
  return count;
}

/// The value of an R, C or L, which may also be written as `brief=` or `full=`.
Formula main_value(CardReader& card, std::string_view brief, std::string_view full) {
  const bool is_named = !card.at_end() && !card.sees_word() && (card.take(brief) || card.take(full)) && card.take("=");
  if (!is_named && card.sees_word() && !card.sees_value()) {
    refuse(card.peek().place,
           in_quotes(card.peek().text) + " is neither a number nor a .param, and a .model for " +
               in_quotes(card.name().text) + " is not supported",
           Code::unknown_name);
  }
  return card.value("its " + std::string(full));
}

void read_resistor(CardReader& card, const Instance& instance, Part& part) {
  constexpr double ngspice_short_circuit = 1e-3;
  const Formula resistance = main_value(card, "r", "resistance");
  const Formula count = copies(card.options({"m", "ac", "noisy"}), instance, part);
  part.value = (resistance.value() == 0 ? choose(resistance, resistance, ngspice_short_circuit) : resistance) / count;
}

void read_storage(CardReader& card, const Instance& instance, Part& part) {
  const bool is_capacitor = part.kind == Part::Kind::capacitor;
  const Formula size = is_capacitor ? main_value(card, "c", "capacitance") : main_value(card, "l", "inductance");
  const Options options = card.options({"ic", "m"});
  const Formula count = copies(options, instance, part);
  part.value = is_capacitor ? size * count : size / count;
  if (options.contains("ic")) part.initial = options.at("ic");
}

struct DiodeModel {
  Formula saturation = 1e-14;
  Formula emission = 1;
  Formula resistance = 0;
};

DiodeModel read_diode_model(const Instance& instance, const Word& name) {
  // With no charge and no breakdown, at the nominal temperature, these have no effect on a transient.
  constexpr std::string_view idle = "eg xti kf af vj pb m mj fc ibv nbv mfg type iave vpk";
  const Definition& holder = holder_of_model(instance.definition(), name);
  CardReader card = instance.enclosing(holder)->reader(*holder.models.at(name.key()));
  card.word("a name");
  const Word& type = card.word("a type");
  if (type.key() != "d")
    refuse(name.place, "the .model " + in_quotes(name.text) + " is of type " + in_quotes(type.text) + ", not D");
  DiodeModel model;
  std::vector<std::string> others;
  for (const auto [word, value] : card.assignments()) {
    const std::string key = word->key();
    if (is_among(key, idle)) continue;
    const Formula formula = card.evaluate(*value);
    if (is_among(key, "is js n rs")) {
      (key == "n" ? model.emission : key == "rs" ? model.resistance : model.saturation) = formula;
    } else if (!(is_among(key, "cjo cj0 cj tt") && formula.is(0)) && !(key == "tnom" && formula.is(27)) &&
               !(key == "level" && formula.is(1))) {
      others.push_back(in_quotes(word->text));
    }
  }
  if (!others.empty())
    refuse_unsupported(card.name().place, "a diode with " + core::listed(others, "or"),
                       "a diode's .model takes IS, N and RS");
  if (model.saturation.value() <= 0 || model.emission.value() <= 0 || model.resistance.value() < 0)
    refuse(card.name().place, "a diode's IS and N must be above 0, and its RS must not be negative");
  if (constexpr double least = 1e-28; model.saturation.value() < least) {
    instance.findings().warn(card.name().place, "as in ngspice, an IS below 1e-28 counts as 1e-28");
    model.saturation = call("max", {model.saturation, least}, least);
  }
  return model;
}

/// ngspice's law at 27 °C: below −3 N Vt, the exponential gives way to a cubic. Above 1 MA it goes on along its
/// tangent, so that no trial state overflows.
void define_diode_law(Circuit& circuit) {
  circuit.functions["diode(volts, IS, N)"] =
      "IS * junction(volts / (N * 0.025864917), log(1e6 / IS)) + " + (circuit.gmin * Formula::variable("volts")).text();
  circuit.functions["junction(x, top)"] =
      "exp(clamp(x, -3, top)) - 1 + exp(top) * max(x - top, 0) - exp(-3) * (1 + (3 / min(x, -3))^3)";
}

void read_diode(CardReader& card, const Instance& instance, PartId id, Circuit& circuit) {
  Part& part = circuit.parts[id];
  const DiodeModel model = read_diode_model(instance, card.word("a model"));
  Formula area = card.sees_value() ? card.value("an area") : 1;
  // It is only the first guess in ngspice's search for the operating point.
  card.take("off");
  const Options options = card.options({"area", "m"});
  if (options.contains("area")) area = options.at("area");
  if (area.value() <= 0) refuse(part.place, "a diode's area must be above 0");
  area = area * copies(options, instance, part);
  part.value = model.saturation * area;
  part.emission = model.emission;
  define_diode_law(circuit);
  if (model.resistance.is(0)) return;
  circuit.add_in_series(id, {.kind = Part::Kind::resistor,
                             .name = circuit.element_names.claim(part.name + "_rs"),
                             .value = model.resistance / area});
}

void read_source(CardReader& card, const Instance& instance, bool is_controlled, Part& part, Circuit& circuit) {
  part.value = is_controlled ? card.value("its gain") : read_waveform(card, part.name, circuit);
  if (part.kind == Part::Kind::voltage) return card.finish();
  part.value = copies(card.options({"m"}), instance, part) * part.value;
}

}  // namespace

void read_part_values(CardReader& card, const Instance& instance, PartId id, Circuit& circuit) {
  Part& part = circuit.parts[id];
  switch (part.kind) {
    case Part::Kind::resistor:
      return read_resistor(card, instance, part);
    case Part::Kind::capacitor:
    case Part::Kind::inductor:
      return read_storage(card, instance, part);
    case Part::Kind::diode:
      return read_diode(card, instance, id, circuit);
    default:
      return read_source(card, instance, !is_among(card.name().key().substr(0, 1), "v i"), part, circuit);
  }
}

}  // namespace bondsim::spice

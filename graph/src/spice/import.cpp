#include "graph/src/spice/import.hpp"

#include <memory>

#include "core/src/diagnostics/wording.hpp"
#include "graph/src/spice/model_text.hpp"

namespace bondsim {

bool spice::is_netlist(const std::filesystem::path& file) {
  return is_among(core::lower_case(file.extension().string()), ".cir .sp .net .spice .ckt");
}

spice::Translation spice::translate(const graph::Source& source) {
  Findings findings;
  const auto deck = std::make_shared<Deck>(read_deck(source, findings));
  Circuit circuit = read_circuit(*deck, findings);
  deck->cards = std::vector<Card>();
  apply_initial_voltages(circuit, findings);
  couple_inductors(circuit);
  const Layout layout = lay_out(circuit);
  ModelText text = write_model(circuit, layout);

  Translation translation{{std::move(text.yaml), findings.warnings(), {}}, {}};
  for (const graph::Source& each : deck->sources) translation.netlist.files.push_back(each.path());
  translation.origin = [deck, origins = std::move(text.origins)](int line) {
    const auto at = static_cast<std::size_t>(line - 1);
    return (at < origins.size() && origins[at].source != nullptr ? origins[at] : Place{&deck->sources.front()})
        .locate();
  };
  return translation;
}

ImportedNetlist import_netlist(const std::filesystem::path& file) {
  return spice::translate(graph::Source::read(file)).netlist;
}

}  // namespace bondsim

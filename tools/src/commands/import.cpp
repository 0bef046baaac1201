#include "graph/src/spice/import.hpp"

#include "tools/src/commands/commands.hpp"
#include "tools/src/output/destination.hpp"
#include "tools/src/output/json_output.hpp"

namespace bondsim::cli {
namespace {

ExitCode run_import(const Request& request) {
  const ImportedNetlist netlist = request.model == "-" ? spice::translate(graph::Source::read(stdin, "<stdin>")).netlist
                                                       : import_netlist(request.model);
  for (const std::filesystem::path& file : netlist.files) protect_input(file, "-o", request.output);
  log::findings(netlist.warnings);
  Destination destination(request.output);
  destination.write(request.json
                        ? "{\"model\": " + json_string(netlist.yaml) + findings_member(netlist.warnings) + "}\n"
                        : netlist.yaml);
  destination.finish();
  return ExitCode::done;
}

}  // namespace

Run declare_import(Flags& flags, Request& request) {
  flags.text("FILE", "FILE", "A SPICE netlist, or - for standard input", request.model);
  add_output_flag(flags, request);
  return [&request] { return run_import(request); };
}

}  // namespace bondsim::cli

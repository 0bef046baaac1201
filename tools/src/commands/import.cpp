#include "graph/src/spice/import.hpp"

#include "tools/src/commands/commands.hpp"
#include "tools/src/output/findings_json.hpp"
#include "tools/src/output/json_stream.hpp"
#include "tools/src/output/results.hpp"

namespace bondsim::cli {
namespace {

ExitCode run_import(const Request& request) {
  const ImportedNetlist netlist = request.model == "-" ? spice::translate(graph::Source::read(stdin, "<stdin>")).netlist
                                                       : import_netlist(request.model);
  Results results(request.output, netlist.files);
  log::findings(netlist.warnings);
  if (request.json) {
    JsonStream json(results.main());
    json.member("model", netlist.yaml);
    add_findings(json, netlist.warnings);
    json.close();
  } else {
    results.main().write(netlist.yaml);
  }
  results.finish();
  return ExitCode::done;
}

}  // namespace

Run declare_import(Flags& flags, Request& request) {
  flags.text("FILE", "FILE", "A SPICE netlist, or - for standard input", request.model);
  add_output_flag(flags, request);
  return [&request] { return run_import(request); };
}

}  // namespace bondsim::cli

#include "tools/src/commands.hpp"
#include "tools/src/destination.hpp"
#include "tools/src/json_output.hpp"
#include "tools/src/report_text.hpp"
#include "tools/src/run_monitor.hpp"

namespace bondsim::cli {

ExitCode run_check(const Request& request) {
  const System system = load_system(request);
  // Opened first, so that a wrong path does not cost a long run.
  Destination destination(request.output);
  Report report = check(system, RunMonitor(request.options).options());

  if (!request.json) {
    if (request.brief) report.elements.clear();
    destination.write(report_text(system.name().empty() ? request.model.string() : system.name(), report));
  } else if (request.brief) {
    write_brief_json(destination, report);
  } else {
    write_json(destination, report, system.bonds());
  }
  destination.finish();
  return report.verdict == Verdict::pass ? ExitCode::done : ExitCode::verdict_fail;
}

}  // namespace bondsim::cli

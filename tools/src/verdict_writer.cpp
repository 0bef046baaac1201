#include "tools/src/verdict_writer.hpp"

#include "tools/src/argument_values.hpp"
#include "tools/src/json_output.hpp"
#include "tools/src/report_text.hpp"

namespace bondsim::cli {

void add_verdict_flags(Flags& flags, Request& request, VerdictStyle& style) {
  flags.setting("--tolerance", "NUMBER", "The largest relative residual that passes (1e-5; for a file's data, 0.02)",
                request.options.tolerance, read_positive);
  flags.toggle("--brief", "Leave out the single bonds and elements", style.brief);
}

ExitCode VerdictWriter::write(const std::string& title, Report report, const System* system) {
  if (!request_.json) {
    if (style_.brief) report.elements.clear();
    destination_.write(report_text(title, report));
  } else if (style_.brief) {
    write_brief_json(destination_, report);
  } else {
    write_json(destination_, report, system == nullptr ? std::vector<BondCausality>() : system->bonds());
  }
  destination_.finish();
  return report.verdict == Verdict::pass ? ExitCode::done : ExitCode::verdict_fail;
}

}  // namespace bondsim::cli

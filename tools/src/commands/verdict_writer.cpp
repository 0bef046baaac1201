#include "tools/src/commands/verdict_writer.hpp"

#include "tools/src/call/argument_values.hpp"
#include "tools/src/call/side_file.hpp"
#include "tools/src/output/json_output.hpp"
#include "tools/src/output/report_text.hpp"
#include "tools/src/page/report_page.hpp"

namespace bondsim::cli {

void add_verdict_flags(Flags& flags, Request& request, VerdictStyle& style) {
  flags.setting("--tolerance", "NUMBER", "The largest relative residual that passes (1e-5; for a file's data, 0.02)",
                request.options.tolerance, read_positive);
  flags.toggle("--brief", "Leave out the single bonds and elements", style.brief);
  flags.each("--report", "FILE.html", "Write a page with the graph and the plots too",
             [&request, &style](Flags::Text path) {
               style.page = path;
               request.options.history = true;
             });
}

VerdictWriter::VerdictWriter(const Request& request, const VerdictStyle& style)
    : request_(request), style_(style), destination_(request.output) {
  if (style.page) page_.emplace(side_file(request, "--report", *style.page, ".html"));
}

ExitCode VerdictWriter::write(const std::string& title, Report report, const System* system) {
  // The page comes first, so that a failure to write it is the only answer.
  if (page_) {
    page_->write(page::report_page(title, report, system));
    page_->finish();
  }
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

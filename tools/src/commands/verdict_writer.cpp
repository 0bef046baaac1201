#include "tools/src/commands/verdict_writer.hpp"

#include "tools/src/call/argument_values.hpp"
#include "tools/src/output/report_json.hpp"
#include "tools/src/output/report_text.hpp"
#include "tools/src/page/report_page.hpp"

namespace bondsim::cli {

void add_verdict_flags(Flags& flags, Request& request, VerdictStyle& style, const std::string& default_tolerance) {
  flags.setting("--tolerance", "NUMBER", "The largest relative residual that passes (" + default_tolerance + ")",
                request.options.tolerance, read_positive);
  flags.toggle("--brief", "Leave out the single bonds and elements", style.brief);
  flags.each("--report", "FILE.html", "Write the result as a page with figures too",
             [&request, &style](Flags::Text path) {
               style.page = path;
               request.options.history = true;
             });
}

VerdictWriter::VerdictWriter(const Request& request, const VerdictStyle& style, Paths inputs)
    : request_(request), style_(style), results_(request.output, std::move(inputs)) {
  if (style.page) page_ = &results_.add_named("--report", *style.page, ".html");
}

ExitCode VerdictWriter::write(const std::string& title, Report report, const System* system) {
  if (page_ != nullptr) page_->write_last(page::report_page(title, report, system));
  if (request_.json) {
    write_report_json(results_.main(), report, system, style_.brief);
  } else {
    if (style_.brief) report.elements.clear();
    results_.main().write(report_text(title, report));
  }
  results_.finish();
  return report.verdict == Verdict::pass ? ExitCode::done : ExitCode::verdict_fail;
}

}  // namespace bondsim::cli

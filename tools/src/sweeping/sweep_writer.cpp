#include "tools/src/sweeping/sweep_writer.hpp"

#include <cmath>

#include "core/src/diagnostics/utf8.hpp"
#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/index.hpp"
#include "tools/src/output/findings_json.hpp"
#include "tools/src/output/report_phrases.hpp"
#include "tools/src/process/failure.hpp"

namespace bondsim::cli {
namespace {

constexpr std::size_t most_causes = 20;
constexpr std::chrono::milliseconds status_interval{500};
constexpr std::chrono::milliseconds log_interval{10'000};

std::string duration_text(double seconds) {
  if (seconds < 120) return core::number_text(std::ceil(seconds)) + " s";
  if (seconds < 7200) return core::number_text(std::round(seconds / 60)) + " min";
  return core::number_text(std::round(seconds / 3600)) + " h";
}

std::string tally_text(const Tally& tally) {
  std::string text;
  for (std::size_t i = 0; i < tally.size(); ++i)
    text.append(i == 0 ? "" : ", ").append(std::to_string(tally.at(i))).append(" ").append(ending_names.at(i));
  return text;
}

}  // namespace

SweepWriter::SweepWriter(const Request& request, Paths inputs, const SweepPlan& plan, const RowFormat& format,
                         const std::string& stamp, bool resumes)
    : request_(request), plan_(plan), format_(format), total_(count_rows(plan)) {
  if (results_.emplace(request.output, std::move(inputs)).main().is_stream()) {
    if (resumes) throw ProgramError::usage("--resume needs -o FILE, as the rows are kept in FILE.partial");
    open_table();
    return;
  }
  // It has shown that the file can be written. Kept open, its temporary file would outlast a kill.
  results_.reset();
  journal_.emplace(request.output.string() + ".partial", stamp, csv_header(format.columns()), resumes);
  journal_->read([this](std::string_view text) { return size_ < total_ && count(text); });
  resumed_ = size_;
  earlier_errors_ = tally_[core::position(Ending::error)];
  if (resumes) log::note("resuming with " + std::to_string(size_) + " of " + std::to_string(total_) + " rows done");
}

SweepWriter::~SweepWriter() { log::status({}); }

std::optional<Ending> SweepWriter::count(std::string_view text) {
  const std::optional<Ending> ending = format_.ending_of(text, size_);
  if (ending) {
    ++tally_.at(core::position(*ending));
    ++size_;
  }
  return ending;
}

void SweepWriter::add(const Line& line) {
  if (journal_) {
    journal_->add(line.text);
  } else {
    table_->add(line.text);
  }
  const Ending ending = count(line.text).value();
  if (ending != Ending::pass) log_cause(ending, line.cause);
}

void SweepWriter::log_cause(Ending ending, const std::string& cause) const {
  const std::size_t errors = tally_[core::position(Ending::error)] - earlier_errors_;
  const bool is_verbose = request_.verbosity == log::Verbosity::verbose;
  if (!is_verbose && (ending != Ending::error || errors > most_causes + 1)) return;
  if (!is_verbose && errors > most_causes) return log::note("further errors are not logged; -v or --json gives all");

  const std::vector<double> values = parameters_of_row(plan_, size_ - 1);
  std::string text = "row " + std::to_string(size_) + " (";
  for (std::size_t i = 0; i < values.size(); ++i)
    text += (i == 0 ? "" : ", ") + plan_.variations[i].parameter + " = " + core::number_text(values[i]);
  (ending == Ending::error ? log::error : log::detail)(core::printable(text + "): " + cause));
}

void SweepWriter::flush() {
  if (journal_) {
    journal_->flush();
  } else {
    results_->main().flush();
  }
  if (journal_ || !results_->main().is_terminal()) show_progress();
}

void SweepWriter::show_progress() {
  const Clock::time_point now = Clock::now();
  const bool has_status = log::can_show_status();
  // A batch job's log grows ever more slowly.
  const Clock::duration interval = has_status ? status_interval : log_interval + (last_shown_ - start_) / 10;
  if (now - last_shown_ < interval) return;
  last_shown_ = now;
  std::string text = std::to_string(size_) + " of " + std::to_string(total_) + " runs: " + tally_text(tally_);
  if (size_ > resumed_) {
    const double each = std::chrono::duration<double>(now - start_).count() / static_cast<double>(size_ - resumed_);
    text += "; " + duration_text(each * static_cast<double>(total_ - size_)) + " left";
  }
  (has_status ? log::status : log::note)(text);
}

void SweepWriter::open_table() { table_.emplace(results_->main(), format_.columns(), request_.json); }

void SweepWriter::copy_journal() {
  results_.emplace(request_.output, Paths());
  open_table();
  std::size_t copied = 0;
  journal_->read([&](std::string_view text) {
    table_->add(text);
    ++copied;
    return true;
  });
  if (copied != total_)
    throw ProgramError::output(journal_->path().string() + " was changed during the sweep; try --resume");
}

void SweepWriter::finish(std::span<const Finding> warnings) {
  if (journal_) copy_journal();
  table_->close([&](JsonStream& json) {
    Json runs;
    for (std::size_t i = 0; i < tally_.size(); ++i) runs[std::string(ending_names.at(i))] = tally_.at(i);
    json.member("runs", runs);
    add_findings(json, warnings);
  });
  results_->finish();
  if (journal_) journal_->release();
  log::note(counted(total_, "run") + ": " + tally_text(tally_));
}

void SweepWriter::abandon(std::vector<Finding> findings) {
  if (size_ == 0) throw Error(std::move(findings));
  findings.front().message += "; " + std::to_string(size_) + " of " + std::to_string(total_) + " rows are done";
  if (journal_) {
    journal_->flush();
    findings.front().message += " and kept in " + journal_->path().string() + ". Add --resume to go on";
  } else {
    table_->abandon({findings});
  }
  throw Error(std::move(findings));
}

}  // namespace bondsim::cli

#include "tools/src/sweeping/row_format.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/src/support/index.hpp"
#include "tools/src/output/table_writer.hpp"

namespace bondsim::cli {
namespace {

/// No two are alike, so that a reader can go by name.
std::vector<std::string> column_names(const SweepPlan& plan, std::span<const std::string> outputs) {
  std::set<std::string> taken{"verdict", "relative_residual", "cause"};
  std::vector<std::string> names;
  const auto add = [&](std::string name, std::string_view kind) {
    while (!taken.insert(name).second) name.insert(0, kind);
    names.push_back(std::move(name));
  };
  for (const Variation& variation : plan.variations) add(variation.parameter, "parameter ");
  for (const std::string& output : outputs) add(output, "output ");
  names.insert(names.end(), {"verdict", "relative_residual"});
  return names;
}

Ending ending_for(std::optional<Verdict> verdict) {
  if (!verdict) return Ending::error;
  return *verdict == Verdict::pass ? Ending::pass : Ending::fail;
}

std::string cause_of(const SweepRow& row) {
  if (row.verdict == Verdict::pass || row.findings.empty()) return {};
  const Finding& first = row.findings.front();
  return std::string(to_string(first.code)) + ": " + first.message;
}

}  // namespace

RowFormat::RowFormat(const SweepPlan& plan, std::span<const std::string> outputs, bool is_json)
    : plan_(plan),
      is_json_(is_json),
      leading_numbers_(plan.variations.size() + outputs.size()),
      columns_(column_names(plan, outputs)) {
  if (is_json) columns_.emplace_back("cause");
}

std::string RowFormat::opening(std::span<const double> parameters) const {
  std::string text = is_json_ ? "[" : "";
  for (const double value : parameters) {
    append_cell(text, value, is_json_);
    text += ',';
  }
  return text;
}

Line RowFormat::line(const SweepRow& row) const {
  Line line{opening(row.parameters), cause_of(row)};
  std::string& text = line.text;
  for (const double value : row.outputs) {
    append_cell(text, value, is_json_);
    text += ',';
  }
  const std::string_view quote = is_json_ ? "\"" : "";
  text.append(quote).append(ending_names.at(core::position(ending_for(row.verdict)))).append(quote) += ',';
  append_cell(text, row.relative_residual, is_json_);
  if (is_json_) text += ',' + (line.cause.empty() ? "null" : json_text(line.cause)) + ']';
  return line;
}

std::optional<Ending> RowFormat::ending_of(std::string_view text, std::size_t number) const {
  // A machine that went down may have left zeros in a file.
  if (!text.starts_with(opening(parameters_of_row(plan_, number))) || text.find('\0') != std::string_view::npos)
    return std::nullopt;
  for (std::size_t column = 0; column < leading_numbers_; ++column) text.remove_prefix(text.find(',') + 1);
  if (is_json_ && text.starts_with('"')) text.remove_prefix(1);
  const auto* found = std::ranges::find(ending_names, text.substr(0, text.find_first_of("\",")));
  if (found == ending_names.end()) return std::nullopt;
  return static_cast<Ending>(found - ending_names.begin());
}

}  // namespace bondsim::cli

#include "tools/src/output/findings_json.hpp"

#include "tools/src/output/json_stream.hpp"

namespace bondsim::cli {
namespace {

Json location_json(const Location& location) {
  Json json = Json::object();
  if (!location.file.empty()) json["file"] = location.file;
  if (location.line > 0) json["line"] = location.line;
  if (location.column > 0) json["column"] = location.column;
  return json;
}

Json finding_json(const Finding& finding) {
  Json json{{"severity", to_string(finding.severity)},
            {"code", to_string(finding.code)},
            {"elements", finding.elements},
            {"message", finding.message}};
  json.update(location_json(finding.location));
  if (finding.time) json["time"] = *finding.time;
  for (const Location& other : finding.related) {
    if (other.line > 0) json["related"].push_back(location_json(other));
  }
  return json;
}

}  // namespace

void add_findings(JsonStream& json, std::span<const Finding> findings) {
  json.array("findings", findings, finding_json);
}

void add_failure(JsonStream& json, const Failure& failure) {
  json.member("verdict", "error");
  json.array("findings", failure.findings, [&](const Finding& finding) {
    Json entry = finding_json(finding);
    if (!failure.program_code.empty()) entry["code"] = failure.program_code;
    return entry;
  });
}

void print_json(const Failure& failure) {
  Destination standard_output;
  JsonStream json(standard_output);
  add_failure(json, failure);
  json.close();
  standard_output.close();
}

std::string interruption_json() {
  const Finding finding{.code = Code::interrupted, .message = "stopped by Ctrl-C or another signal"};
  return json_text({{"verdict", "error"}, {"findings", Json::array({finding_json(finding)})}}) + '\n';
}

}  // namespace bondsim::cli

#include "tools/src/output/json_output.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/src/support/text.hpp"

// What grows with the model is written an entry at a time: one tree of it all would take several times the memory,
// and quadratic time, since an ordered_json searches its keys at each insertion.
namespace bondsim::cli {
namespace {

using Json = nlohmann::ordered_json;

/// On one line. A model file may hold bytes that are not UTF-8.
std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json json_of(const Location& location) {
  Json json = Json::object();
  if (!location.file.empty()) json["file"] = location.file;
  if (location.line > 0) json["line"] = location.line;
  if (location.column > 0) json["column"] = location.column;
  return json;
}

Json json_of(const Finding& finding) {
  Json json{{"severity", to_string(finding.severity)},
            {"code", to_string(finding.code)},
            {"elements", finding.elements},
            {"message", finding.message}};
  json.update(json_of(finding.location));
  if (finding.time) json["time"] = *finding.time;
  for (const Location& other : finding.related) {
    if (other.line > 0) json["related"].push_back(json_of(other));
  }
  return json;
}

Json json_of(const BondCausality& bond) {
  Json json;
  json["from"] = bond.from;
  json["to"] = bond.to;
  json["effort_from"] = bond.effort_from;
  return json;
}

Json json_of(const EnergyBalance& energy) {
  return {{"initial", energy.initial},
          {"final", energy.final},
          {"change", energy.change},
          {"in", energy.in},
          {"out", energy.out},
          {"supplied", energy.supplied},
          {"dissipated", energy.dissipated},
          {"residual", energy.residual},
          {"relative_residual", energy.relative_residual}};
}

Json json_of(const ElementLedger& element) {
  Json json = Json::object();
  if (element.supplied) json["supplied"] = *element.supplied;
  if (element.dissipated) json["dissipated"] = *element.dissipated;
  if (element.converted) json["converted"] = *element.converted;
  if (element.change) json["change"] = *element.change;
  if (element.passivity) json["passivity"] = to_string(*element.passivity);
  if (const std::optional<ContactSummary>& contact = element.contact) {
    json["peak_penetration"] = contact->peak_penetration;
    if (contact->peak_penetration > 0) json["peak_penetration_time"] = contact->peak_time;
    json["initial_interference"] = contact->initial_interference;
    json["closings"] = contact->closings;
    json["chatter"] = contact->chatters;
  }
  return json;
}

Json json_of(const SolverSummary& solver) {
  Json json{{"method", solver.method ? Json(to_string(*solver.method)) : Json()},
            {"steps", solver.steps},
            {"rhs_evaluations", solver.rhs_evaluations},
            {"jacobian_evaluations", solver.jacobian_evaluations},
            {"events", solver.events},
            {"attempts", solver.attempts},
            {"rtol", solver.rtol},
            {"start", solver.start},
            {"stop", solver.stop},
            {"stop_estimated", solver.stop_estimated}};
  if (solver.step) json["step"] = *solver.step;
  return json;
}

/// Without its closing brace.
std::string open_causality(const Causality& causality) {
  std::string members = text_of({{"form", causality.is_dae ? "dae" : "ode"},
                                 {"order", causality.order},
                                 {"derivative", causality.derivative},
                                 {"loops", causality.loops}});
  members.pop_back();
  return next_key("causality") + members;
}

void write_head(Destination& out, const Report& report) {
  out.write("{\"verdict\": " + text_of(to_string(report.verdict)));
}

void write_tail(Destination& out, const Report& report) {
  const auto member = [&](std::string_view key, const Json& value) { out.write(next_key(key) + text_of(value)); };
  const SolverSummary& solver = report.solver;
  member("energy", json_of(report.energy));
  if (report.damping_share) member("damping_share", *report.damping_share);
  member("tolerance", report.tolerance);
  member("origin", to_string(report.origin));
  member("boundary", to_string(report.boundary));
  if (!report.instance.empty()) member("instance", report.instance);
  if (!report.streams.empty()) member("streams", report.streams);
  member("sign_convention", sign_convention);
  if (report.origin != Origin::channels) member("passivity", to_string(report.passivity));
  out.write(findings_member(report.findings));
  if (report.origin != Origin::solver)
    member("samples", {{"count", solver.steps + 1}, {"start", solver.start}, {"stop", solver.stop}});
  if (report.origin != Origin::channels) member("solver", json_of(solver));
  out.write("}\n");
}

class JsonTable final : public TableWriter {
 public:
  JsonTable(Destination& destination, std::span<const Output> columns) : destination_(&destination) {
    Json names = Json::array({"t"});
    for (const Output& column : columns) names.push_back(column.name);
    destination.write("{\"columns\": " + text_of(names) + next_key("rows") + '[');
  }

  void row(double time, std::span<const double> values) override {
    line_ = std::exchange(separator_, ",\n  [");
    core::append_exactly(line_, time);
    for (const double value : values) {
      if (std::isfinite(value)) {
        core::append_exactly(line_ += ',', value);
      } else {
        line_ += ",null";
      }
    }
    destination_->write(line_ += ']');
  }

  void close(const SolverSummary& solver, std::span<const Finding> warnings) override {
    destination_->write(']' + findings_member(warnings) + next_key("solver") + text_of(json_of(solver)) + "}\n");
  }

  void close(const Error& error) override {
    destination_->write(']' + next_key("verdict") + "\"error\"" + findings_member(error.findings()) + "}\n");
  }

 private:
  Destination* destination_;
  const char* separator_ = "\n  [";
  std::string line_;
};

constexpr std::string_view error_head = R"({"verdict": "error")";

}  // namespace

std::string next_key(std::string_view key) { return std::string(",\n \"").append(key).append("\": "); }

std::string json_string(std::string_view text) { return text_of(text); }

std::string findings_member(std::span<const Finding> findings) {
  std::string text = next_key("findings") + '[';
  for (const char* separator = "\n  "; const Finding& finding : findings) {
    text.append(std::exchange(separator, ",\n  ")).append(text_of(json_of(finding)));
  }
  return text + ']';
}

void write_json(Destination& destination, const Report& report, std::span<const BondCausality> bonds) {
  write_head(destination, report);
  if (report.origin != Origin::channels) {
    destination.write(open_causality(report.causality) + R"(,"bonds":[)");
    for (const char* separator = "\n  "; const BondCausality& bond : bonds) {
      destination.write(std::exchange(separator, ",\n  ") + text_of(json_of(bond)));
    }
    destination.write("]}");
  }
  destination.write(next_key("elements") + '{');
  for (const char* separator = "\n  "; const ElementLedger& element : report.elements) {
    destination.write(std::exchange(separator, ",\n  ") + text_of(element.name) + ": " + text_of(json_of(element)));
  }
  destination.write("}");
  write_tail(destination, report);
}

void write_brief_json(Destination& destination, const Report& report) {
  write_head(destination, report);
  if (report.origin != Origin::channels) destination.write(open_causality(report.causality) + '}');
  write_tail(destination, report);
}

std::unique_ptr<TableWriter> json_table(Destination& destination, std::span<const Output> columns) {
  return std::make_unique<JsonTable>(destination, columns);
}

std::string error_json(const Error& error) {
  return std::string(error_head) + findings_member(error.findings()) + "}\n";
}

std::string error_json(const ProgramError& error) {
  Json finding = json_of(Finding{.message = error.what()});
  finding["code"] = error.code();
  return std::string(error_head) + next_key("findings") + '[' + text_of(finding) + "]}\n";
}

}  // namespace bondsim::cli

#include "graph/src/spice/deck.hpp"

namespace bondsim::spice {
namespace {

constexpr std::size_t most_findings = 20;

}  // namespace

void refuse(const Place& place, std::string message, Code code) {
  throw Error(Finding{.code = code, .message = std::move(message), .location = place.locate()});
}

void refuse_unsupported(const Place& place, const std::string& what, const std::string& advice) {
  refuse(place, what + " is not supported" + (advice.empty() ? "" : "; " + advice));
}

void refuse_nesting(const Place& place, const std::string& what) {
  refuse(place, what + " nested more than " + std::to_string(deepest_nesting) + " levels deep", Code::limit);
}

bool Findings::is_new(const Finding& finding) {
  const Location& at = finding.location;
  return seen_.emplace(finding.severity, at.file, at.line, at.column).second;
}

void Findings::warn(const Place& place, std::string message) {
  if (warnings_.size() == most_findings) return;
  Finding finding{
      .severity = Severity::warning, .code = Code::ignored, .message = std::move(message), .location = place.locate()};
  if (is_new(finding)) warnings_.push_back(std::move(finding));
}

void Findings::keep(const Error& error) {
  constexpr std::size_t most_failures = 1000;
  const Finding& finding = error.findings().front();
  if (errors_.size() < most_findings && is_new(finding)) errors_.push_back(finding);
  const bool is_past_limit = finding.code == Code::limit || errors_.back().code == Code::limit;
  if (is_past_limit || errors_.size() == most_findings || ++failures_ >= most_failures) raise();
}

void Findings::raise() const {
  if (!errors_.empty()) throw Error(errors_);
}

}  // namespace bondsim::spice

#include "tools/src/process/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>

namespace bondsim::cli::log {
namespace {

constexpr std::size_t most_findings = 20;

struct Console {
  Console() { logger.set_pattern("%v"); }

  spdlog::logger logger{"bondsim", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  std::size_t status_width = 0;
};

Console& console() {
  static Console instance;
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view text) {
  if (!console().logger.should_log(level)) return;
  status({});
  console().logger.log(level, spdlog::string_view_t(text.data(), text.size()));
}

spdlog::level::level_enum level_of(const Finding& finding) {
  return finding.severity == Severity::error ? spdlog::level::err : spdlog::level::warn;
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  console().logger.set_level(spdlog::level::info);
  if (verbosity == Verbosity::quiet) console().logger.set_level(spdlog::level::err);
  if (verbosity == Verbosity::verbose) console().logger.set_level(spdlog::level::debug);
}

void detail(std::string_view text) { write(spdlog::level::debug, text); }

void note(std::string_view text) { write(spdlog::level::info, text); }

void error(std::string_view text) { write(spdlog::level::err, text); }

void findings(std::span<const Finding> findings) {
  const std::size_t shown = std::min(findings.size(), most_findings);
  for (const Finding& finding : findings.first(shown)) write(level_of(finding), describe(finding));
  if (shown < findings.size()) {
    write(level_of(findings[shown]), "and " + std::to_string(findings.size() - shown) + " more; --json lists them all");
  }
}

bool can_show_status() { return console().logger.should_log(spdlog::level::info) && isatty(STDERR_FILENO) != 0; }

void status(std::string_view text) {
  std::size_t& width = console().status_width;
  if (width == 0 && text.empty()) return;
  std::string line = "\r";
  line.append(width, ' ').append("\r").append(text);
  std::fputs(line.c_str(), stderr);
  width = text.size();
}

}  // namespace bondsim::cli::log

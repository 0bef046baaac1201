#include <algorithm>
#include <exception>
#include <new>
#include <span>
#include <string_view>

#include "tools/src/call/command_line.hpp"
#include "tools/src/output/destination.hpp"
#include "tools/src/output/json_output.hpp"
#include "tools/src/process/failure.hpp"
#include "tools/src/process/interruption.hpp"

namespace bondsim::cli {
namespace {

using Arguments = std::span<const char* const>;

void print(std::string_view text) {
  Destination standard_output;
  standard_output.write(text);
  standard_output.finish();
}

ExitCode run(Arguments arguments) {
  Request request;
  const auto call = read_command_line(arguments, request);
  if (const auto* information = std::get_if<Information>(&call)) {
    print(information->text);
    return ExitCode::done;
  }

  log::set_verbosity(request.verbosity);
  return std::get<Run>(call)();
}

template <typename Failure>
ExitCode report(const Failure& failure, bool as_json) {
  const ExitCode code = log_failure(failure);
  try {
    if (as_json && !has_written_to_standard_output()) print(error_json(failure));
  } catch (const ProgramError& unwritable) {
    log_failure(unwritable);
  }
  return code;
}

ExitCode run_and_report(Arguments arguments) {
  // Looked for here, because a call that cannot be parsed gets its answer in JSON too.
  const bool as_json = std::ranges::count(arguments, std::string_view("--json")) > 0;
  if (as_json) {
    static const std::string words =
        error_json(Error(Finding{.code = Code::interrupted, .message = "stopped by Ctrl-C"}));
    interruption::set_last_words(words.c_str());
  }
  interruption::install_handlers();

  try {
    return run(arguments);
  } catch (const Error& error) {
    return report(error, as_json);
  } catch (const ProgramError& error) {
    return report(error, as_json);
  } catch (const std::bad_alloc&) {
    return report(Error(Finding{.code = Code::limit, .message = "the model needs more memory than there is"}), as_json);
  } catch (const std::exception& error) {
    return report(ProgramError::internal(std::string("this is a fault in bondsim: ") + error.what()), as_json);
  }
}

}  // namespace
}  // namespace bondsim::cli

int main(int argc, char** argv) {
  const auto code = bondsim::cli::run_and_report({argv, static_cast<std::size_t>(argc)});
  bondsim::cli::interruption::set_last_words(nullptr);
  return static_cast<int>(code);
}

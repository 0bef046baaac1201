#include "tools/src/request.hpp"

#include <chrono>
#include <cstdio>
#include <system_error>

#include "graph/src/model/load.hpp"
#include "tools/src/failure.hpp"

namespace bondsim::cli {

System load_system(const Request& request) {
  const bool is_piped = request.model == "-";
  std::error_code either_is_missing;
  if (!is_piped && std::filesystem::equivalent(request.model, request.output, either_is_missing)) {
    throw ProgramError::usage("-o would replace the model " + request.model.string() + "; name another file");
  }

  const auto start = std::chrono::steady_clock::now();
  const Model model = is_piped ? graph::read_model(graph::Source::read(stdin, "<stdin>")) : load_model(request.model);
  System system = compile(model, request.parameters);
  const auto taken = std::chrono::round<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  log::detail("read and compiled the model in " + std::to_string(taken.count()) + " ms");
  return system;
}

}  // namespace bondsim::cli

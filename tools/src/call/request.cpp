#include "tools/src/call/request.hpp"

#include <chrono>
#include <cstdio>

#include "bondsim/model_files.hpp"
#include "bondsim/model_settings.hpp"
#include "tools/src/call/argument_values.hpp"

namespace bondsim::cli {

void add_model_flags(Flags& flags, Request& request) {
  flags.text("MODEL", "FILE", "A YAML model, a SPICE netlist, or - for standard input", request.model);
  flags.each("--set", "NAME=VALUE", "Replace a parameter's value; may be repeated", [&request](Flags::Text text) {
    const auto [parameter, value] = read_assignment("--set", text);
    request.parameters.insert_or_assign(parameter, value);
  });
}

void add_output_flag(Flags& flags, Request& request, const std::string& name) {
  flags.text(name, "FILE", "Write the result here, once it is whole", request.output);
}

void add_run_flags(Flags& flags, Request& request) {
  Options& options = request.options;
  flags.setting("--stop", "TIME", "The time at which the run ends", options.stop, read_time);
  flags.count("--points", "The rows of simulate (1001)", options.points, {2, most_count});
  flags.setting("--rtol", "NUMBER", "The solver's relative tolerance (1e-8)", options.rtol, read_positive);
  flags.setting("--atol", "NUMBER", "One absolute tolerance for all states (each from the model's scales)",
                options.atol, read_positive);
  flags.setting("--method", "NAME", "auto, dop853, radau, bdf, adams, ida or discrete-gradient (auto)", options.method,
                read_method);
  flags.setting("--step", "TIME", "The fixed step of discrete-gradient", options.step, read_duration);
}

Model read_model(const Request& request) {
  return request.model == "-" ? bondsim::read_model(stdin, "<stdin>") : load_model(request.model);
}

System load_system(const Request& request, std::span<const std::string> varied) {
  const auto start = std::chrono::steady_clock::now();
  System system = compile_adjustable(read_model(request), varied, request.parameters);
  const auto taken = std::chrono::round<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  log::detail("read and compiled the model in " + std::to_string(taken.count()) + " ms");
  return system;
}

std::vector<std::filesystem::path> inputs_of(const System& system, std::vector<std::filesystem::path> others) {
  for (std::filesystem::path& file : source_files(system)) others.push_back(std::move(file));
  return others;
}

std::string title_of(const Request& request, const System& system) {
  return system.name().empty() ? request.model.string() : system.name();
}

}  // namespace bondsim::cli

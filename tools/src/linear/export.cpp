#include <set>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/expression/parser.hpp"
#include "core/src/support/text.hpp"
#include "tools/src/linear/study.hpp"
#include "tools/src/output/json_stream.hpp"
#include "tools/src/process/log.hpp"

namespace bondsim::cli::linear {
namespace {

namespace fs = std::filesystem;

constexpr const char* model_file = "port_hamiltonian.yaml";

void write_matrix_market(Destination& file, const Sparse& matrix) {
  file.write("%%MatrixMarket matrix coordinate real general\n" + std::to_string(matrix.rows()) + ' ' +
             std::to_string(matrix.cols()) + ' ' + std::to_string(matrix.nonZeros()) + '\n');
  for_each_entry(matrix, [&](std::size_t row, std::size_t column, double value) {
    file.write(std::to_string(row + 1) + ' ' + std::to_string(column + 1) + ' ' + core::exact_text(value) + '\n');
  });
  file.close();
}

/// A JSON string is one in YAML too.
std::string yaml_string(const std::string& text) { return json_text(text); }

std::string name_list(const std::vector<LinearVariable>& variables) {
  std::string text;
  for (const LinearVariable& each : variables) {
    std::replace_copy_if(
        each.name.begin(), each.name.end(), std::back_inserter(text), [](char c) { return c == '\n' || c == '\r'; },
        ' ');
    text += '\n';
  }
  return text;
}

/// The sources keep their names, unless one is from a component or a repetition, or is taken.
std::vector<std::string> source_names(const LinearModel& model) {
  const bool are_plain = std::all_of(model.inputs.begin(), model.inputs.end(), [](const LinearVariable& input) {
    return core::is_name(input.name) && input.name != "plant";
  });
  std::vector<std::string> names;
  for (const LinearVariable& input : model.inputs)
    names.push_back(are_plain ? input.name : "u" + std::to_string(names.size() + 1));
  return names;
}

/// Each as C x + D u. One with too many terms to read is left to C.mtx.
std::string output_lines(const LinearModel& model, const std::vector<std::string>& sources) {
  constexpr std::size_t longest = 2000;
  std::vector<std::string> sums(model.outputs.size());
  const auto add = [&](std::size_t row, double value, const std::string& variable) {
    std::string& sum = sums[row];
    sum += sum.empty() ? (value < 0 ? "-" : "") : (value < 0 ? " - " : " + ");
    core::append_exactly(sum, std::abs(value));
    sum += " * " + variable;
  };
  for_each_entry(model.matrices.c, [&](std::size_t row, std::size_t state, double value) {
    add(row, value, "plant.x" + std::to_string(state + 1));
  });
  for_each_entry(model.matrices.d, [&](std::size_t row, std::size_t input, double value) {
    add(row, value, sources[input] + (model.port_hamiltonian->is_effort[input] ? ".e" : ".f"));
  });
  std::string text;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].size() <= longest)
      text += "  " + yaml_string(model.outputs[i].name) + ": " + (sums[i].empty() ? "0" : sums[i]) + '\n';
  }
  return text;
}

std::string block_model(const Study& study) {
  const std::vector<std::string> sources = source_names(study.model);
  std::string parameters;
  std::string ports;
  std::string elements;
  std::string bonds;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const bool is_effort = study.model.port_hamiltonian->is_effort[i];
    const std::string side = is_effort ? "effort" : "flow";
    const std::string port = "u" + std::to_string(i + 1);
    parameters += "  d_" + sources[i] + ": 0\n";
    ports += "      " + port + ": " + side + '\n';
    elements += "  " + sources[i] + ": {type: " + (is_effort ? "Se, " : "Sf, ") + side + ": d_" + sources[i] + "}\n";
    bonds += "  - " + sources[i] + " -> plant." + port + '\n';
  }
  std::string matrices;
  for (const auto& [name, matrix] : study.port_hamiltonian_matrices()) {
    if (matrix->nonZeros() > 0 || name == "Q" || (name == "G" && !sources.empty()))
      matrices += "    " + name + ": {file: " + name + ".mtx}\n";
  }
  const auto section = [](const std::string& key, const std::string& lines) {
    return lines.empty() ? "" : key + ":\n" + lines;
  };
  return "# Every value is a change from the operating point. x1, x2, … are the states in states.txt.\nname: " +
         yaml_string(study.title + ", linearised") + '\n' + section("parameters", parameters) +
         "elements:\n  plant:\n    type: PH\n" + matrices + section("    ports", ports) + elements +
         section("bonds", bonds) + section("outputs", output_lines(study.model, sources));
}

/// What an earlier export wrote, and this one does not, would be taken for a part of this one.
void warn_of_leftovers(const fs::path& folder, const std::set<std::string>& written) {
  std::vector<std::string> leftovers;
  for (const char* name : {"D1.mtx", "D2.mtx", "Ad.mtx", "Bd.mtx", "J.mtx", "R.mtx", "Q.mtx", "G.mtx", "P.mtx", "S.mtx",
                           "N.mtx", model_file}) {
    std::error_code unreadable;
    if (!written.contains(name) && fs::exists(folder / name, unreadable)) leftovers.emplace_back(name);
  }
  if (!leftovers.empty())
    log::note(folder.string() +
              " also holds files that are not from this export: " + core::listed(leftovers, "and", 12));
}

}  // namespace

void export_matrices(Results& results, const fs::path& folder, const Study& study) {
  results.make_folder(folder);
  std::set<std::string> written;
  const auto file = [&](const std::string& name) -> Destination& {
    written.insert(name);
    return results.add("--export", folder / name);
  };
  NamedMatrices matrices = study.state_matrices();
  for (const auto& named : study.port_hamiltonian_matrices()) matrices.push_back(named);
  if (study.sample_time > 0) matrices.insert(matrices.end(), {{"Ad", &study.discrete_a}, {"Bd", &study.discrete_b}});
  if (study.model.port_hamiltonian && !study.model.states.empty()) file(model_file).write_last(block_model(study));
  for (const auto& [name, matrix] : matrices) write_matrix_market(file(name + ".mtx"), *matrix);
  file("states.txt").write_last(name_list(study.model.states));
  file("inputs.txt").write_last(name_list(study.model.inputs));
  file("outputs.txt").write_last(name_list(study.model.outputs));

  if (!study.model.port_hamiltonian)
    log::note("no port-Hamiltonian matrices were exported: " + study.model.no_port_hamiltonian);
  warn_of_leftovers(folder, written);
}

}  // namespace bondsim::cli::linear
